#include "app/run_output.hpp"

#include <spdlog/spdlog.h>

#include <stdexcept>

#include "gate/gate.hpp"
#include "model/error.hpp"
#include "os/self.hpp"
#include "os/system_error.hpp"
#include "report/console_summary.hpp"
#include "report/github.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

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

std::vector<ReportFormat> chosen_reports(const Settings& settings) {
  std::vector<std::string> valid;
  for (const ReportFormat& report : all_reports()) valid.emplace_back(report.name);
  valid.insert(valid.end(), {"all", "none"});
  std::set<std::string, std::less<>> named;
  for (const std::string& list : settings.list(setting::reports)) {
    for (const std::string_view item : split(list, ',')) {
      const std::string name = lower_case(trim(item));
      if (name.empty()) continue;
      if (std::ranges::count(valid, name) == 0) {
        throw UsageError("--reports: " + unknown_name("report", name, valid));
      }
      named.insert(name);
    }
  }
  std::vector<ReportFormat> reports = all_reports();
  if (named.empty() || named.contains("all")) return reports;
  std::erase_if(reports, [&](const ReportFormat& report) { return !named.contains(report.name); });
  return reports;
}

ProblemSeen problem_of(const std::system_error& error) {
  return {.kind = ProblemSeen::Kind::no_verdict, .title = "the run could not go on: " + with_remedy(error)};
}

int publish_results(Results results, const std::filesystem::path& folder,
                    const std::vector<ReportFormat>& reports, Terminal& terminal) {
  const Reruns reruns(results, folder);
  try {
    write_reports(results, reruns, folder, reports);
  } catch (const std::system_error& error) {
    // On a full disk, the console is the only place left for the findings.
    results.problems.push_back({.problem = problem_of(error), .times = 1});
    terminal.write(console_summary(results, reruns, folder, terminal.wants_colour()));
    throw MachineError(with_remedy(error) + ". The reports are missing; to write them, run: " +
                       shell_command({"sanrun", "report", folder}));
  }
  show_on_github(results, reruns, terminal);
  terminal.write(console_summary(results, reruns, folder, terminal.wants_colour()));
  return gate_of(results).exit_code;
}

RunOutput::RunOutput(const std::filesystem::path& folder, std::vector<ReportFormat> reports)
    : folder_(folder, ResultFolder::Use::new_run),
      reports_(std::move(reports)),
      console_(terminal_.is_interactive(), terminal_.wants_colour()) {
  folder_.mark_as_starting();
}

RunOutput::~RunOutput() {
  terminal_.write(console_.erase_bar());
  flush_journal();
}

void RunOutput::begin() {
  folder_.clear();
  journal_.emplace(folder_.journal());
}

// After a failure nothing more is written: a journal that is cut off opens, and one with a gap would lie.
template <typename Write>
void RunOutput::write_journal(Write write) {
  try {
    if (journal_ && !journal_error_) write(*journal_);
  } catch (const std::system_error& error) {
    journal_error_ = error;
  }
}

void RunOutput::flush_journal() {
  write_journal([&](JournalWriter& journal) {
    journal.flush();
    folder_.mark_as_started();
  });
}

void RunOutput::record(const Event& event) {
  if (!journal_) throw std::logic_error("an event came before the run began");
  fold_.add(event);
  write_journal([&](JournalWriter& journal) { journal.append(event); });
  const std::string news = console_.after(event, fold_.so_far());
  if (news.empty()) return;
  // What has been announced must survive a kill.
  flush_journal();
  terminal_.write(news);
}

void RunOutput::tick(const Progress& progress) {
  flush_journal();
  if (journal_error_) throw std::system_error(*journal_error_);
  terminal_.write(console_.tick(progress, fold_.so_far(), Terminal::columns()));
}

int RunOutput::finish() {
  flush_journal();
  if (journal_error_) fold_.add(problem_of(*journal_error_));
  terminal_.write(console_.erase_bar());
  return publish_results(std::move(fold_).finish(), folder_.path(), reports_, terminal_);
}

}  // namespace sanrun
