#include <fmt/core.h>

#include "frameworks/events.hpp"
#include "frameworks/gtest.hpp"
#include "frameworks/numbers.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const auto byte =
        text.front() == '%' ? parse_integer<unsigned char>(text.substr(1, 2), 16) : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text.front();
    text.remove_prefix(byte ? std::min<std::size_t>(3, text.size()) : 1);
  }
  return decoded;
}

std::string_view field(std::string_view fields, std::string_view name_and_sign) {
  while (!fields.empty()) {
    std::string_view value = take_until(fields, '&');
    if (consume(value, name_and_sign)) return value;
  }
  return {};
}

FrameworkEvent remark_in(std::string_view fields) {
  const std::string file = percent_decoded(field(fields, "file="));
  std::string text(trim(percent_decoded(field(fields, "message="))));
  if (text == "Succeeded" || text.starts_with("Succeeded\n")) return NothingNew{};
  const int line = localised_count(field(fields, "line=")).value_or(-1);
  return Remark{file.empty() ? "" : fmt::format("{}:{}", file, line), std::move(text)};
}

double seconds_in(std::string_view fields) {
  std::string_view time = field(fields, "elapsed_time=");
  return plausible_seconds(static_cast<double>(localised_count<long>(take_until(time, 'm')).value_or(0)) /
                           1000);
}

}  // namespace

FrameworkEvent GtestStream::read(std::string_view line) {
  if (!consume(line, "event=")) return NothingNew{};
  const std::string_view event = take_until(line, '&');
  // Names are not encoded, so they take the rest of the line.
  if (event == "TestStart" && consume(line, "name=")) return TestStarted{(suite_ + ".").append(line)};
  if (event == "TestCaseStart" && consume(line, "name=")) {
    suite_ = line;
    return SuiteStarted{suite_};
  }
  const bool passed = line.starts_with("passed=1");
  if (event == "TestEnd") return TestEnded{passed, seconds_in(line)};
  if (event == "TestPartResult") return remark_in(line);
  if (event == "TestCaseEnd") return SuiteEnded{passed};
  if (event == "TestProgramStart") return ProgramStarted{};
  if (event == "TestIterationEnd" && !passed) has_failed_repetition_ = true;
  // That event tells only of the last repetition.
  if (event == "TestProgramEnd") return ProgramEnded{passed && !has_failed_repetition_};
  return NothingNew{};
}

}  // namespace sanrun
