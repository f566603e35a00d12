#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <pugixml.hpp>

#include "frameworks/adapter.hpp"
#include "frameworks/catalog.hpp"
#include "frameworks/numbers.hpp"
#include "frameworks/xml_log.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr auto catch2_marks = std::to_array<LogMark>({{probe::Boundary::test_start, "<TestCase "},
                                                      {probe::Boundary::test_end, "</TestCase>"},
                                                      {probe::Boundary::program_start, "<Catch"},
                                                      {probe::Boundary::program_end, "</Catch"},
                                                      {probe::Boundary::fatal, "<FatalErrorCondition"}});

// Each option has a space on both sides.
constexpr std::string_view catch2_owned_switches =
    " -a --abort -b --break -l --list-tests -t --list-tags --list-reporters --list-listeners"
    " --list-test-names-only -h -? --help --libidentify --allow-running-no-tests ";
constexpr std::string_view catch2_owned_options =
    " -r --reporter -o --out --order -d --durations -D --min-duration -v --verbosity -x --abortx"
    " --shard-count --shard-index --wait-for-keypress ";
constexpr std::string_view catch2_other_switches =
    " -s --success -e --nothrow -i --invisibles -# --filenames-as-tags --skip-benchmarks"
    " --benchmark-no-analysis ";

constexpr std::array catch2_variables{
    "BAZEL_TEST",       "XML_OUTPUT_FILE",        "TESTBRIDGE_TEST_ONLY",
    "TEST_SHARD_INDEX", "TEST_SHARD_STATUS_FILE", "TEST_PREMATURE_EXIT_FILE",
    "TEST_TOTAL_SHARDS"};

enum class Catch2Role : std::uint8_t { owned, selects, other };

// Calls `visit` for each word. An unknown option is the binary's own, and is taken to have a value.
template <typename Visit>
void for_each_catch2_word(const std::vector<std::string>& words, Visit visit) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (!word.starts_with('-')) {
      visit(word, Catch2Role::selects);
      continue;
    }
    const std::size_t name_size = word.find_first_of(" :=");
    const std::string name = fmt::format(" {} ", word.substr(0, name_size));
    const bool is_switch = contains(catch2_owned_switches, name) || contains(catch2_other_switches, name);
    Catch2Role role = contains(" -f --input-file ", name) ? Catch2Role::selects : Catch2Role::other;
    if (contains(catch2_owned_switches, name) || contains(catch2_owned_options, name))
      role = Catch2Role::owned;
    visit(word, role);
    if (!is_switch && name_size == std::string::npos && index + 1 < words.size() &&
        !words[index + 1].starts_with('-'))
      visit(words[++index], role);
  }
}

// No backslash takes away the meaning of "exclude:", or of a star at either end.
std::string catch2_pattern_for(std::string_view name) {
  return (name.starts_with("exclude:") ? "*" : "") + std::string(name);
}

bool catch2_matches(std::string_view lower_pattern, std::string_view name) {
  const std::string text = lower_case(trim(name));
  const bool is_open_before = consume(lower_pattern, "*");
  if (!lower_pattern.ends_with('*'))
    return is_open_before ? text.ends_with(lower_pattern) : text == lower_pattern;
  lower_pattern.remove_suffix(1);
  return is_open_before ? contains(text, lower_pattern) : text.starts_with(lower_pattern);
}

std::string catch2_quoted(std::string_view pattern) {
  std::string quoted = "\"";
  for (const char letter : pattern) {
    if (contains("\\,[]\"~", {&letter, 1})) quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

// Version 2 prints "NAME\t@FILE:LINE", which no banner looks like.
std::vector<TestCase> read_catch2_text_listing(std::string_view text) {
  std::vector<TestCase> tests;
  const char* start = nullptr;  // after the first test, a line of any other form begins the next name
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (start != nullptr) line = {start, line.data() + line.size()};
    const std::size_t mark = line.rfind("\t@");
    const std::size_t colon = line.rfind(':');
    const std::optional<int> number = localised_count(line.substr(colon + 1));
    if (mark == std::string_view::npos || !number || colon < mark) continue;
    start = text.data();
    std::string_view name = line.substr(0, mark);
    if (name.starts_with("\"#") && name.ends_with('"')) name = name.substr(1, name.size() - 2);
    tests.push_back({std::string(name), std::string(line.substr(mark + 2, colon - mark - 2)), *number});
  }
  return tests;
}

std::optional<std::vector<TestCase>> read_catch2_xml_listing(std::string xml) {
  pugi::xml_document document;
  if (!document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_escapes, pugi::encoding_utf8) ||
      document.child("MatchingTests").empty()) {
    return std::nullopt;
  }
  std::vector<TestCase> tests;
  for (const pugi::xml_node& test : document.child("MatchingTests").children("TestCase")) {
    const pugi::xml_node source = test.child("SourceInfo");
    tests.push_back({test.child_value("Name"), source.child_value("File"),
                     localised_count(source.child_value("Line")).value_or(0)});
  }
  return tests;
}

class Catch2Adapter : public Adapter {
 public:
  explicit Catch2Adapter(bool is_version_2) : is_version_2_(is_version_2) {}

  FrameworkTraits traits() const override {
    static constexpr auto selecting =
        std::to_array<std::string_view>({"TESTBRIDGE_TEST_ONLY", "TEST_TOTAL_SHARDS"});
    static constexpr auto without_throws = std::to_array<std::string_view>({"-e", "--nothrow"});
    return {.log_marks = catch2_marks,
            .handles_signals = true,
            .selects_by_prefix = true,
            .shuffles = true,
            .draws_a_seed = !is_version_2_,
            .selecting_variables = selecting,
            .selecting_arguments = without_throws};
  }

  FrameworkArguments sort_arguments(const std::vector<std::string>& arguments,
                                    const Environment& /*environment*/) const override {
    FrameworkArguments sorted;
    for_each_catch2_word(arguments, [&](const std::string& word, Catch2Role role) {
      if (role != Catch2Role::owned) {
        sorted.passed_on.push_back(word);
      } else if (word.starts_with('-')) {
        sorted.dropped.push_back(word);
      }
    });
    return sorted;
  }

  void remove_variables(Environment& environment) const override {
    for (const char* name : catch2_variables) environment.erase(name);
  }

  std::vector<std::string> arguments_to_list(const FrameworkArguments& arguments,
                                             const std::filesystem::path& file) const override {
    std::vector<std::string> words = arguments.passed_on;
    if (is_version_2_) {
      words.insert(words.end(), {"--list-test-names-only", "--verbosity", "high"});
    } else {
      words.emplace_back("--list-tests");
    }
    if (!file.empty()) words.insert(words.end(), {"--order", "decl", "--reporter", "xml", "--out", file});
    return words;
  }

  std::optional<ListedTests> read_listing(ListingOutput output,
                                          const FrameworkArguments& /*arguments*/) override {
    if (!output.file || (is_version_2_ && (!output.exit_code || output.is_cut))) return std::nullopt;
    auto tests = is_version_2_ ? read_catch2_text_listing(output.printed.whole())
                               : read_catch2_xml_listing(output.file->whole());
    if (!tests || (tests->empty() && output.exit_code != 0)) return std::nullopt;
    catalog_ = Catalog(*tests, false);
    // Version 2 exits with the number of tests.
    const int normal_code = is_version_2_ ? static_cast<int>(std::min<std::size_t>(tests->size(), 255)) : 0;
    return ListedTests{std::move(*tests), output.exit_code == normal_code || output.exit_code == 0};
  }

  std::size_t largest_batch(const std::vector<TestCase>& /*tests*/,
                            bool /*probe_installs_filters*/) const override {
    return std::numeric_limits<std::size_t>::max();
  }

  Invocation invocation(const RunRequest& request) const override {
    Invocation call;
    std::vector<std::string>& words = call.arguments;
    bool lists_all = true;
    for_each_catch2_word(request.arguments->passed_on, [&](const std::string& word, Catch2Role role) {
      lists_all = lists_all && role != Catch2Role::selects;
      if (role != Catch2Role::selects || request.is_everything) words.push_back(word);
    });
    add_order_and_seed(request, words);
    if (!request.is_bare)
      words.insert(words.end(), {"--durations", "yes", "--reporter", "xml", "--out", request.file});
    if (!is_version_2_ && !request.is_bare) words.emplace_back("--allow-running-no-tests");
    if (request.is_everything) return call;

    const auto cover = lists_all ? catalog_.cover(request.names) : Catalog::Cover{.names = request.names};
    // A wildcard also selects hidden tests.
    for (const std::string& prefix : cover.prefixes)
      call.selection += catch2_quoted(catch2_pattern_for(prefix) + "*") + "~[.]\n";
    for (const std::string_view name : cover.names) {
      const std::string pattern = pattern_for(name);
      add_pattern(pattern, call);
      if (const std::string raw = with_bytes_restored(pattern); raw != pattern) add_pattern(raw, call);
    }
    if (!call.selection.empty()) words.insert(words.end(), {"--input-file", request.selection_file});
    if (const auto rank = rank_in(request)) {
      words.insert(words.end(), {"--shard-count", std::to_string(rank->count), "--shard-index",
                                 std::to_string(rank->index)});
    }
    return call;
  }

  std::unique_ptr<EventReader> reader(const RunRequest& request) const override {
    return std::make_unique<XmlLog>(catalog_, rank_in(request) ? request.names.front() : "");
  }

 private:
  static void add_order_and_seed(const RunRequest& request, std::vector<std::string>& words) {
    const FrameworkArguments& arguments = *request.arguments;
    // A lone test may be selected by its rank.
    words.insert(words.end(), {"--order", arguments.shuffles && request.names.size() != 1 ? "rand" : "decl"});
    const auto is_seed = [](const std::string& word) { return word.starts_with("--rng-seed"); };
    if (arguments.seed && std::ranges::none_of(arguments.passed_on, is_seed))
      words.insert(words.end(), {"--rng-seed", std::to_string(*arguments.seed)});
  }

  // The selection file has one on each line.
  static void add_pattern(const std::string& pattern, Invocation& call) {
    if (contains(pattern, "\n")) {
      call.arguments.push_back(catch2_quoted(pattern) + ",");
    } else {
      call.selection += catch2_quoted(pattern) + "\n";
    }
  }

  std::string pattern_for(std::string_view name) const {
    return catch2_pattern_for(trim(catalog_.framework_name(name)));
  }

  // A shard of one sets a lone test apart from the others that its pattern selects.
  std::optional<Catalog::Rank> rank_in(const RunRequest& request) const {
    if (is_version_2_ || request.is_everything || request.names.size() != 1) return std::nullopt;
    const std::string pattern = lower_case(pattern_for(request.names.front()));
    return catalog_.rank_of(request.names.front(),
                            [&](std::string_view name) { return catch2_matches(pattern, name); });
  }

  bool is_version_2_;
  Catalog catalog_;
};

}  // namespace

std::unique_ptr<Adapter> catch2_adapter(bool is_version_2) {
  return std::make_unique<Catch2Adapter>(is_version_2);
}

}  // namespace sanrun
