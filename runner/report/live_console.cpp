#include "report/live_console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/wording.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {

std::string LiveConsole::after(const Event& event, const Results& so_far) {
  if (std::holds_alternative<RunStarted>(event) || std::holds_alternative<BinarySelected>(event)) return "";
  ConsoleText text(colour_);
  greet(so_far, text);
  if (const auto* reached = std::get_if<VerdictReached>(&event))
    announce(reached->test, reached->verdict.status, so_far, text);
  // Its verdict can wait for a recheck that hangs as long again.
  if (const auto* seen = std::get_if<AttemptSeen>(&event);
      seen != nullptr && seen->attempt.status == Status::timeout)
    announce(seen->test, Status::timeout, so_far, text);
  return text.str().empty() ? "" : erase_bar() + text.str();
}

std::string LiveConsole::tick(const Progress& progress, const Results& so_far, std::size_t columns) {
  constexpr double seconds_between_lines = 30;
  ConsoleText text(colour_);
  if (progress.total > 0) greet(so_far, text);
  text.block(progress.output, "");
  for (const Progress::Running& slow : progress.slow) {
    text.labelled(fmt::format("{:>9}", "slow"), Style::yellow,
                  fmt::format("{}, for {} now", slow.what, format_duration(slow.seconds)));
  }
  if (progress.done > 0 && !first_done_) first_done_ = progress;
  if (interactive_) {
    std::string output = text.str().empty() ? "" : erase_bar() + text.str();
    bar_is_shown_ = true;
    return output + "\r" + bar(progress, columns) + "\x1b[K";
  }
  if (progress.seconds >= next_line_at_) {
    next_line_at_ = progress.seconds + seconds_between_lines;
    text.line(fmt::format("[{}] {}", format_duration(progress.seconds), describe_progress(progress)));
  }
  return text.str();
}

std::string LiveConsole::erase_bar() { return std::exchange(bar_is_shown_, false) ? "\r\x1b[K" : ""; }

void LiveConsole::greet(const Results& so_far, ConsoleText& text) {
  if (std::exchange(greeted_, true) || !so_far.run.skip_reason.empty()) return;
  const std::size_t binaries = so_far.binaries.size();
  text.labelled(
      "sanrun", Style::bold,
      fmt::format("{} in {}, {}", describe_shard(so_far),
                  binaries == 1 ? so_far.binaries.front().name : fmt::format("{} binaries", binaries),
                  count_of(so_far.run.jobs, "job")));
  if (!so_far.run.choices.empty()) text.line("  " + join(so_far.run.choices, ", "));
}

void LiveConsole::announce(TestIndex test, Status status, const Results& so_far, ConsoleText& text) {
  if (!is_red(status)) {
    if (announced_.erase(test) == 0) return;
    text.labelled(fmt::format("{:>9}", name_of(status)), Style::yellow,
                  test_label(so_far, test) + ", on a later try");
    return;
  }
  if (std::exchange(announced_[test], status) == status) return;
  text.labelled(fmt::format("{:>9}", name_of(status)), Style::red,
                fmt::format("{}: {}", test_label(so_far, test), headline(so_far, so_far.tests[test])));
}

std::string LiveConsole::describe_progress(const Progress& progress) const {
  std::string text =
      progress.total == 0 ? "listing tests" : fmt::format("{}/{} tests", progress.done, progress.total);
  if (progress.red > 0) text += fmt::format(", {} red", progress.red);
  if (progress.rechecking) text += ", rechecking";
  if (first_done_ && progress.done > first_done_->done && progress.done < progress.total &&
      progress.seconds >= first_done_->seconds + 1) {
    const double seconds_each =
        (progress.seconds - first_done_->seconds) / static_cast<double>(progress.done - first_done_->done);
    text += fmt::format(", about {} left",
                        format_duration(seconds_each * static_cast<double>(progress.total - progress.done)));
  }
  const auto slowest = std::ranges::max_element(progress.running, {}, &Progress::Running::seconds);
  if (slowest != progress.running.end() && slowest->seconds >= 1) {
    text += fmt::format("; for {}: {}", format_duration(slowest->seconds), slowest->what);
  }
  return text;
}

std::string LiveConsole::bar(const Progress& progress, std::size_t columns) const {
  constexpr std::size_t cells = 20;
  const std::size_t filled =
      progress.total == 0 ? 0 : cells * std::min(progress.done, progress.total) / progress.total;
  const std::string line =
      fmt::format("[{:<{}}] {} {}", std::string(filled, '='), cells, format_duration(progress.seconds),
                  printable_line(describe_progress(progress)));
  // A line that wraps cannot be drawn again. No character is wider than its bytes.
  return visible_text(line.substr(0, std::max<std::size_t>(columns, 1) - 1));
}

}  // namespace sanrun
