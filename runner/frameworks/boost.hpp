// Boost.Test's own formats: its log and its listing.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/line_reader.hpp"

namespace sanrun {

// Reads the log in its human-readable form, the only one that is flushed as it goes.
class BoostLog : public LineReader {
 public:
  using ExpectedFailures = std::map<std::string, std::size_t>;  // by test

  BoostLog(const std::vector<std::string_view>& asked_for, const ExpectedFailures& expected)
      : asked_for_(asked_for.begin(), asked_for.end()), expected_(&expected) {}

  // It is 200 where other tests expect as many failures as there were.
  bool is_code_of_failed_tests(int code) const override { return code == 200 || code == 201; }

 private:
  using Events = std::vector<FrameworkEvent>;

  void read_line(std::string_view line, Events& events) override;
  bool ends_inside_a_name(std::string_view line, std::string_view rest) const override;
  bool read_boundary(std::string_view text, Events& events);
  void read_skip(std::string_view text, bool is_suite, Events& events);
  std::string path_of(std::string_view name) const;
  void open_suite(Events& events);
  void close_suite(bool is_torn_down, Events& events);
  void start_test(std::string name, Events& events);
  void end_test(std::string_view text, Events& events);

  std::set<std::string> asked_for_;
  const ExpectedFailures* expected_;
  std::vector<std::string> suites_;
  std::optional<bool> suite_passed_;  // while one is open; the events know no nesting
  std::optional<std::string> test_;
  std::size_t errors_ = 0;  // in the test
  bool is_aborted_ = false;
  bool is_in_error_ = false;  // whose message may go on for lines
  bool all_passed_ = true;
};

// The graph that --list_content=DOT prints. Naming a test to Boost.Test also enables all that it depends on.
// So a test that the bare binary would skip for a disabled dependency is listed as disabled, and is never
// named.
struct BoostListing {
  std::vector<TestCase> tests;
  BoostLog::ExpectedFailures expected_failures;
};

// Nothing if the graph is not whole. It is the same with any --run_test, so those `filters` are applied here.
std::optional<BoostListing> read_boost_listing(std::string_view graph,
                                               const std::vector<std::string_view>& filters);

}  // namespace sanrun
