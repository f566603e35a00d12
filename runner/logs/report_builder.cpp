#include "logs/report_builder.hpp"

#include <utility>

#include "text/scanning.hpp"

namespace sanrun {
namespace {

constexpr std::size_t report_text_limit = std::size_t{64} * 1024;
constexpr std::size_t stacks_per_report = 32;
constexpr std::size_t frames_per_stack = 256;
// A report that was cut short has no last line. After this many lines with no frame, it is over.
constexpr int patience_with_one_stack = 20;
constexpr int patience_with_sections = 500;

bool is_test_status(std::string_view line) {
  return starts_with_any(line, {"[ RUN      ]", "[       OK ]", "[  FAILED  ]", "[  PASSED  ]",
                                "[  SKIPPED ]", "[----------]", "[==========]"});
}

bool is_stack_title(std::string_view line) {
  return line.ends_with(':') || line.ends_with(" in frame") || line.ends_with(" from") ||
         line.starts_with("Uninitialized value was ");
}

bool follows_summary(std::string_view line) {
  return starts_with_any(line, {"Shadow bytes around", "  0x", "=>0x"}) || contains(line, "==HINT: ");
}

// UBSan's notes, and the bytes and the caret under one.
bool is_ubsan_note(std::string_view line) {
  return contains(line, ": note: ") || contains(line, " vptr for ") ||
         (line.starts_with(' ') && line.find_first_not_of(" 0123456789abcdef^~") == std::string_view::npos);
}

}  // namespace

ReportBuilder::ReportBuilder(ReportHeader header, std::string_view line)
    : form_(header.form), report_(std::move(header.report)) {
  if (form_ == ReportForm::leak_block) next_title_ = "allocated from";
  if (!line.empty()) append(line);
}

bool ReportBuilder::read_listed_item(std::string_view line) {
  if (part_ == Part::objects) return read_object(line);
  if (part_ != Part::body) return false;
  // A report can begin in the middle of another thread's or process's frame.
  if (contains_any(line, {"Sanitizer: ", ": runtime error: "})) return false;
  auto frame = parse_frame(line);
  if (frame) read_frame(std::move(*frame));
  return frame.has_value();
}

// "0x502000000010 (16 bytes)"
bool ReportBuilder::read_object(std::string_view line) {
  const auto start = line.rfind("0x");
  if (start == std::string_view::npos) return false;
  line.remove_prefix(start + 2);
  const auto address = consume_number(line, 16);
  if (!address || !consume(line, " (")) return false;
  const auto bytes = consume_number(line);
  if (!bytes || !line.starts_with(" bytes)")) return false;
  report_.objects.push_back({.address = *address, .bytes = *bytes});
  return true;
}

void ReportBuilder::read_frame(FrameLine line) {
  std::vector<Stack>& stacks = report_.finding.stacks;
  if (line.starts_stack || stacks.empty()) {
    if (stacks.size() == (has_one_stack() ? 1 : stacks_per_report)) {
      part_ = Part::over;
      return;
    }
    stacks.push_back({.title = std::exchange(next_title_, {})});
  }
  if (stacks.back().frames.size() < frames_per_stack) stacks.back().frames.push_back(std::move(line.frame));
  lines_since_frame_ = 0;
  append(line.text);
}

void ReportBuilder::read_prose(std::string_view line) {
  if (form_ == ReportForm::leak_block && contains(line, "Objects leaked above:")) {
    part_ = Part::objects;
  } else if (contains(line, "Shadow byte legend") || trim(line).ends_with("ABORTING")) {
    part_ = Part::over;
  } else if (part_ == Part::shadow_map && follows_summary(line)) {
    append(line);
  } else if (part_ == Part::body) {
    read_body_line(line);
  }
}

void ReportBuilder::read_body_line(std::string_view line) {
  if (++lines_since_frame_ > (has_one_stack() ? patience_with_one_stack : patience_with_sections)) {
    part_ = Part::over;
  } else if (has_one_stack()) {
    if (form_ == ReportForm::undefined && is_ubsan_note(line)) append(line);
  } else if (!is_test_status(line) && !line.starts_with("==========")) {
    append(line);
    note_detail(trim(line));
  }
}

void ReportBuilder::note_detail(std::string_view line) {
  Finding& finding = report_.finding;
  if (is_stack_title(line)) next_title_ = line.substr(0, line.size() - (line.ends_with(':') ? 1 : 0));
  if (!finding.stacks.empty()) return;
  if (starts_with_any(line, {"READ of size ", "WRITE of size ", "Read of size ", "Write of size ",
                             "Atomic read of size ", "Atomic write of size "})) {
    const std::string device = finding.summary.starts_with("on amdgpu") ? " " + finding.summary : "";
    finding.summary = std::string(text_before(text_before(line, " at 0x"), " in workgroup")) + device;
  } else if (const auto global = text_after(line, " '"); global && line.starts_with("[1] size=")) {
    finding.summary = "global '" + std::string(text_before(*global, "' ")) + "'";
    const Frame place = parse_place(text_before(text_after(*global, "' ").value_or(""), " in /"));
    finding.file = place.file;
    finding.line = place.line;
  }
}

bool ReportBuilder::awaits(const ReportSummary& summary) const {
  const bool of_leaks = form_ == ReportForm::leak_heading || form_ == ReportForm::leak_block;
  if (of_leaks || summary.of_leaks) return of_leaks && summary.of_leaks;
  // UBSan's report is signed by whichever runtime holds it.
  return !summarised_ &&
         (summary.tool == report_.finding.tool ||
          (form_ == ReportForm::undefined && summary.detail.starts_with("undefined-behavior")));
}

void ReportBuilder::read_summary(const ReportSummary& summary) {
  summarised_ = true;
  part_ = form_ == ReportForm::error ? Part::shadow_map : Part::over;
  if (form_ == ReportForm::leak_block) return;  // it sums all blocks
  append(summary.line);
  Finding& finding = report_.finding;
  // A SUMMARY that was cut within its kind knows less than the header.
  if (form_ == ReportForm::error && contains(summary.detail, " ")) finding.kind = error_kind(summary.detail);
  if (form_ == ReportForm::leak_heading) {
    const Finding total = header_from_summary(summary).report.finding;
    finding.bytes = total.bytes;
    finding.objects = total.objects;
  }
}

Report ReportBuilder::finish() {
  std::string& text = report_.finding.text;
  while (text.ends_with("\n\n")) text.pop_back();
  if (bytes_cut_ > 0) text += cut_mark(bytes_cut_);
  identify(report_.finding);
  return std::move(report_);
}

bool ReportBuilder::has_one_stack() const {
  return form_ != ReportForm::error && form_ != ReportForm::threads;
}

void ReportBuilder::append(std::string_view line) {
  std::string& text = report_.finding.text;
  if (bytes_cut_ > 0 || text.size() + line.size() > report_text_limit) {
    bytes_cut_ += line.size() + 1;
    return;
  }
  text.append(line).push_back('\n');
}

}  // namespace sanrun
