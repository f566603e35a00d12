#include "ctest/test_command.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "binary/binary_info.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using Words = std::vector<std::string>;

bool is_cmake_env(std::span<const std::string> words) {
  return words.size() >= 3 && std::filesystem::path(words[0]).filename() == "cmake" && words[1] == "-E" &&
         words[2] == "env";
}

bool is_script_that_passes_on(const std::filesystem::path& file) {
  constexpr std::size_t longest_script = std::size_t{64} << 10U;
  const std::string text = is_file(file) ? read_file(file, longest_script) : "";
  return !text.starts_with("\177ELF") && contains(text, "\"$@\"");
}

// A listing hands it more words, which a program that only reads or changes the binary must never get.
bool is_launcher(const Words& launcher, std::string_view next_word, const Entry& entry, Framework framework) {
  constexpr auto usual = std::to_array<std::string_view>(
      {"chrt", "env", "ionice", "nice", "numactl", "setarch", "stdbuf", "taskset", "timeout"});
  // Ranks are one test together.
  const std::string program = entry.program.filename();
  if (program.starts_with("mpiexec") || program.starts_with("mpirun") || program == "srun") return false;
  const bool was_discovered = next_word.starts_with("--gtest_filter=") ||
                              next_word.starts_with("--test-case=") ||
                              (is_catch2(framework) && entry.ending.skip_code == catch2_skip_code);
  return was_discovered || is_cmake_env(launcher) || std::ranges::count(usual, program) > 0 ||
         std::ranges::any_of(launcher, [&](const std::string& word) {
           return is_script_that_passes_on(entry.working_directory / word);
         });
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
  Words& words = entry.arguments;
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
  entry.launcher = std::move(launcher);
  entry.program = program;
  words.erase(words.begin(), binary + 1);
  turn_env_into_variables(entry);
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
