// Reads Boost.Test's log in its human-readable form, the only one that it flushes as it goes.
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
  bool take_boundary(std::string_view text, Events& events);
  void take_skip(std::string_view text, bool is_suite, Events& events);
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

}  // namespace sanrun
