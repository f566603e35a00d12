// Reads the probe's leak checks. One at a process's normal end proves each leak and pins it where it was
// allocated. An earlier one only clears or suspects, and two around a test show what that test dropped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "observe/report_pinner.hpp"
#include "probe/protocol.hpp"

namespace sanrun {

class LeakPinner {
 public:
  LeakPinner(Timeline& timeline, ReportPinner& reports) : timeline_(&timeline), reports_(&reports) {}

  void read_check(probe::CheckKind kind, bool found_leaks, std::string_view file);

  // Whether LeakSanitizer has reported one of these addresses, or what the same code allocated with them.
  bool has_seen_leak(const std::vector<std::uint64_t>& addresses, const Finding& leak, Phase phase) const;

 private:
  using LeakingRuns = std::vector<bool>;  // one for each finished run

  void judge_runs(const ParsedLog& log, std::string_view file, probe::CheckKind kind, bool is_proof);
  LeakingRuns pin_leaks(const ParsedLog& log, std::string_view file, bool only_on_tests);
  LeakingRuns suspect_leaks(const ParsedLog& log, std::string_view file, bool suspects_fixtures);
  void note_unproven(const Finding& leak, std::size_t phase_number);
  void note_dropped_pointers(const LeakingRuns& leaking);
  void hold_back_tests_with_child_reports();

  Timeline* timeline_;
  ReportPinner* reports_;
  std::unordered_set<std::uint64_t> leaked_addresses_;
  LeakingRuns leaking_at_last_check_;
  std::optional<std::size_t> phase_of_last_check_;
};

}  // namespace sanrun
