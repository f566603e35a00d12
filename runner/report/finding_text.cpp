#include "report/finding_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "findings/false_alarms.hpp"
#include "findings/frames.hpp"
#include "findings/identity.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t frames_shown = 8;

std::string source_place(const std::string& file, int line) {
  return line > 0 ? fmt::format("{}:{}", file, line) : file;
}

std::string frame_words(const Frame& frame) {
  std::string place = frame_place(frame);
  if (frame.function.empty()) return place;
  if (frame.file.empty() && frame.module.empty()) return short_function(frame.function);
  return fmt::format("{} at {}", short_function(frame.function), place);
}

std::string source_excerpt(const Finding& finding, std::string_view indent) {
  return format_source(finding.source, finding.line, fmt::format("{}    ", indent));
}

// `placed` is the finding whose source goes under its frame, until that is done.
std::string stack_lines(const Stack& stack, std::string_view indent, const Finding*& placed) {
  const bool has_user_code = std::ranges::any_of(stack.frames, &Frame::is_user_code);
  std::string lines = stack.title.empty() ? "" : fmt::format("{}{}:\n", indent, stack.title);
  std::size_t shown = 0;
  bool has_shown_entry = false;
  // The numbers are the report's, so a gap shows what was folded.
  for (std::size_t number = 0; number < stack.frames.size(); ++number) {
    if (has_user_code && !stack.frames[number].is_user_code) continue;
    // However deep the stack, the test's own frame is shown.
    const bool is_entry = has_user_code && is_entry_point(split_function_name(stack.frames[number].function));
    if (shown >= frames_shown && (has_shown_entry || !is_entry)) continue;
    has_shown_entry = has_shown_entry || is_entry;
    lines += fmt::format("{}  #{} {}\n", indent, number, frame_words(stack.frames[number]));
    if (placed != nullptr && stack.frames[number].line == placed->line &&
        stack.frames[number].file == placed->file) {
      lines += source_excerpt(*std::exchange(placed, nullptr), indent);
    }
    ++shown;
  }
  if (shown < stack.frames.size())
    lines += fmt::format("{}  ({} folded)\n", indent, count_of(stack.frames.size() - shown, "frame"));
  return lines;
}

std::string held_memory_lines(const Finding& finding, std::string_view indent) {
  constexpr std::size_t most_named = 3;
  std::vector<LeakPart> held = finding.parts;
  std::erase_if(held, [](const LeakPart& part) { return !part.is_held; });
  std::ranges::sort(held, std::greater(),
                    [](const LeakPart& part) { return std::tie(part.bytes, part.former_id); });
  std::vector<std::string> named;
  for (const LeakPart& part : std::span(held).first(std::min(held.size(), most_named)))
    named.push_back(count_of(part.bytes, "byte") + (part.function.empty() ? "" : " from " + part.function));
  if (held.size() > most_named) named.push_back(fmt::format("and {} more", held.size() - most_named));
  return held.empty() ? "" : fmt::format("{}it holds: {}\n", indent, join(named, ", "));
}

}  // namespace

std::string short_function(const std::string& function) {
  if (contains(function, "+0x")) return function;
  const std::string name = split_function_name(function).qualified;
  return name.empty() ? function : name;
}

std::string frame_place(const Frame& frame) {
  if (!frame.file.empty()) return source_place(frame.file, frame.line);
  return fmt::format("{}+{:#x}", frame.module, frame.offset);
}

std::string describe(const Finding& finding) {
  std::string line = finding.kind;
  if (finding.bytes > 0) line += " of " + count_of(finding.bytes, "byte");
  if (!finding.function.empty()) line += " in " + short_function(finding.function);
  if (!finding.file.empty()) line += " at " + source_place(finding.file, finding.line);
  if (!finding.summary.empty()) line += ": " + finding.summary;
  return line;
}

std::string with_stacks_folded(std::string_view message) {
  std::string text;
  Stack stack;
  const auto end_stack = [&] {
    const Finding* no_source = nullptr;
    if (!stack.frames.empty()) text += stack_lines(std::exchange(stack, {}), "", no_source);
  };
  while (!message.empty()) {
    const std::string_view line = take_line(message);
    std::optional<FrameLine> parsed = trim(line).starts_with('#') ? parse_frame(line) : std::nullopt;
    if (!parsed) {
      end_stack();
      text.append(line) += '\n';
      continue;
    }
    Frame& frame = stack.frames.emplace_back(std::move(parsed->frame));
    frame.is_user_code = origin_of(frame, split_function_name(frame.function)) == FrameOrigin::user;
  }
  end_stack();
  return text;
}

std::string format_source(const SourceLines& source, int marked_line, std::string_view indent) {
  std::string lines;
  int number = source.first_line;
  const std::size_t width = std::to_string(number + static_cast<int>(source.lines.size()) - 1).size();
  for (const std::string& line : source.lines) {
    lines +=
        fmt::format("{}{} {:>{}} | {}\n", indent, number == marked_line ? '>' : ' ', number, width, line);
    ++number;
  }
  return lines;
}

std::string format_stacks(const Finding& finding, std::string_view indent) {
  std::string lines;
  const Finding* placed = &finding;
  for (const Stack& stack : finding.stacks) lines += stack_lines(stack, indent, placed);
  if (placed != nullptr) lines += source_excerpt(finding, indent);
  lines += held_memory_lines(finding, indent);
  if (const std::string_view hint = hint_for(finding); !hint.empty())
    lines += fmt::format("{}hint: {}\n", indent, hint);
  return lines;
}

}  // namespace sanrun
