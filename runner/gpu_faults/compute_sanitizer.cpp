#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "findings/identity.hpp"
#include "gpu_faults/gpu_reports.hpp"
#include "gpu_faults/readers.hpp"
#include "text/regex.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

constexpr std::string_view compute_line_mark = "=========";
constexpr std::size_t compute_text_limit = std::size_t{64} * 1024;
constexpr std::string_view api_error_kind = "api-error";
constexpr std::string_view unknown_compute_kind = "unknown-error";

struct ComputeWording {
  std::string_view words;
  std::string_view kind;
};

constexpr auto compute_wordings = std::to_array<ComputeWording>({
    {"Program hit ", api_error_kind},
    {"Invalid __", "invalid-access"},
    {"Uninitialized __", "uninitialized-read"},
    {"Host API memory access error", "uninitialized-read"},
    {"Race reported between", shared_memory_race_kind},
    {" hazard detected", shared_memory_race_kind},
    {"Barrier error", "barrier-error"},
    {"Leaked ", device_leak_kind},
    {"Unused memory", "unused-memory"},
    {"Malloc/Free ", "bad-free"},
    {"Use-after-free", "use-after-free"},
    {"Use-before-alloc", "use-before-alloc"},
    {"Stack overflow", "stack-overflow"},
    {"Illegal instruction", "illegal-instruction"},
});

// What follows the mark, with its indentation. Program output with no newline may precede it.
std::optional<std::string_view> after_compute_mark(std::string_view line) {
  auto rest = text_after(line, compute_line_mark);
  if (!rest || (!rest->empty() && !consume(*rest, " "))) return std::nullopt;
  // Test frameworks and scripts print "========= A title =========".
  if (trim(*rest).ends_with("==")) return std::nullopt;
  return rest;
}

std::optional<ToolFailure> compute_failure_in(std::string_view heading) {
  if (contains(heading, " not printed. Use --print-limit"))
    return ToolFailure{"compute-sanitizer left out some of its reports", "pass it --print-limit 0"};
  if (!contains_any(heading, {"Device not supported", "Internal Sanitizer Error", "Failed to initialize",
                              "Target application doesn't exist", "Unable to find injection library",
                              "No attachable process found", "Error launching target app"})) {
    return std::nullopt;
  }
  return ToolFailure{fmt::format("compute-sanitizer could not check the program: {}", heading),
                     "check the program's path, and that compute-sanitizer supports this GPU and driver"};
}

// How the program ended is for its runner to judge.
bool is_compute_notice(std::string_view heading) {
  return starts_with_any(heading, {"COMPUTE-SANITIZER", "CUDA-MEMCHECK", "LEAK SUMMARY", "Target application",
                                   "Error: Target application", "Error: process didn't terminate",
                                   "Variable environment", "No CUDA-MEMCHECK results"});
}

Frame frame_from(std::string_view function, std::string_view file = {}, int line = 0) {
  return {.function = std::string(trim(function)), .file = std::string(file), .line = line};
}

// "f(int *) in a.cu:5", or in older versions "a.cu:5:f(int *)".
Frame source_frame(std::string_view text) {
  const std::string_view place = text_after(text, " in ").value_or("");
  if (const std::size_t colon = place.rfind(':'); colon != std::string_view::npos) {
    if (const auto line = parse_integer<int>(place.substr(colon + 1)))
      return frame_from(text_before(text, " in "), place.substr(0, colon), *line);
  }
  std::string_view function = text;
  const std::string_view file = take_until(function, ':');
  const auto line = parse_integer<int>(take_until(function, ':'));
  return line && !function.empty() ? frame_from(function, file, *line) : frame_from(text);
}

// "f(int *)+0x70 in a.cu:5", or in older versions "0x70 in a.cu:5:f(int *)".
Frame device_frame(std::string_view text) {
  text = trim(text_before(text, " [0x"));
  // A function that is compiled once for each kernel: "[clone kernel(int *)] f(int *)+0x70".
  if (text.starts_with("[clone "))
    text = text_after(text, ")] ").value_or(text_after(text, "] ").value_or(text));
  if (text.ends_with(" hazards]")) text = text.substr(0, text.rfind(" ["));
  if (text.starts_with("0x")) return source_frame(text_after(text, " in ").value_or(""));
  const auto plus = text.find("+0x");
  if (plus == std::string_view::npos) return source_frame(text);
  std::string_view rest = text.substr(plus + 3);
  consume_number(rest, 16);
  return source_frame(fmt::format("{}{}", text.substr(0, plus), rest));
}

// "main in a.cu:20 [0x8a3b] in program"; older versions put the module on the next line.
Frame host_frame(std::string_view text) {
  Frame frame = source_frame(trim(text_before(text, "[0x")));
  std::string_view rest = text_after(text, "[0x").value_or("");
  frame.offset = consume_number(rest, 16).value_or(0);
  frame.module = text_after(rest, " in ").value_or("");
  return frame;
}

void add_compute_frame(Frame frame, Finding& report) {
  if (report.stacks.empty()) report.stacks.emplace_back();
  report.stacks.back().frames.push_back(std::move(frame));
}

// "Write access at PLACE", or in a hazard's report "Write Thread (0,0,0) at PLACE".
bool read_racing_access(std::string_view text, Finding& report) {
  static const Regex access(R"(\b(Read|Write) (?:access|Thread \([\d,]+\)) at (.+))");
  const auto parts = access.search(text);
  if (parts)
    report.stacks.push_back({.title = std::string((*parts)[1]), .frames = {device_frame((*parts)[2])}});
  return parts.has_value();
}

void read_compute_detail(std::string_view text, Finding& report) {
  if (consume(text, "Host Frame:")) {
    add_compute_frame(host_frame(text), report);
  } else if (consume(text, "at ") || consume(text, "Device Frame:")) {
    add_compute_frame(device_frame(text), report);
  } else if (text.starts_with("Saved host backtrace")) {
    report.stacks.push_back({.title = contains(text, "kernel launch") ? "launched from" : "called from"});
  } else if (consume(text, "in ")) {
    if (!report.stacks.empty() && !report.stacks.back().frames.empty())
      report.stacks.back().frames.back().module = text;
  } else if (starts_with_any(text, {"Address 0x", "Access to 0x", "Access at 0x"})) {
    if (const auto fault = text_after(text, " is ")) report.summary += fmt::format(", {}", *fault);
  } else {
    read_racing_access(text, report);
  }
}

Finding compute_report(std::string_view heading) {
  const auto* const wording = std::ranges::find_if(
      compute_wordings, [heading](const ComputeWording& known) { return contains(heading, known.words); });
  Finding report{
      .tool = Tool::gpu,
      .kind = std::string(wording == compute_wordings.end() ? unknown_compute_kind : wording->kind),
      .summary = std::string(text_before(text_before(heading, " at "), " 0x"))};
  if (read_racing_access(heading, report)) report.summary.clear();
  if (consume(heading, "Leaked ")) {
    std::string digits(text_before(heading, " "));
    std::erase(digits, ',');
    report.bytes = parse_integer<std::uint64_t>(digits).value_or(0);
    report.objects = 1;
    report.summary.clear();
  }
  return report;
}

void append_compute_line(std::string_view text, Finding& report) {
  if (report.text.size() < compute_text_limit) report.text += fmt::format("{} {}\n", compute_line_mark, text);
}

}  // namespace

void ComputeSanitizerReader::read(const LabelledLine& line) {
  const auto text = after_compute_mark(line.text);
  if (!text) return;
  Process& process = processes_[line.label];
  if (trim(*text).empty()) {
    close(process);
  } else if (!text->starts_with(' ')) {
    close(process);
    read_heading(trim(*text), process);
  } else if (process.report && process.report->text.size() < compute_text_limit) {
    read_compute_detail(trim(*text), *process.report);
  }
  if (process.report) append_compute_line(*text, *process.report);
}

void ComputeSanitizerReader::read_heading(std::string_view heading, Process& process) {
  if (auto failure = compute_failure_in(heading)) {
    if (!failure_) failure_ = std::move(failure);
  } else if (heading.starts_with("COMPUTE-SANITIZER")) {
    process = {};
  } else if (starts_with_any(heading, {"ERROR SUMMARY: ", "RACECHECK SUMMARY: "})) {
    // Of some logs only the end is left.
    const bool is_news = !process.has_reported && !failure_ && !contains(heading, "SUMMARY: 0 ");
    if (!is_news) return;
    Finding& total = findings_.emplace_back(compute_report(heading));
    append_compute_line(heading, total);
    identify(total);
  } else if (!is_compute_notice(heading)) {
    process.report = compute_report(heading);
  }
}

void ComputeSanitizerReader::close(Process& process) {
  if (!process.report) return;
  Finding report = *std::exchange(process.report, {});
  std::erase_if(report.stacks, [](const Stack& stack) { return stack.frames.empty(); });
  // Any program can print a row of "=" before a title.
  if (report.kind == unknown_compute_kind && std::ranges::count(report.text, '\n') == 1) return;
  process.has_reported = true;
  if (report.kind == api_error_kind) {
    static const Regex sticky_error(R"(\(error (?:700|71[04-9]|999)\))");
    if (failure_ ||
        (sticky_error.found_in(report.summary) && std::exchange(process.kernel_was_stopped, true)))
      return;
  } else if (contains(report.text, " by thread (")) {
    process.kernel_was_stopped = true;
  }
  identify(report);
  findings_.push_back(std::move(report));
}

std::vector<Finding> ComputeSanitizerReader::finish() {
  for (auto& [label, process] : processes_) close(process);
  processes_.clear();
  return std::exchange(findings_, {});
}

std::optional<ToolFailure> compute_sanitizer_failure(std::string_view log) {
  while (!log.empty()) {
    const auto text = after_compute_mark(take_line(log));
    if (auto failure = text ? compute_failure_in(trim(*text)) : std::nullopt) return failure;
  }
  return std::nullopt;
}

}  // namespace sanrun
