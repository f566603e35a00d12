// Recognises the first line and the SUMMARY line of a report.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "logs/report_parser.hpp"

namespace sanrun {

enum class ReportForm : std::uint8_t {
  error,         // "==1==ERROR: AddressSanitizer: ...", and MSan's warning
  threads,       // "WARNING: ThreadSanitizer: ... (pid=1)"
  undefined,     // "a.cpp:1:2: runtime error: ..."
  leak_heading,  // "==1==ERROR: LeakSanitizer: detected memory leaks"
  leak_block,    // "Direct leak of ..."
};

struct ReportHeader {
  ReportForm form = ReportForm::error;
  Report report;  // what the line tells of it
};

// Views of the line that was parsed.
struct ReportSummary {
  Tool tool = Tool::asan;
  bool of_leaks = false;
  std::string_view line;
  std::string_view detail;  // what follows the tool's name
};

std::optional<ReportHeader> parse_header(std::string_view line);
std::optional<ReportSummary> parse_summary(std::string_view line);
// For a report of which the log holds only the end.
ReportHeader header_from_summary(const ReportSummary& summary);
// The kind in an error's header or SUMMARY.
std::string_view error_kind(std::string_view detail);

// The UBSan check behind a message, as -fsanitize= and suppression files spell it. Also takes the minimal
// runtime's one-word messages, such as "add-overflow".
std::string_view ubsan_check_for(std::string_view message);

}  // namespace sanrun
