#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frameworks/adapter.hpp"
#include "frameworks/boost.hpp"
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

  std::optional<ListedTests> read_listing(ListingOutput output,
                                          const FrameworkArguments& /*arguments*/) override {
    std::optional<BoostListing> listing = output.file ? read_boost_listing(*output.file) : std::nullopt;
    if (!listing) return std::nullopt;
    expected_failures_ = std::move(listing->expected_failures);
    return ListedTests{std::move(listing->tests), output.exit_code == 0};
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
