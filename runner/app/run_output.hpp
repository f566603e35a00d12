// Where a run's events go: the journal, the console, and at the end the reports.
#pragma once

#include <filesystem>
#include <optional>
#include <system_error>

#include "journal/result_folder.hpp"
#include "journal/writer.hpp"
#include "model/events.hpp"
#include "os/terminal.hpp"
#include "report/live_console.hpp"
#include "report/reports.hpp"
#include "results/fold.hpp"
#include "settings/settings.hpp"

namespace sanrun {

// Those that --reports names. Throws UsageError.
std::vector<ReportFormat> chosen_reports(const Settings& settings);

// Writes the reports, prints the summary and returns the exit code.
int publish_results(Results results, const std::filesystem::path& folder,
                    const std::vector<ReportFormat>& reports, Terminal& terminal);

// For an error that ends a run.
ProblemSeen problem_of(const std::system_error& error);

class RunOutput : public EventSink {
 public:
  // Claims and locks the folder, and removes nothing yet. Throws UsageError.
  RunOutput(const std::filesystem::path& folder, std::vector<ReportFormat> reports);
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;
  ~RunOutput() override;

  bool holds_earlier_result() const { return folder_.holds_result(); }
  // Removes the earlier result, makes logs/ and opens the journal. Only ticks may come before it.
  void begin();
  void record(const Event& event) override;
  // Throws std::system_error once the journal cannot be written.
  void tick(const Progress& progress) override;
  // Once, after RunEnded. Returns the exit code.
  int finish();

 private:
  template <typename Write>
  void write_journal(Write write);
  void flush_journal();

  Terminal terminal_;
  ResultFolder folder_;
  std::vector<ReportFormat> reports_;
  std::optional<JournalWriter> journal_;
  std::optional<std::system_error> journal_error_;
  Fold fold_;
  LiveConsole console_;
};

}  // namespace sanrun
