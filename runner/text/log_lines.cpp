#include "text/log_lines.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "text/scanning.hpp"

namespace sanrun {
namespace {

constexpr std::size_t half_line = std::size_t{32} * 1024;

void copy_without_escapes(std::string_view text, std::string& plain) {
  plain.clear();
  while (!text.empty()) {
    plain += take_until(text, '\x1b');
    if (!consume(text, "[")) continue;
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;:?"), text.size()));
    if (!text.empty()) text.remove_prefix(1);
  }
}

// A log copied from a web page has these for its spaces.
void replace_no_break_spaces(std::string& line) {
  if (contains(line, "\xC2\xA0")) boost::replace_all(line, "\xC2\xA0", " ");
}

// "2025-01-31T10:00:00.123Z ", "[2025-01-31 10:00:00] " or "10:00:00 ".
bool consume_timestamp(std::string_view& line) {
  std::string_view rest = line;
  const bool bracketed = consume(rest, "[");
  const std::string_view stamp =
      rest.substr(0, rest.find_first_not_of(bracketed ? "0123456789-+:.,TZ " : "0123456789-+:.,TZ"));
  if (stamp.find_first_of(decimal_digits) != 0) return false;
  const bool is_date = stamp.size() >= 10 && stamp[4] == '-' && stamp[7] == '-';
  if (!is_date && std::ranges::count(stamp, ':') < 2) return false;
  rest.remove_prefix(stamp.size());
  if (bracketed && !consume(rest, "]")) return false;
  if (!rest.empty() && !consume(rest, " ")) return false;
  line = rest;
  return true;
}

// `gh run view --log` puts the job and the step before the timestamp.
void consume_job_columns(std::string_view& line) {
  std::string_view rest = line;
  take_until(rest, '\t');
  take_until(rest, '\t');
  rest = without_bom(rest);
  if (consume_timestamp(rest)) line = rest;
}

bool consume_label(LabelledLine& line) {
  std::string_view rest = line.text.substr(std::min(line.text.find_first_not_of(' '), line.text.size()));
  const auto number = consume_number(rest);
  if (!number || *number > 9'999'999 || !consume(rest, ":")) return false;
  if (!rest.empty() && !consume(rest, " ")) return false;
  line = {.label = line.label != 0 ? line.label : static_cast<int>(*number) + 1, .text = rest};
  return true;
}

bool consume_death_mark(std::string_view& line) {
  if (!consume(line, "[  DEATH   ]")) return false;
  consume(line, " ");
  return true;
}

}  // namespace

std::optional<std::string_view> LineSplitter::next(std::string_view& bytes) {
  if (bytes.empty()) return std::nullopt;
  if (after_cr_) consume(bytes, "\n");
  std::size_t end = 0;
  for (const char byte : bytes) {
    if (byte == '\n' || byte == '\r') break;
    ++end;
  }
  keep(bytes.substr(0, end));
  bytes.remove_prefix(end);
  after_cr_ = bytes.starts_with('\r');
  if (bytes.empty()) return std::nullopt;
  bytes.remove_prefix(1);
  return rest();
}

std::string_view LineSplitter::rest() {
  if (pending_.size() > 2 * half_line) pending_.erase(half_line, pending_.size() - (2 * half_line));
  copy_without_escapes(without_bom(pending_), line_);
  replace_no_break_spaces(line_);
  pending_.clear();
  return line_;
}

void LineSplitter::keep(std::string_view piece) {
  while (!piece.empty()) {
    const std::string_view part = piece.substr(0, half_line);
    pending_ += part;
    piece.remove_prefix(part.size());
    if (pending_.size() > 3 * half_line) pending_.erase(half_line, pending_.size() - (2 * half_line));
  }
}

LabelledLine without_log_prefixes(std::string_view line) {
  if (line.starts_with("0x")) return {.text = line};  // leaked objects come by the million
  consume_job_columns(line);
  LabelledLine result{.text = line};
  while (consume_timestamp(result.text) || consume_label(result) || consume_death_mark(result.text)) {
  }
  return result;
}

}  // namespace sanrun
