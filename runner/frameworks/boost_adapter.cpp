#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "frameworks/adapter.hpp"
#include "frameworks/boost.hpp"
#include "text/scanning.hpp"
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

// sanrun drops the owned options. Those that only style the output make no other difference.
enum class BoostRole : std::uint8_t { selects, styles, owned };

struct BoostOption {
  std::string_view name;
  std::string_view short_form;
  BoostRole role = BoostRole::owned;
  bool needs_value = false;
};

constexpr auto boost_options = std::to_array<BoostOption>({{"run_test", "-t", BoostRole::selects, true},
                                                           {"log_level", "-l", BoostRole::styles, true},
                                                           {"log_format", "-f", BoostRole::styles, true},
                                                           {"output_format", "-o", BoostRole::styles, true},
                                                           {"color_output", "-x", BoostRole::styles},
                                                           {"show_progress", "-p", BoostRole::styles},
                                                           {"catch_system_errors", "-s", BoostRole::styles},
                                                           {"logger", "", BoostRole::owned, true},
                                                           {"log_sink", "-k", BoostRole::owned, true},
                                                           {"report_sink", "-e", BoostRole::owned, true},
                                                           {"result_code", "-c"},
                                                           {"auto_start_dbg", "-d"},
                                                           {"usage", "-?"},
                                                           {"random"},
                                                           {"list_content"},
                                                           {"list_labels"},
                                                           {"help"},
                                                           {"version"}});

constexpr std::string_view boost_filter_flag = "--run_test=";
constexpr const char* boost_filter_variable = "BOOST_TEST_RUN_FILTERS";

// Boost.Test also takes the beginning of a name, such as --run. Null for an option that is just passed on.
const BoostOption* boost_option_in(std::string_view word) {
  std::string_view name = take_until(word, '=');
  const bool is_long = consume(name, "--");
  if (is_long) consume(name, "no_");
  const auto is_meant = [&](const BoostOption& option) {
    return !name.empty() && (is_long ? option.name.starts_with(name) : option.short_form == name);
  };
  return std::ranges::count_if(boost_options, is_meant) == 1 ? &*std::ranges::find_if(boost_options, is_meant)
                                                             : nullptr;
}

bool is_boost_filter(const std::string& word) { return word.starts_with(boost_filter_flag); }

// What follows a "--" is the program's own.
auto end_of_boost_options(auto& words) { return std::ranges::find(words, "--"); }

std::vector<std::string_view> boost_filters_in(const std::vector<std::string>& words) {
  std::vector<std::string_view> filters;
  for (std::string_view word : std::span(words.begin(), end_of_boost_options(words))) {
    if (!consume(word, boost_filter_flag)) continue;
    if (word.empty()) filters.push_back(word);
    std::ranges::copy(split(word, ':'), std::back_inserter(filters));
  }
  return filters;
}

// Behind the user's, since a main may count on their places.
std::vector<std::string> with_boost_options(std::vector<std::string> words,
                                            const std::vector<std::string>& options) {
  words.insert(end_of_boost_options(words), options.begin(), options.end());
  return words;
}

class BoostAdapter : public Adapter {
 public:
  FrameworkTraits traits() const override { return {.log_marks = boost_marks, .suite_separator = '/'}; }

  // Each filter is passed on as --run_test=FILTER, however it was given.
  FrameworkArguments sort_arguments(const std::vector<std::string>& arguments,
                                    const Environment& environment) const override {
    FrameworkArguments sorted;
    const auto end = end_of_boost_options(arguments);
    for (auto next = arguments.begin(); next != end;) {
      const std::string& word = *next++;
      const BoostOption* const option = boost_option_in(word);
      if (option == nullptr) {
        sorted.passed_on.push_back(word);
        continue;
      }
      const bool has_value_behind =
          !contains(word, "=") && next != end &&
          (option->needs_value || (word == option->short_form && !next->starts_with('-')));
      const std::string_view value = has_value_behind ? *next++ : text_after(word, "=").value_or("");
      if (option->role == BoostRole::selects) {
        sorted.passed_on.push_back(fmt::format("{}{}", boost_filter_flag, value));
      } else {
        sorted.dropped.push_back(word);
      }
    }
    const auto filter = value_of(environment, boost_filter_variable);
    if (filter && std::ranges::none_of(sorted.passed_on, is_boost_filter))
      sorted.passed_on.push_back(fmt::format("{}{}", boost_filter_flag, *filter));
    sorted.passed_on.insert(sorted.passed_on.end(), end, arguments.end());
    return sorted;
  }

  bool can_do_without(std::string_view dropped) const override {
    const BoostOption* const option = boost_option_in(dropped);
    return option != nullptr && option->role == BoostRole::styles;
  }

  void remove_variables(Environment& environment) const override {
    environment.erase(boost_filter_variable);
    for (const BoostOption& option : boost_options)
      environment.erase("BOOST_TEST_" + upper_case(option.name));
  }

  std::vector<std::string> arguments_to_list(const FrameworkArguments& arguments,
                                             const std::filesystem::path& file) const override {
    if (file.empty()) return with_boost_options(arguments.passed_on, {"--list_content"});
    return with_boost_options(arguments.passed_on, {"--list_content=DOT", "--report_sink=" + file.string()});
  }

  std::optional<ListedTests> read_listing(ListingOutput output,
                                          const FrameworkArguments& arguments) override {
    std::optional<BoostListing> listing =
        output.file ? read_boost_listing(output.file->whole(), boost_filters_in(arguments.passed_on))
                    : std::nullopt;
    if (!listing) return std::nullopt;
    expected_failures_ = std::move(listing->expected_failures);
    return ListedTests{std::move(listing->tests), output.exit_code == 0};
  }

  Invocation invocation(const RunRequest& request) const override {
    std::vector<std::string> words = request.arguments->passed_on;
    std::vector<std::string> own{"--catch_system_errors=no"};
    if (!request.is_bare)
      own.insert(own.end(), {"--logger=HRF,test_suite," + request.file.string(), "--color_output=no"});
    if (!request.is_everything) {
      const auto end = end_of_boost_options(words);
      words.erase(std::remove_if(words.begin(), end, is_boost_filter), end);
      own.push_back(std::string(boost_filter_flag) + join({request.names.begin(), request.names.end()}, ":"));
    }
    return {.arguments = with_boost_options(std::move(words), own)};
  }

  std::unique_ptr<EventReader> reader(const RunRequest& request) const override {
    return std::make_unique<BoostLog>(request.names, expected_failures_);
  }

 private:
  BoostLog::ExpectedFailures expected_failures_;
};

}  // namespace

std::unique_ptr<Adapter> boost_adapter() { return std::make_unique<BoostAdapter>(); }

}  // namespace sanrun
