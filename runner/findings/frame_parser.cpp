#include "findings/frames.hpp"
#include "text/scanning.hpp"

namespace sanrun {
namespace {

constexpr std::uint64_t page_bytes = 4096;

std::string known_part(std::string_view text) {
  return is_any(text, {"<null>", "??", "<unavailable>", "<unknown>"}) ? std::string() : std::string(text);
}

// A path may hold parentheses of its own.
std::size_t opening_parenthesis(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

void consume_module(std::string_view& text, Frame& frame) {
  if (!text.ends_with(')')) return;
  const std::size_t open = opening_parenthesis(text);
  if (open == std::string_view::npos) return;
  const std::string_view inside = text.substr(open + 1, text.size() - open - 2);
  if (const auto plus = inside.rfind("+0x"); plus != std::string_view::npos) {
    frame.module = known_part(inside.substr(0, plus));
    frame.offset = parse_integer<std::uint64_t>(inside.substr(plus + 3), 16).value_or(0);
  } else if (inside == unknown_module || inside.starts_with("0x")) {
    frame.module = unknown_module;
  } else {
    return;
  }
  text = trim(text.substr(0, open));
}

std::optional<int> take_last_number(std::string_view& text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto number = parse_integer<int>(text.substr(colon + 1));
  if (number) text = text.substr(0, colon);
  return number;
}

bool consume_line_and_column(std::string_view& text, Frame& frame) {
  const auto last = take_last_number(text);
  if (!last) return false;
  const auto first = take_last_number(text);
  frame.line = first.value_or(*last);
  frame.column = first ? *last : 0;
  return true;
}

// Both a function and a path may hold spaces, but no word of a function begins as a path does.
std::size_t start_of_file(std::string_view text, bool has_line) {
  if (starts_with_any(text, {"/", "./", "../"})) return 0;
  const std::size_t path = std::min({text.find(" /"), text.find(" ./"), text.find(" ../")});
  if (path != std::string_view::npos) return path + 1;
  const std::size_t word = text.rfind(' ') + 1;
  const std::string_view last = text.substr(word);
  const bool names_file = word > 0 && contains(last, ".") && !contains_any(last, {")", "]", ">"});
  return has_line || names_file || last == "<null>" ? word : text.size();
}

std::optional<FrameLine> parse_numbered_frame(std::string_view text) {
  const auto number = consume_number(text);
  if (!number || !consume(text, " ")) return std::nullopt;
  text = trim(text);
  const auto address = consume(text, "0x") ? consume_number(text, 16) : std::nullopt;
  text = trim(text);
  consume(text, "in ");
  FrameLine line{.starts_stack = *number == 0, .frame = parse_place(text_before(text, " (inlined by) "))};
  // Only TSan prints no address, and it always names the module.
  if (!address && line.frame.module.empty()) return std::nullopt;
  if (line.frame.module == unknown_module) line.frame.offset = address.value_or(0) % page_bytes;
  return line;
}

}  // namespace

Frame parse_place(std::string_view text) {
  Frame frame;
  text = trim(text_before(text, " (BuildId: "));
  consume_module(text, frame);
  const bool has_line = consume_line_and_column(text, frame);
  const std::size_t file = start_of_file(text, has_line);
  std::string_view function = trim(text.substr(0, file));
  consume_back(function, " at");
  frame.function = known_part(function);
  frame.file = known_part(text.substr(file));
  return frame;
}

std::optional<FrameLine> parse_frame(std::string_view line) {
  if (std::string_view caller = trim(line); consume(caller, "(inlined by) "))
    return FrameLine{.frame = parse_place(caller), .text = line};
  // A few tries, so that a long line of output full of "#1 " costs no more than any other.
  std::size_t mark = line.find('#');
  for (int tries = 0; tries < 8 && mark != std::string_view::npos; ++tries, mark = line.find('#', mark + 1)) {
    if (auto frame = parse_numbered_frame(line.substr(mark + 1))) {
      frame->text = line.substr(line.substr(0, mark).find_last_not_of(' ') + 1);
      return frame;
    }
  }
  return std::nullopt;
}

}  // namespace sanrun
