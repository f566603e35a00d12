#include "ctest/test_command.hpp"

#include <algorithm>
#include <span>

#include "binary/binary_info.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using Words = std::vector<std::string>;

bool is_cmake_env(std::span<const std::string> words) {
  return words.size() >= 3 && std::filesystem::path(words[0]).filename() == "cmake" && words[1] == "-E" &&
         words[2] == "env";
}

constexpr std::string_view usual_launchers = "chrt|env|ionice|nice|numactl|setarch|stdbuf|taskset|timeout";

// It prepares a process in ways that can be repeated, and ends with the command, which it does not judge.
bool only_passes_on(std::string_view script) {
  static const std::string piece =
      R"re((?:[^\s;&|<>()`"'\\]|"[^"`]*"|'[^']*'|\$\((?:dirname|pwd)[^;&|<>()`]*\)))re";
  static const std::string words = "(?: +" + piece + "++)*";
  static const std::string assignment = R"(\w+=)" + piece + "*+";
  static const Regex prepares(
      R"(\A(?:set [-+][a-z]+(?: pipefail)?|(?:export|unset|cd|ulimit|umask|source|\.))" + words + "|" +
      assignment + R"()\z)");
  static const Regex starts(R"(\A(?:)" + assignment + " +)*(?:exec +)?(?:(?:" + std::string(usual_launchers) +
                            ")" + words + R"( +)?"\$@"\z)");
  static const Regex runs_another_command(R"(\$\((?!dirname|pwd))");
  bool has_started = false;
  for (const std::string_view line : split(script, '\n')) {
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    if (runs_another_command.found_in(line)) return false;
    for (const std::string_view statement : split(trim(line), ';')) {
      if (has_started) return false;
      has_started = starts.found_in(trim(statement));
      if (!has_started && !prepares.found_in(trim(statement))) return false;
    }
  }
  return has_started;
}

// Whether these commands take away sanrun's variables, or set a framework's behind its back.
bool overrides_environment(std::string_view commands) {
  static const Regex pattern(
      R"(\benv\b[^\n]* (?:-|-i\w*|--ignore-environment)\s|\b(?:GTEST_|TESTBRIDGE_|BOOST_TEST_)\w+=)");
  return pattern.found_in(commands);
}

// A listing hands it more words, which a program that only reads or changes the binary must never get.
bool is_launcher(const Words& launcher, std::string_view next_word, const Entry& entry, Framework framework) {
  constexpr std::size_t longest_script = std::size_t{64} << 10U;
  static const Regex usual("^(?:" + std::string(usual_launchers) + ")$");
  // Ranks are one test together.
  const std::string program = entry.program.filename();
  if (program.starts_with("mpiexec") || program.starts_with("mpirun") || program == "srun") return false;
  bool has_script = false;
  for (const std::string& word : launcher) {
    const std::filesystem::path file = entry.working_directory / word;
    const bool is_script = is_file(file) && read_file(file, 4) != "\177ELF";
    if (contains(word, "$@") || contains(word, "$0")) return false;  // as after sh -c
    if (!is_script) continue;
    const std::string script = read_file(file, longest_script);
    if (!only_passes_on(script) || overrides_environment(script)) return false;
    has_script = true;
  }
  const bool was_discovered = next_word.starts_with("--gtest_filter=") ||
                              next_word.starts_with("--test-case=") ||
                              (is_catch2(framework) && entry.ending.skip_code == catch2_skip_code);
  return has_script || was_discovered || is_cmake_env(launcher) || usual.found_in(program);
}

// As variables, its sanitizer options merge with sanrun's instead of replacing them.
void turn_env_into_variables(Entry& entry) {
  std::span<const std::string> words = entry.launcher;
  if (!is_cmake_env(words) && std::filesystem::path(words.front()).filename() != "env") return;
  words = words.subspan(is_cmake_env(words) ? 3 : 1);
  if (!words.empty() && words.back() == "--") words = words.first(words.size() - 1);
  const auto is_assignment = [](const std::string& word) {
    return contains(word, "=") && !word.starts_with('-');
  };
  if (!std::ranges::all_of(words, is_assignment)) return;
  for (std::string_view value : words) {
    const std::string_view name = take_until(value, '=');
    entry.variables.push_back({std::string(name), std::string(value)});
  }
  entry.launcher.clear();
}

// Nothing if one of the `special` characters has no backslash.
std::optional<std::string> unescaped(std::string_view pattern, std::string_view special) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (contains(special, pattern.substr(at, 1))) return std::nullopt;
    const bool is_escape =
        pattern[at] == '\\' && at + 1 < pattern.size() && contains("\\,[];", pattern.substr(at + 1, 1));
    name += pattern[is_escape ? ++at : at];
  }
  return name;
}

Words without(Words words, std::initializer_list<std::string_view> prefixes) {
  std::erase_if(words, [&](const std::string& word) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
  });
  return words;
}

std::optional<std::string_view> only_value_of(const Words& words, std::string_view flag) {
  const auto is_flag = [&](const std::string& word) { return word.starts_with(flag); };
  if (std::ranges::count_if(words, is_flag) != 1) return std::nullopt;
  return std::string_view(*std::ranges::find_if(words, is_flag)).substr(flag.size());
}

std::optional<SingleTest> single_gtest(const Words& words) {
  const bool was_discovered = std::ranges::count(words, "--gtest_also_run_disabled_tests") > 0;
  const auto name = only_value_of(words, "--gtest_filter=");
  if (!name || !contains(*name, ".") || name->starts_with('-') ||
      name->find_first_of(was_discovered ? "*?:" : "*?:-") != std::string_view::npos)
    return std::nullopt;
  return SingleTest{std::string(*name), without(words, {"--gtest_filter=", "--gtest_output="})};
}

std::optional<SingleTest> single_catch2_test(const Words& words) {
  const auto name = words.front().starts_with('-') ? std::nullopt : unescaped(words.front(), "[,");
  if (!name) return std::nullopt;
  return SingleTest{*name, without({words.begin() + 1, words.end()}, {"--reporter ", "--out "})};
}

std::optional<SingleTest> single_doctest(const Words& words) {
  const auto pattern = only_value_of(words, "--test-case=");
  const auto name = pattern ? unescaped(*pattern, ",") : std::nullopt;
  if (!name) return std::nullopt;
  return SingleTest{*name, without(words, {"--test-case=", "--reporters=", "--out="})};
}

}  // namespace

FrameworkFinder::FrameworkFinder(const Environment& variables)
    : library_path_(folders_in(variables, "LD_LIBRARY_PATH")) {}

Framework FrameworkFinder::of(const std::filesystem::path& program) {
  const auto [known, is_new] = known_.try_emplace(program, Framework::plain);
  if (is_new && is_executable_file(program))
    known->second = detect_framework(read_binary(program, library_path_));
  return known->second;
}

bool part_from_launcher(Entry& entry, FrameworkFinder& frameworks) {
  const Words& words = entry.arguments;
  const auto binary = std::ranges::find_if(words, [&](const std::string& word) {
    return contains(word, "/") && frameworks.of(entry.working_directory / word) != Framework::plain;
  });
  if (binary == words.end() || entry.program.empty() || frameworks.of(entry.program) != Framework::plain)
    return false;
  Words launcher{entry.program};
  launcher.insert(launcher.end(), words.begin(), binary);
  const std::filesystem::path program = entry.working_directory / *binary;
  if (!is_launcher(launcher, binary + 1 == words.end() ? "" : binary[1], entry, frameworks.of(program)))
    return false;
  Entry launched = entry;
  launched.launcher = std::move(launcher);
  launched.program = program;
  launched.arguments.assign(binary + 1, words.end());
  turn_env_into_variables(launched);
  if (overrides_environment(join(launched.launcher, " ") + " ")) return false;
  entry = std::move(launched);
  return true;
}

bool asks_for_report_file(const Entry& entry) {
  return without(entry.arguments, {"--gtest_output=", "--out ", "--out="}) != entry.arguments ||
         sets_variable(entry, "GTEST_OUTPUT") || sets_variable(entry, "XML_OUTPUT_FILE");
}

std::optional<SingleTest> single_test_of(const Entry& entry, Framework framework) {
  // Its shard may not hold the test.
  if (sets_variable(entry, "GTEST_TOTAL_SHARDS")) return std::nullopt;
  if (framework == Framework::gtest) return single_gtest(entry.arguments);
  std::optional<SingleTest> single;
  if (is_catch2(framework) && !entry.arguments.empty()) single = single_catch2_test(entry.arguments);
  if (framework == Framework::doctest) single = single_doctest(entry.arguments);
  if (!single) return std::nullopt;
  // Discovery escapes no wildcard, and puts the test's name into CTest's.
  if (single->name.find_first_of("*?~") != std::string::npos && !contains(entry.name, single->name))
    return std::nullopt;
  single->name = std::string(trim(single->name));
  std::erase(single->other_arguments, "");
  return single->name.empty() ? std::nullopt : single;
}

}  // namespace sanrun
