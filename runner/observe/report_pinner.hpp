// Gives each report to the test, or the place outside tests, that it came from. Reports are read from the
// runtimes' own files, never from what a test prints, so printed look-alikes change nothing.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/adapter.hpp"
#include "logs/report_parser.hpp"
#include "model/test_list.hpp"
#include "observe/report_folder.hpp"
#include "observe/timeline.hpp"
#include "observe/ubsan_summaries.hpp"

namespace sanrun {

class ReportPinner {
 public:
  // A report of the process itself, and no child's, that is no leak. Only such a one can have ended it.
  struct OwnError {
    Tool tool;
    Phase phase;
  };

  ReportPinner(std::filesystem::path folder, Timeline& timeline, const TestList& tests)
      : folder_(std::move(folder)), timeline_(&timeline), tests_(&tests) {}

  // Files that the probe hands over while the process runs.
  void read_report(std::string_view file);
  void read_death_test(std::string_view file, std::string_view pattern);
  void read_stacks(std::string_view file);

  // From UBSan's minimal runtime, which cannot write to a file.
  void read_printed_reports(std::string_view output, bool are_in_current_phase);

  // Once the process has ended. After the probe's last steps, its own reports are of those steps.
  void read_remaining_files(int process_id, bool was_dying, const std::function<std::string()>& whole_output);
  // The same without the probe, where nothing says when a report came.
  void read_unplaced_files(int process_id, std::string_view output, bool reports_are_in_output,
                           const Adapter& adapter);

  // The same for a process that is one test, which owns its children's reports too.
  void read_files_of_one_test(std::string_view output);
  // From here on every leak is the one test's.
  void expect_one_test() { is_one_test_ = true; }
  // Otherwise the first of its stacks stands for a leak of that one test.
  void keep_every_stack() { keeps_every_stack_ = true; }
  // The ids of what a program of cases reports when it runs none. No stack tells that there.
  void expect_outside_tests(const std::set<std::string>& findings) { findings_without_tests_ = &findings; }
  // A script may have sent a program's reports back to stderr.
  void read_reports_in_output(std::string_view output);

  void pin(Finding finding, Phase phase);
  void pin_own_error(Finding finding, Phase phase);
  void pin_own_errors(const ParsedLog& log, Phase phase);
  // For a report that came at no known time.
  void pin_unplaced(Finding finding, bool is_last);
  // Once all are pinned: drops the errors that a rule hides although their runtime printed them.
  void apply_own_rules(const std::vector<SuppressionRule>* rules);
  void note_tool_state(const ParsedLog& log);
  void count_hit(const SuppressionHit& hit);
  void note_lost_report();
  // Now and then: a disk that is full only for a while leaves a gap in a file that looks whole.
  void watch_room_for_reports();
  // Last of all. If a report may be lost, no test of the process has passed.
  void doubt_passes_if_reports_are_lost();

  const ReportFolder& folder() const { return folder_; }
  // Empty outside tests.
  std::string name_of_test_at(Phase phase) const;
  const std::vector<OwnError>& own_errors() const { return own_errors_; }
  // A check that the program made itself, and not the probe.
  bool own_check_found_leaks() const { return own_check_found_leaks_; }
  const std::string& stacks() const { return stacks_; }
  const std::optional<ToolFailure>& tool_failure() const { return tool_failure_; }
  const std::optional<ToolFailure>& leak_check_failure() const { return leak_check_failure_; }
  bool leak_check_ran() const { return leak_check_ran_; }
  std::vector<SuppressionHit> suppression_hits() const;

 private:
  void read_last_own_file(const std::string& file, bool was_dying);
  void pin_from_unknown_child(Finding finding);
  bool is_known_from_outside_tests(const Finding& finding) const;
  void pin_once(Finding finding);
  void read_child_file(const std::string& file, std::size_t phase_number);

  ReportFolder folder_;
  Timeline* timeline_;
  const TestList* tests_;
  const std::set<std::string>* findings_without_tests_ = nullptr;
  UbsanSummaries summaries_;
  std::vector<OwnError> own_errors_;
  std::string stacks_;
  std::vector<Finding> unplaced_printed_;
  std::optional<ToolFailure> tool_failure_;
  std::optional<ToolFailure> leak_check_failure_;
  bool leak_check_ran_ = false;
  bool own_check_found_leaks_ = false;
  bool is_one_test_ = false;
  bool keeps_every_stack_ = false;
  bool has_lost_a_report_ = false;
  std::map<std::string, SuppressionHit> hits_;
};

}  // namespace sanrun
