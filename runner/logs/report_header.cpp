#include "logs/report_header.hpp"

#include <array>

#include "findings/frames.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

struct HeaderWording {
  std::string_view start;
  std::string_view kind;
};

// Headers that do not begin with the kind that their SUMMARY gives.
constexpr auto header_wordings = std::to_array<HeaderWording>({
    {"attempting double-free", "double-free"},
    {"attempting free on address", "bad-free"},
    {"attempting to call malloc_usable_size", "bad-malloc_usable_size"},
    {"attempting to call __sanitizer_get_allocated_size", "bad-__sanitizer_get_allocated_size"},
    {"bad parameters to __sanitizer_annotate_contiguous", "bad-__sanitizer_annotate_contiguous_container"},
    {"requested allocation size", "allocation-size-too-big"},
    {"calloc parameters overflow", "calloc-overflow"},
    {"reallocarray parameters overflow", "reallocarray-overflow"},
    {"pvalloc parameters overflow", "pvalloc-overflow"},
    {"invalid allocation alignment", "invalid-allocation-alignment"},
    {"invalid alignment requested in aligned_alloc", "invalid-aligned-alloc-alignment"},
    {"invalid alignment requested in posix_memalign", "invalid-posix-memalign-alignment"},
    {"specified RSS limit exceeded", "rss-limit-exceeded"},
    {"allocator is out of memory", "out-of-memory"},
    {"out of memory", "out-of-memory"},
});

// Removes "AddressSanitizer: " or its like from the front of `text`.
std::optional<Tool> consume_tool(std::string_view& text) {
  std::string_view name = text.substr(0, text.find_first_of(": "));
  const std::size_t length = name.size();
  if (!consume_back(name, "Sanitizer")) return std::nullopt;
  text.remove_prefix(length);
  consume(text, ":");
  text = trim(text);
  if (name == "Leak") return Tool::lsan;
  if (name == "UndefinedBehavior") return Tool::ubsan;
  if (name == "Thread") return Tool::tsan;
  return name == "Memory" ? Tool::msan : Tool::asan;
}

// The number in a trailing "==123==". 0 at the start of a line; nothing in a quotation of a report's words.
std::optional<int> pid_before(std::string_view lead) {
  lead = trim(lead);
  if (lead.empty()) return 0;
  if (!consume_back(lead, "==")) return std::nullopt;
  return parse_integer<int>(lead.substr(lead.find_last_not_of(decimal_digits) + 1)).value_or(0);
}

ReportHeader make_header(ReportForm form, Tool tool, std::string_view kind, std::string_view summary = {}) {
  return {.form = form,
          .report = {.finding = {.tool = tool, .kind = std::string(kind), .summary = std::string(summary)}}};
}

// What a header says beyond its kind, less the addresses that change with every run.
std::string_view header_detail(std::string_view detail) {
  if (!consume(detail, error_kind(detail))) return text_before(text_before(detail, " on 0x"), ": 0x");
  consume(detail, ":");
  for (const std::string_view mark : {" (pc ", " at pc ", " on address", " on 0x", " (0x", " ["})
    detail = text_before(detail, mark);
  return trim(detail);
}

// TSan and MSan call their reports warnings. The warnings of the other tools are not reports.
bool warning_is_report(std::string_view warning) {
  return (consume(warning, "ThreadSanitizer: ") || consume(warning, "MemorySanitizer: ")) &&
         !starts_with_any(warning, {"memory layout", "unexpected memory mapping"});
}

std::optional<ReportHeader> parse_error_header(std::string_view line, std::string_view level) {
  if (!contains(line, level)) return std::nullopt;
  const auto start = line.rfind(level);  // unfinished output before it may hold the word too
  std::string_view detail = line.substr(start + level.size());
  const bool is_warning = level == "WARNING: ";
  if (is_warning && !warning_is_report(detail)) return std::nullopt;
  const auto tool = consume_tool(detail);
  if (!tool) return std::nullopt;
  auto pid = pid_before(line.substr(0, start));
  if (auto number = text_after(detail, " (pid=")) pid = static_cast<int>(consume_number(*number).value_or(0));
  if (!pid) return std::nullopt;

  ReportHeader header = make_header(ReportForm::error, *tool, error_kind(detail), header_detail(detail));
  if (is_warning && tool == Tool::tsan && !detail.empty())
    header = make_header(ReportForm::threads, *tool, text_before(detail, " (pid="));
  if (detail.starts_with("detected memory leaks"))
    header = make_header(ReportForm::leak_heading, Tool::lsan, leak_kind);
  header.report.pid = *pid;
  return header;
}

// "64 byte(s) in 2 object(s)", or a SUMMARY's "64 byte(s) leaked in 2 allocation(s)".
bool read_leak_size(std::string_view text, Finding& finding) {
  const auto bytes = consume_number(text);
  if (!bytes || !consume(text, " byte(s)")) return false;
  finding.bytes = *bytes;
  if (auto count = text_after(text, " in ")) finding.objects = consume_number(*count).value_or(0);
  return true;
}

std::optional<ReportHeader> parse_leak_block(std::string_view line) {
  const auto indirect = text_after(line, "Indirect leak of ");
  const auto size = indirect ? indirect : text_after(line, "Direct leak of ");
  if (!size) return std::nullopt;
  ReportHeader header = make_header(ReportForm::leak_block, Tool::lsan, leak_kind);
  header.report.indirect = indirect.has_value();
  if (!read_leak_size(*size, header.report.finding)) return std::nullopt;
  return header;
}

void place_finding(const Frame& place, Finding& finding) {
  finding.file = place.file;
  finding.line = place.line;
}

std::optional<ReportHeader> parse_runtime_error(std::string_view line) {
  constexpr std::string_view mark = ": runtime error: ";
  const auto message = text_after(line, mark);
  if (!message) return std::nullopt;
  // Other languages print these words too, but not after a place.
  const std::string_view lead = text_before(line, mark);
  const Frame place = parse_place(lead);
  if (place.line == 0 && place.module.empty() && !contains(lead, "<unknown>")) return std::nullopt;
  ReportHeader header =
      make_header(ReportForm::undefined, Tool::ubsan, ubsan_check_for(*message), trim(*message));
  place_finding(place, header.report.finding);
  return header;
}

// "ubsan: add-overflow by 0x55d0"; older runtimes print no address.
std::optional<ReportHeader> parse_minimal_error(std::string_view line) {
  const auto rest = text_after(line, "ubsan: ");
  if (!rest) return std::nullopt;
  const std::string_view message = trim(text_before(*rest, " by 0x"));
  if (message.empty() || contains(message, " ")) return std::nullopt;
  if (!contains(*rest, " by 0x") && !(line.starts_with("ubsan: ") && contains(message, "-")))
    return std::nullopt;
  return make_header(ReportForm::undefined, Tool::ubsan, ubsan_check_for(message), message);
}

// TSan's kinds hold spaces, so the kind ends where the place begins.
std::string_view thread_error_kind(std::string_view detail) {
  std::string_view kind = text_before(text_before(detail, " (/"), " /");
  const std::size_t place = std::min(kind.find('.'), kind.find("+0x"));
  return place == std::string_view::npos ? kind : kind.substr(0, kind.rfind(' ', place));
}

}  // namespace

std::string_view error_kind(std::string_view detail) {
  for (const auto& [start, kind] : header_wordings) {
    if (detail.starts_with(start)) return kind;
  }
  const std::string_view word = detail.substr(0, detail.find_first_of(": "));
  return word.empty() ? "unknown-error" : word;
}

std::optional<ReportHeader> parse_header(std::string_view line) {
  if (auto header = parse_error_header(line, "ERROR: ")) return header;
  if (auto header = parse_error_header(line, "WARNING: ")) return header;
  if (auto header = parse_leak_block(line)) return header;
  if (auto header = parse_runtime_error(line)) return header;
  return parse_minimal_error(line);
}

std::optional<ReportSummary> parse_summary(std::string_view line) {
  const auto start = line.find("SUMMARY: ");
  if (start == std::string_view::npos || line.substr(0, start).ends_with('"')) return std::nullopt;
  std::string_view detail = line.substr(start);
  consume(detail, "SUMMARY: ");
  const auto tool = consume_tool(detail);
  if (!tool || detail.empty()) return std::nullopt;
  const bool of_leaks = contains(decimal_digits, detail.substr(0, 1));
  return ReportSummary{.tool = *tool, .of_leaks = of_leaks, .line = line.substr(start), .detail = detail};
}

ReportHeader header_from_summary(const ReportSummary& summary) {
  if (summary.of_leaks) {
    ReportHeader header = make_header(ReportForm::leak_heading, Tool::lsan, leak_kind);
    read_leak_size(summary.detail, header.report.finding);
    return header;
  }
  const bool of_threads = summary.tool == Tool::tsan;
  const std::string_view kind = of_threads ? thread_error_kind(summary.detail) : error_kind(summary.detail);
  ReportHeader header = make_header(of_threads ? ReportForm::threads : ReportForm::error, summary.tool, kind);
  std::string_view where = summary.detail;
  consume(where, kind);
  consume_back(where, " in");
  Frame frame = parse_place(text_before(where, " in "));
  frame.function = text_after(where, " in ").value_or("");
  if (frame.function.empty()) {
    place_finding(frame, header.report.finding);
  } else {
    header.report.finding.stacks.push_back({.frames = {frame}});
  }
  return header;
}

}  // namespace sanrun
