#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "frameworks/adapter.hpp"
#include "frameworks/gtest.hpp"
#include "frameworks/line_reader.hpp"

namespace sanrun {
namespace {

constexpr std::string_view run_mark = "[ RUN      ] ";

bool ends_test(std::string_view line, std::string_view name) {
  return std::ranges::any_of(
      std::array{"[       OK ] ", "[  FAILED  ] ", "[  SKIPPED ] "},
      [&](const char* mark) { return contains(line, std::string(mark).append(name)); });
}

// GoogleTest copies its filter twice a test, which from about here costs milliseconds.
bool is_costly_filter(const std::vector<std::string_view>& names) {
  std::size_t size = 0;
  for (const std::string_view name : names) size += name.size() + 1;
  return size > 100'000 || size * names.size() > 2'000'000;
}

std::vector<std::string> arguments_to_run(const RunRequest& request) {
  const FrameworkArguments& arguments = *request.arguments;
  std::vector<std::string> words = arguments.passed_on;
  if (request.repetitions > 1) words.push_back(fmt::format("--gtest_repeat={}", request.repetitions));
  if (arguments.shuffles) words.emplace_back("--gtest_shuffle");
  if (arguments.seed) words.push_back(fmt::format("--gtest_random_seed={}", *arguments.seed));
  return words;
}

// A filter too long to read goes to a flag file.
Invocation bare_invocation(const RunRequest& request) {
  constexpr std::size_t longest_flag = 2000;
  std::string flag =
      "--gtest_filter=" + (request.is_everything ? request.arguments->filter.value_or("*")
                                                 : gtest_filter_for(request.names, *request.all_tests));
  Invocation call{.arguments = arguments_to_run(request)};
  if (flag.size() > longest_flag)
    call.selection = std::exchange(flag, "--gtest_flagfile=" + request.selection_file.string()) + "\n";
  call.arguments.push_back(std::move(flag));
  return call;
}

class GtestReader : public LineReader {
  void read_line(std::string_view line, std::vector<FrameworkEvent>& events) override {
    events.push_back(stream_.read(line));
  }

  // An event is written at once.
  bool ends_inside_a_name(std::string_view line, std::string_view rest) const override {
    constexpr std::string_view event = "event=";
    return !event.starts_with(rest.substr(0, event.size())) &&
           (line.starts_with("event=TestStart&") || line.starts_with("event=TestCaseStart&"));
  }

  GtestStream stream_;
};

class GtestAdapter : public Adapter {
 public:
  FrameworkTraits traits() const override {
    static constexpr auto selecting =
        std::to_array<std::string_view>({"GTEST_FLAGFILE", "GTEST_REPEAT", "TESTBRIDGE_TEST_ONLY"});
    return {.selects_exactly = true,
            .repeats = true,
            .shuffles = true,
            .selecting_variables = selecting,
            .largest_file_mib = 8192,
            .largest_printed_listing_mib = 4096};
  }

  FrameworkArguments sort_arguments(const std::vector<std::string>& arguments,
                                    const Environment& environment) const override {
    return sort_gtest_arguments(arguments, environment);
  }

  bool can_do_without(std::string_view dropped) const override {
    return dropped == "--gtest_repeat=1" ||
           !(dropped.starts_with("--gtest_repeat") || dropped.starts_with("--gtest_list_tests"));
  }

  void remove_variables(Environment& environment) const override { remove_gtest_variables(environment); }

  std::vector<std::string> arguments_to_list(const FrameworkArguments& arguments,
                                             const std::filesystem::path& file) const override {
    std::vector<std::string> words = arguments.passed_on;
    if (arguments.filter) words.push_back("--gtest_filter=" + *arguments.filter);
    words.emplace_back("--gtest_list_tests");
    if (!file.empty()) words.push_back("--gtest_output=xml:" + file.string());
    return words;
  }

  // With the file in hand the list is good, whatever happened at exit: the run will show that.
  std::optional<ListedTests> read_listing(ListingOutput output,
                                          const FrameworkArguments& /*arguments*/) override {
    std::optional<ListedTests> listed;
    if (output.test_count) {
      listed = read_gtest_text_listing(output.file.value_or(ByteSource()), output.test_count);
    } else if (output.file) {
      listed = read_gtest_xml_listing(*output.file);
      if (listed) compare_with_printed_listing(*listed, output.printed);
    } else if (output.exit_code == 0) {
      listed = read_gtest_text_listing(output.printed);
      if (!listed || listed->has_too_many) return listed;
      const std::vector<TestCase>& tests = listed->tests;
      if (tests.empty()) return std::nullopt;
      listed->was_made_twice = std::ranges::count(tests, tests.front().name, &TestCase::name) > 1;
    }
    if (listed) listed->exited_normally = output.exit_code == 0;
    return listed;
  }

  std::size_t largest_batch(const std::vector<TestCase>& tests, bool probe_installs_filters) const override {
    return probe_installs_filters ? std::numeric_limits<std::size_t>::max() : names_in_one_argument(tests);
  }

  Invocation invocation(const RunRequest& request) const override {
    if (request.is_bare) return bare_invocation(request);
    Invocation call{.arguments = arguments_to_run(request),
                    .writes_results = request.port || !request.probe_tells_skips};
    const bool needs_probe =
        !request.is_everything && request.probe_installs_filters && is_costly_filter(request.names);
    call.selects_by_stride = needs_probe && request.stride;
    std::optional<std::string> filter = request.is_everything || call.selects_by_stride
                                            ? request.arguments->filter
                                            : gtest_filter_for(request.names, *request.all_tests);
    if (filter && needs_probe && !call.selects_by_stride) {
      // Too long for a short string's own buffer, and no test's name.
      call.filter_stand_in = "the_tests_of_this_batch.as_selected_by_the_sanrun_probe";
      call.filter = std::exchange(*filter, call.filter_stand_in);
    }
    if (filter) call.arguments.push_back("--gtest_filter=" + *filter);
    call.arguments.push_back(request.port
                                 ? fmt::format("--gtest_stream_result_to=127.0.0.1:{}", *request.port)
                                 : std::string(probe::stream_flag));
    if (call.writes_results) call.arguments.push_back("--gtest_output=xml:" + request.file.string());
    return call;
  }

  std::string narrower_filter(const std::vector<std::string_view>& names,
                              const std::vector<TestCase>& all_tests) const override {
    return gtest_filter_for(names, all_tests);
  }

  std::unique_ptr<EventReader> reader(const RunRequest& /*request*/) const override {
    return std::make_unique<GtestReader>();
  }

  std::optional<std::set<std::string>> read_skips(const ByteSource& results) const override {
    return read_gtest_skips(results);
  }

  std::string_view printed_by(std::string_view name, std::string_view& output) const override {
    const std::string heading = fmt::format("{}{}\n", run_mark, name);
    const std::size_t found = output.find(heading);
    output.remove_prefix(found == std::string_view::npos ? output.size() : found + heading.size());
    return output.substr(0, output.find(run_mark));
  }

  DividedOutput divide_output(std::string_view output) const override {
    DividedOutput divided;
    if (!contains(output, run_mark)) return divided;
    for (std::string_view open_test; !output.empty();) {
      const std::string_view line = take_line(output);
      if (const std::size_t mark = line.find(run_mark); open_test.empty() && mark != std::string_view::npos)
        open_test = line.substr(mark + run_mark.size());
      (open_test.empty() ? divided.outside_tests : divided.in_tests).append(line) += '\n';
      if (!open_test.empty() && ends_test(line, open_test)) open_test = {};
    }
    return divided;
  }
};

}  // namespace

std::unique_ptr<Adapter> gtest_adapter() { return std::make_unique<GtestAdapter>(); }

}  // namespace sanrun
