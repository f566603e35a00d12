#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frameworks/boost.hpp"
#include "frameworks/events.hpp"
#include "frameworks/numbers.hpp"

namespace sanrun {
namespace {

// Removes "FILE(LINE): " from the front, and returns it as "FILE:LINE".
std::string take_boost_location(std::string_view& line) {
  const std::size_t end = line.find("): ");
  const std::size_t opening = line.rfind('(', end);
  if (end == std::string_view::npos || opening == std::string_view::npos) return {};
  const std::optional<int> number = localised_count(line.substr(opening + 1, end - opening - 1));
  if (!number) return {};
  std::string location = *number > 0 ? fmt::format("{}:{}", line.substr(0, opening), *number) : "";
  line.remove_prefix(end + 3);
  return location;
}

std::string_view up_to_last_quote(std::string_view text) { return text.substr(0, text.rfind('"')); }

}  // namespace

std::string BoostLog::path_of(std::string_view name) const {
  return suites_.empty() ? std::string(name) : fmt::format("{}/{}", join(suites_, "/"), name);
}

void BoostLog::open_suite(Events& events) {
  if (suite_passed_) return;
  suite_passed_ = true;
  events.emplace_back(SuiteStarted{join(suites_, "/")});
}

void BoostLog::close_suite(bool is_torn_down, Events& events) {
  if (const auto passed = std::exchange(suite_passed_, std::nullopt))
    events.emplace_back(SuiteEnded{*passed, is_torn_down});
}

void BoostLog::start_test(std::string name, Events& events) {
  open_suite(events);
  events.emplace_back(TestStarted{name});
  test_ = std::move(name);
  errors_ = 0;
  is_aborted_ = false;
}

void BoostLog::end_test(std::string_view text, Events& events) {
  const auto expected = expected_->find(std::exchange(test_, std::nullopt).value_or(""));
  const bool passed = !is_aborted_ && errors_ <= (expected != expected_->end() ? expected->second : 0);
  if (!passed) suite_passed_ = all_passed_ = false;
  // It ends in "testing time: 45us", or "ms".
  const std::string_view time = text.substr(std::min(text.rfind(": "), text.size() - 2) + 2);
  const auto count = localised_count<long>(time.substr(0, time.find_first_of("um"))).value_or(0);
  const double seconds = static_cast<double>(count) / (time.ends_with("ms") ? 1e3 : 1e6);
  events.emplace_back(TestEnded{passed, plausible_seconds(seconds), false});
}

// `text` is: PATH" is skipped because REASON
void BoostLog::read_skip(std::string_view text, bool is_suite, Events& events) {
  constexpr std::string_view middle = "\" is skipped because ";
  const std::size_t at = text.find(middle);
  if (at == std::string_view::npos) return;
  const std::string path = std::string(text.substr(0, at)) + (is_suite ? "/" : "");
  auto test = asked_for_.lower_bound(path);
  for (; test != asked_for_.end() && (is_suite ? test->starts_with(path) : *test == path); ++test) {
    open_suite(events);
    events.emplace_back(TestStarted{*test});
    events.emplace_back(Remark{.text = std::string(text.substr(at + middle.size()))});
    events.emplace_back(TestEnded{.skipped = true});
  }
}

bool BoostLog::read_boundary(std::string_view text, Events& events) {
  if (text.starts_with("Entering test module \"")) {
    events.emplace_back(ProgramStarted{});
  } else if (consume(text, "Entering test suite \"")) {
    close_suite(false, events);
    suites_.emplace_back(up_to_last_quote(text));
    open_suite(events);
  } else if (consume(text, "Entering test case \"")) {
    start_test(path_of(up_to_last_quote(text)), events);
  } else if (test_ && text.starts_with("Leaving test case \"")) {
    end_test(text, events);
  } else if (!suites_.empty() && text.starts_with("Leaving test suite \"")) {
    close_suite(true, events);
    events.emplace_back(OuterSuiteEnded{join(suites_, "/")});
    suites_.pop_back();
  } else if (text.starts_with("Leaving test module \"")) {
    close_suite(true, events);
    events.emplace_back(ProgramEnded{all_passed_});
  } else if (!test_ && consume(text, "Test case \"")) {
    read_skip(text, false, events);
  } else if (!test_ && consume(text, "Test suite \"")) {
    read_skip(text, true, events);
  } else {
    return false;
  }
  return true;
}

bool BoostLog::ends_inside_a_name(std::string_view line, std::string_view /*rest*/) const {
  take_boost_location(line);
  const bool names_a_unit = (consume(line, "Entering test ") || consume(line, "Leaving test ")) &&
                            (consume(line, "case \"") || consume(line, "suite \""));
  return names_a_unit && !contains(line, "\"");
}

void BoostLog::read_line(std::string_view line, Events& events) {
  std::string_view text = line;
  std::string location = take_boost_location(text);
  const bool is_fatal = text.starts_with("fatal error: in \"");
  if (is_fatal || text.starts_with("error: in \"")) {
    ++errors_;
    is_aborted_ = is_aborted_ || is_fatal;
    is_in_error_ = true;
    if (!test_) all_passed_ = false;
    if (!test_ && suite_passed_) suite_passed_ = false;
    const std::size_t place_end = text.find("\": ");
    if (place_end != std::string_view::npos) text.remove_prefix(place_end + 3);
    events.emplace_back(Remark{std::move(location), std::string(text), true});
  } else if (read_boundary(text, events)) {
    is_in_error_ = false;
  } else if (is_in_error_) {
    events.emplace_back(Remark{std::move(location), std::string(text)});
  } else {
    events.emplace_back(Printed{std::string(line) + "\n"});
  }
}

}  // namespace sanrun
