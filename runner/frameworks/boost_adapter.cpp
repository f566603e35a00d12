#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frameworks/adapters.hpp"
#include "frameworks/boost_log.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr auto boost_marks =
    std::to_array<LogMark>({{probe::Boundary::test_start, "Entering test case \""},
                            {probe::Boundary::test_end, "Leaving test case \""},
                            {probe::Boundary::suite_start, "Entering test suite \""},
                            {probe::Boundary::suite_end, "Leaving test suite \""},
                            {probe::Boundary::program_start, "Entering test module \""},
                            {probe::Boundary::program_end, "Leaving test module \""}});

// Each option has a space on both sides.
constexpr std::string_view boost_owned_options =
    " --run_test --logger --log_level --log_format --log_sink --output_format --report_sink --random"
    " --list_content --list_labels --catch_system_errors --color_output --result_code --auto_start_dbg"
    " --show_progress --help --usage --version -t -l -f -k -o -e -s -x -c -d -p ";
constexpr std::string_view boost_short_options_with_value = " -t -l -f -k -o -e ";

constexpr std::size_t deepest_boost_suite = 100;

struct BoostUnit {
  TestCase test;
  std::optional<std::size_t> expected_failures;
};

// Removes the label's last field if it begins with `start`, and returns the rest of that field.
std::string_view take_last_field(std::string_view& label, std::string_view start) {
  const std::size_t bar = label.rfind('|');
  std::string_view field = label.substr(bar + 1);
  if (bar == std::string_view::npos || !consume(field, start)) return {};
  label = label.substr(0, bar);
  return field;
}

// tu2[shape=Mrecord,...,color=green,label="NAME|FILE(LINE)|timeout=1|expected failures=2|labels: @a"];
std::optional<BoostUnit> boost_unit_in(std::string_view line) {
  if (!line.starts_with("tu") || !line.ends_with("\"];")) return std::nullopt;
  std::string_view label = line.substr(0, line.size() - 3);
  const std::string_view style = take_until(label, '"');
  if (!contains(style, "[shape=Mrecord,")) return std::nullopt;
  label = label.substr(0, label.rfind("|labels:"));
  const auto failures = parse_integer<std::size_t>(take_last_field(label, "expected failures="));
  take_last_field(label, "timeout=");
  const std::string_view place = take_last_field(label, "");
  const std::size_t opening = std::min(place.rfind('('), place.size());
  std::string_view number = place.substr(std::min(opening + 1, place.size()));
  return BoostUnit{
      {std::string(label), std::string(place.substr(0, opening)),
       parse_integer<int>(take_until(number, ')')).value_or(0), !contains(style, ",color=green,")},
      failures};
}

class BoostAdapter : public Adapter {
 public:
  FrameworkTraits traits() const override { return {.log_marks = boost_marks, .suite_separator = '/'}; }

  FrameworkArguments sort_arguments(const std::vector<std::string>& arguments,
                                    const Environment& /*environment*/) const override {
    FrameworkArguments sorted;
    auto word = arguments.begin();
    for (; word != arguments.end() && *word != "--"; ++word) {
      const std::string name = fmt::format(" {} ", word->substr(0, word->find('=')));
      (contains(boost_owned_options, name) ? sorted.dropped : sorted.passed_on).push_back(*word);
      const bool has_value =
          word + 1 != arguments.end() && (contains(boost_short_options_with_value, name) ||
                                          (contains(boost_owned_options, name) && !word[1].starts_with('-')));
      if (has_value) ++word;
    }
    sorted.passed_on.insert(sorted.passed_on.end(), word, arguments.end());
    return sorted;
  }

  void remove_variables(Environment& environment) const override {
    std::erase_if(environment, [](const auto& variable) {
      std::string_view name = variable.first;
      return consume(name, "BOOST_TEST_") &&
             (name == "RUN_FILTERS" ||
              contains(boost_owned_options, fmt::format(" --{} ", lower_case(name))));
    });
  }

  std::vector<std::string> arguments_to_list(const FrameworkArguments& arguments,
                                             const std::filesystem::path& file) const override {
    if (file.empty()) return before_users({"--list_content"}, arguments);
    return before_users({"--list_content=DOT", "--report_sink=" + file.string()}, arguments);
  }

  // A graph in Graphviz's language: a line for each unit, and braces around a suite's.
  std::optional<ListedTests> read_listing(ListingOutput output,
                                          const FrameworkArguments& /*arguments*/) override {
    if (!output.file || !output.file->ends_with("}\n}\n")) return std::nullopt;
    ListedTests listed{.exited_normally = output.exit_code == 0};
    std::vector<std::string> prefixes;
    for (std::string_view rest = *output.file; !rest.empty();) {
      const std::string_view line = take_line(rest);
      if (line == "{" && (prefixes.empty() || listed.tests.empty())) {
        prefixes.emplace_back();
      } else if (line == "{") {
        prefixes.push_back(listed.tests.back().name + "/");
        listed.tests.pop_back();
      } else if (line == "}" && !prefixes.empty()) {
        prefixes.pop_back();
      } else if (auto unit = prefixes.empty() ? std::nullopt : boost_unit_in(line)) {
        unit->test.name.insert(0, prefixes.back());
        if (unit->expected_failures) expected_failures_[unit->test.name] = *unit->expected_failures;
        listed.tests.push_back(std::move(unit->test));
      }
      if (prefixes.size() > deepest_boost_suite) return std::nullopt;
    }
    return listed;
  }

  std::size_t largest_batch(const std::vector<TestCase>& tests,
                            bool /*probe_installs_filters*/) const override {
    return names_in_one_argument(tests);
  }

  Invocation invocation(const RunRequest& request) const override {
    std::vector<std::string> words{"--catch_system_errors=no"};
    if (!request.is_bare)
      words.insert(words.end(), {"--logger=HRF,test_suite," + request.file.string(), "--color_output=no"});
    if (!request.is_everything)
      words.push_back("--run_test=" + join({request.names.begin(), request.names.end()}, ":"));
    return {.arguments = before_users(std::move(words), *request.arguments)};
  }

  std::unique_ptr<EventReader> reader(const RunRequest& request) const override {
    return std::make_unique<BoostLog>(request.names, expected_failures_);
  }

 private:
  // Theirs may hold a "--", which ends the framework's.
  static std::vector<std::string> before_users(std::vector<std::string> words,
                                               const FrameworkArguments& users) {
    words.insert(words.end(), users.passed_on.begin(), users.passed_on.end());
    return words;
  }

  BoostLog::ExpectedFailures expected_failures_;
};

}  // namespace

std::unique_ptr<Adapter> boost_adapter() { return std::make_unique<BoostAdapter>(); }

}  // namespace sanrun
