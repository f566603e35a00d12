#include "logs/report_parser.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "logs/report_builder.hpp"
#include "logs/report_header.hpp"
#include "logs/usage_tables.hpp"
#include "text/log_lines.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::uint64_t lsan_stack_limit = 5000;
// Each crashing thread prints the line once, and then a report follows.
constexpr int endless_signal_lines = 10;

}  // namespace

class ReportParser::State {
 public:
  void feed(std::string_view bytes) {
    while (const auto line = lines_.next(bytes)) read(*line);
  }

  ParsedLog finish() {
    read(lines_.rest());
    for (auto& [label, source] : sources_) close(source);
    log_.suppression_hits = tables_.hits();
    if (deadly_signals_ >= endless_signal_lines && log_.reports.empty() && !log_.startup_failure)
      log_.startup_failure = endless_signal_failure();
    return std::move(log_);
  }

 private:
  // What one process is in the middle of. `ctest -j` and `srun --label` interleave several in one log.
  struct Source {
    std::optional<ReportBuilder> report;
    int leak_check = 0;  // 0 outside a leak report
    int leak_pid = 0;
    std::uint64_t leak_blocks = 0;
  };

  void read(std::string_view raw) {
    const auto [label, line] = without_log_prefixes(raw);
    Source& source = sources_[label];
    read(line, source);
    if (label != 0 && !source.report && source.leak_check == 0) sources_.erase(label);
  }

  void read(std::string_view line, Source& source) {
    if (source.report && source.report->read_listed_item(line)) return;
    if (read_table(line, source) || read_notice(line, source)) return;
    if (auto header = parse_header(line)) {
      open(std::move(*header), line, source);
    } else if (const auto summary = parse_summary(line)) {
      summarise(*summary, source);
    } else if (source.report) {
      source.report->read_prose(line);
    }
  }

  bool read_table(std::string_view line, const Source& source) {
    if (!tables_.read(line)) return false;
    if (const auto suppressed = tables_.suppressed_leaks()) {
      log_.leak_check_ran = true;
      if (*suppressed + source.leak_blocks >= lsan_stack_limit) log_.leak_limit_reached = true;
    }
    return true;
  }

  bool read_notice(std::string_view line, Source& source) {
    if (contains(line, "==Processing thread ")) {
      log_.leak_check_ran = true;
    } else if (contains(line, "Too many leaks! Only the first")) {
      log_.leak_limit_reached = true;
    } else if (contains(line, "Sanitizer:DEADLYSIGNAL")) {
      deadly_signals_ = std::min(deadly_signals_ + 1, endless_signal_lines);
    } else if (auto unchecked = leak_check_failure_in(line)) {
      log_.leak_check_failure = std::move(unchecked);
    } else if (auto failure = startup_failure_in(line)) {
      close(source);  // a stack may follow, which is not the open report's
      if (!log_.startup_failure) log_.startup_failure = std::move(failure);
    } else {
      return false;
    }
    return true;
  }

  void open(ReportHeader header, std::string_view line, Source& source) {
    // The heading of a leak report stands for its leaks only until a block follows.
    if (header.form == ReportForm::leak_block && source.report &&
        source.report->form() == ReportForm::leak_heading) {
      source.report.reset();
    }
    close(source);
    if (header.form == ReportForm::leak_heading || header.form == ReportForm::leak_block)
      join_leak_check(header, source);
    source.report.emplace(std::move(header), line);
  }

  void join_leak_check(ReportHeader& header, Source& source) {
    log_.leak_check_ran = true;
    if (header.form == ReportForm::leak_heading || source.leak_check == 0)
      source = {.leak_check = ++leak_checks_, .leak_pid = header.report.pid};
    if (header.form == ReportForm::leak_block) ++source.leak_blocks;
    header.report.pid = source.leak_pid;
    header.report.leak_check = source.leak_check;
  }

  void summarise(const ReportSummary& summary, Source& source) {
    if (!source.report || !source.report->awaits(summary)) {
      ReportHeader header = header_from_summary(summary);
      if (header.report.finding.tool == Tool::ubsan) {
        log_.stray_summaries.push_back(ReportBuilder(std::move(header), summary.line).finish());
        return;
      }
      // Another thread's report came between the last leak block and its SUMMARY.
      if (summary.of_leaks && source.leak_blocks > 0) return;
      open(std::move(header), {}, source);
    }
    if (source.report) source.report->read_summary(summary);
    if (summary.of_leaks) {
      close(source);
      source = {};
    }
  }

  void close(Source& source) {
    if (source.report) log_.reports.push_back(source.report->finish());
    source.report.reset();
  }

  LineSplitter lines_;
  std::map<int, Source> sources_;
  UsageTables tables_;
  ParsedLog log_;
  int leak_checks_ = 0;
  int deadly_signals_ = 0;
};

ReportParser::ReportParser() : state_(std::make_unique<State>()) {}
ReportParser::~ReportParser() = default;

void ReportParser::feed(std::string_view bytes) { state_->feed(bytes); }

ParsedLog ReportParser::finish() { return std::exchange(state_, std::make_unique<State>())->finish(); }

ParsedLog parse_reports(std::string_view text) {
  ReportParser parser;
  parser.feed(text);
  return parser.finish();
}

}  // namespace sanrun
