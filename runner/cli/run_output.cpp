#include "cli/run_output.hpp"

#include <spdlog/spdlog.h>

#include <stdexcept>

#include "journal/gate.hpp"
#include "model/error.hpp"
#include "os/self.hpp"
#include "report/console_summary.hpp"
#include "report/github.hpp"
#include "text/shell.hpp"

namespace sanrun {
namespace {

void show_on_github(const Results& results, const Reruns& reruns, Terminal& terminal) {
  const Environment environment = inherited_environment();
  if (!is_github_job(environment) || value_of(environment, "SANRUN_ANNOTATE") == "false") return;
  terminal.write(github_annotations(results, reruns, environment));
  try {
    if (const auto path = value_of(environment, "GITHUB_STEP_SUMMARY"))
      append_step_summary(results, reruns, *path);
  } catch (const std::runtime_error& error) {
    spdlog::warn("no step summary: {}", error.what());
  }
}

}  // namespace

int publish_results(const Results& results, const std::filesystem::path& folder,
                    const std::vector<ReportFormat>& reports, Terminal& terminal) {
  const Reruns reruns(results, folder);
  const std::string summary = console_summary(results, reruns, folder, terminal.wants_colour());
  try {
    write_reports(results, reruns, folder, reports);
  } catch (const std::system_error& error) {
    // On a full disk, the console is the only place left for the findings.
    terminal.write(summary);
    throw MachineError(std::string(error.what()) + "; the reports are missing. Mend that, then run: " +
                       shell_command({"sanrun", "report", folder}));
  }
  show_on_github(results, reruns, terminal);
  terminal.write(summary);
  return gate_of(results).exit_code;
}

RunOutput::RunOutput(const std::filesystem::path& folder, std::vector<ReportFormat> reports)
    : folder_(folder, ResultFolder::Use::new_run),
      reports_(std::move(reports)),
      console_(terminal_.is_interactive(), terminal_.wants_colour()) {}

RunOutput::~RunOutput() {
  terminal_.write(console_.erase_bar());
  try {
    if (journal_) journal_->flush();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the error that ends the run says more
  }
}

void RunOutput::begin() {
  folder_.clear();
  journal_.emplace(folder_.journal());
}

void RunOutput::record(const Event& event) {
  if (!journal_) throw std::logic_error("an event came before the run began");
  fold_.add(event);
  journal_->append(event);
  terminal_.write(console_.after(event, fold_.so_far()));
}

void RunOutput::tick(const Progress& progress) {
  if (journal_) journal_->flush();
  terminal_.write(console_.tick(progress, fold_.so_far(), Terminal::columns()));
}

int RunOutput::finish() {
  if (journal_) journal_->flush();
  terminal_.write(console_.erase_bar());
  return publish_results(std::move(fold_).finish(), folder_.path(), reports_, terminal_);
}

}  // namespace sanrun
