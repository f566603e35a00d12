#include "report/finding_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sanitizer/false_alarms.hpp"
#include "sanitizer/function_name.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t frames_shown = 8;

// Parameters and template arguments can fill a screen; the full name is in the report's text.
std::string short_function(const std::string& function) {
  if (contains(function, "+0x")) return function;
  const std::string name = split_function_name(function).qualified;
  return name.empty() ? function : name;
}

std::string source_place(const std::string& file, int line) {
  return line > 0 ? fmt::format("{}:{}", file, line) : file;
}

std::string frame_words(const Frame& frame) {
  std::string place = frame.file.empty() ? fmt::format("{}+{:#x}", frame.module, frame.offset)
                                         : source_place(frame.file, frame.line);
  if (frame.function.empty()) return place;
  if (frame.file.empty() && frame.module.empty()) return short_function(frame.function);
  return fmt::format("{} at {}", short_function(frame.function), place);
}

std::string stack_lines(const Stack& stack, std::string_view indent) {
  const bool has_user_code = std::ranges::any_of(stack.frames, &Frame::is_user_code);
  std::string lines = stack.title.empty() ? "" : fmt::format("{}{}:\n", indent, stack.title);
  std::size_t shown = 0;
  // The numbers are the report's, so a gap shows what was folded.
  for (std::size_t number = 0; number < stack.frames.size() && shown < frames_shown; ++number) {
    if (has_user_code && !stack.frames[number].is_user_code) continue;
    lines += fmt::format("{}  #{} {}\n", indent, number, frame_words(stack.frames[number]));
    ++shown;
  }
  if (shown < stack.frames.size())
    lines += fmt::format("{}  ({} folded)\n", indent, count_of(stack.frames.size() - shown, "frame"));
  return lines;
}

}  // namespace

std::string describe(const Finding& finding) {
  std::string line = finding.kind;
  if (finding.bytes > 0) line += " of " + count_of(finding.bytes, "byte");
  if (!finding.function.empty()) line += " in " + short_function(finding.function);
  if (!finding.file.empty()) line += " at " + source_place(finding.file, finding.line);
  if (!finding.summary.empty()) line += ": " + finding.summary;
  return line;
}

std::string format_stacks(const Finding& finding, std::string_view indent) {
  std::string lines;
  for (const Stack& stack : finding.stacks) lines += stack_lines(stack, indent);
  if (const std::string_view hint = hint_for(finding); !hint.empty())
    lines += fmt::format("{}hint: {}\n", indent, hint);
  return lines;
}

}  // namespace sanrun
