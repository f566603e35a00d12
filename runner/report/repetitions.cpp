#include "report/repetitions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/wording.hpp"

namespace sanrun {

FailureRate failure_rate(const Results& results, const TestResult& test) {
  FailureRate rate;
  for (const Attempt& attempt : test.attempts()) {
    const ProcessStarted* const process = results.process(attempt.process);
    if (process == nullptr || process->purpose != Purpose::batch) continue;
    rate.repetitions += attempt.repetitions.count;
    if (is_red(attempt.status)) rate.red += std::max<std::uint64_t>(attempt.repetitions.red.size(), 1);
  }
  return rate;
}

std::vector<std::string> describe_failure_rates(const Results& results) {
  std::vector<std::string> lines;
  for (TestIndex index = 0; index < results.tests.size(); ++index) {
    const TestResult& test = results.tests[index];
    const auto& flags = results.run_of(test).settings.flags;
    if (!is_red(test.status()) || !(flags.contains("repeat") || flags.contains("until_fail"))) continue;
    const auto [red, all] = failure_rate(results, test);
    if (red == 0 || red > all) continue;
    lines.push_back(fmt::format("{} of {} ({:.3g}%)  {}", red, all,
                                100 * static_cast<double>(red) / static_cast<double>(all),
                                test_label(results, index)));
  }
  return lines;
}

void for_each_repetition(const Attempt& attempt, std::uint64_t& visited,
                         const std::function<void(const Attempt&, std::uint64_t)>& visit) {
  constexpr std::uint64_t most_listed = 10'000;
  const auto& [count, red] = attempt.repetitions;
  if (count <= 1) return visit(attempt, 0);
  const double seconds = attempt.seconds / static_cast<double>(count);
  const Attempt green{.process = attempt.process,
                      .status = is_red(attempt.status) ? Status::passed : attempt.status,
                      .seconds = seconds};
  Attempt failed = attempt;
  failed.seconds = seconds;
  std::vector<std::uint64_t> numbers = is_red(attempt.status) ? red : std::vector<std::uint64_t>();
  // Nothing told which it was.
  if (is_red(attempt.status) && red.empty()) numbers.push_back(count);
  std::uint64_t next = 1;
  const auto visit_green_before = [&](std::uint64_t end) {
    for (; next < end && visited < most_listed; ++next, ++visited) visit(green, next);
    next = end + 1;
  };
  for (const std::uint64_t number : numbers) {
    visit_green_before(number);
    // Only the last can have ended the process.
    failed.status = number == count ? attempt.status : Status::failed;
    const bool tells_why = number == (attempt.status == Status::failed ? numbers.front() : numbers.back());
    failed.message = tells_why ? attempt.message : "";
    visit(failed, number);
  }
  visit_green_before(count + 1);
}

}  // namespace sanrun
