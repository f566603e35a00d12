#include "logs/usage_tables.hpp"

#include <string>

#include "text/scanning.hpp"

namespace sanrun {

bool UsageTables::read(std::string_view line) {
  line = trim(line);
  if (line.ends_with("Suppressions used:")) {
    leak_hits_.clear();
    leak_total_ = 0;
    in_leak_table_ = true;
    return true;
  }
  if (auto rows = text_after(line, "ThreadSanitizer: Matched ")) {
    thread_hits_.clear();
    thread_rows_left_ = consume_number(*rows).value_or(0);
    return true;
  }
  if (in_leak_table_) {
    if (line.ends_with("bytes template") || read_leak_row(line)) return true;
    // A table that was cut short ends at the tool's next message.
    in_leak_table_ = !contains_any(line, {"----------", "Sanitizer"});
  }
  return thread_rows_left_ > 0 && read_thread_row(line);
}

bool UsageTables::read_leak_row(std::string_view row) {
  const auto count = consume_number(row);
  row = trim(row);
  const auto bytes = consume_number(row);
  if (!count || !bytes || !(row.empty() || consume(row, " "))) return false;
  leak_hits_.push_back({.rule = "leak:" + std::string(row), .count = *count, .bytes = *bytes});
  leak_total_ += *count;
  return true;
}

bool UsageTables::read_thread_row(std::string_view row) {
  const auto count = consume_number(row);
  if (!count || !consume(row, " ") || !contains(text_before(row, " "), ":")) return false;
  thread_hits_.push_back({.rule = std::string(row), .count = *count});
  --thread_rows_left_;
  return true;
}

std::optional<std::uint64_t> UsageTables::suppressed_leaks() const {
  if (!in_leak_table_) return std::nullopt;
  return leak_total_;
}

std::vector<SuppressionHit> UsageTables::hits() const {
  std::vector<SuppressionHit> all = leak_hits_;
  all.insert(all.end(), thread_hits_.begin(), thread_hits_.end());
  return all;
}

}  // namespace sanrun
