#include "results/merged_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "journal/reader.hpp"
#include "journal/run_fold.hpp"
#include "journal/writer.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"

namespace sanrun {
namespace {

bool belongs_to_a_run(const Event& event) {
  return !std::holds_alternative<MergeStarted>(event) && !std::holds_alternative<BaselineChosen>(event) &&
         !std::holds_alternative<BaselineHad>(event);
}

// Returns the log's name in `out`, or nothing if it is gone. The folder comes from another machine, so only
// a plain file in its logs/ is taken.
std::string carry_log(const std::filesystem::path& folder, const std::string& log,
                      const std::filesystem::path& out, ProcessNumber process) {
  const std::filesystem::path logs = folder / result_file::logs;
  const std::filesystem::path from = logs / std::filesystem::path(log).filename();
  std::error_code error;
  if (log.empty() || !std::filesystem::is_regular_file(std::filesystem::symlink_status(from, error)))
    return {};
  std::string name = log_of(process);
  std::filesystem::create_hard_link(from, out / name, error);
  if (error) std::filesystem::copy_file(from, out / name, std::filesystem::copy_options::overwrite_existing);
  return name;
}

}  // namespace

MergeInputs::MergeInputs(const std::vector<std::string>& folders) {
  std::set<std::filesystem::path> seen;
  for (const std::string& folder : folders) {
    if (!seen.insert(real_path(absolute_path(folder))).second) continue;
    try {
      read(folder);
    } catch (const UsageError& error) {
      unreadable_[real_path(absolute_path(folder))] = error.what();
    }
  }
  for (const std::filesystem::path& folder : folders_)
    unreadable_before_.erase(real_path(absolute_path(folder)));
  unreadable_.merge(unreadable_before_);
}

void MergeInputs::read(const std::filesystem::path& folder) {
  std::vector<std::pair<std::string, RunCopy>> runs;
  std::optional<MergeStarted> merge;
  std::optional<Baseline> baseline;
  bool has_full_run = false;
  require_run_past_its_start(folder);
  RunFold check;  // it refuses events that do not fit together
  read_journal(journal_in(folder), [&](const Event& event) {
    if (const auto* started = std::get_if<MergeStarted>(&event)) merge = *started;
    if (read_baseline_event(event, baseline) || !belongs_to_a_run(event)) return;
    if (const auto* run = std::get_if<RunStarted>(&event)) {
      check = {};
      has_full_run = has_full_run || (run->rerun_of.empty() && run->skip_reason.empty());
      const RunCopy copy{folders_.size(), runs.size()};
      runs.emplace_back(run->run_id.empty() ? fmt::format("{}.{}", copy.folder, copy.position) : run->run_id,
                        copy);
    }
    if (runs.empty()) throw std::invalid_argument("it comes before the run's start");
    check.add(event);
    ++runs.back().second.events;
  });
  if (runs.size() < (merge ? merge->runs : 1))
    throw UsageError("its journal was cut off before a run's start");

  folders_.push_back(folder);
  for (const auto& [id, copy] : runs) {
    RunCopy& longest = runs_[id];
    if (copy.events > longest.events) longest = copy;
  }
  if (has_full_run) weigh_baseline(std::move(baseline));
  if (!merge) return;
  for (const auto& [unread, cause] : merge->unreadable) unreadable_before_[unread] = cause;
}

void MergeInputs::weigh_baseline(std::optional<Baseline> baseline) {
  if (!std::exchange(has_weighed_baseline_, true)) {
    baseline_ = std::move(baseline);
  } else if (baseline.has_value() != baseline_.has_value() ||
             (baseline && baseline_ && baseline->had != baseline_->had)) {
    baselines_differ_ = true;
  }
}

void MergeInputs::write(const ResultFolder& out, const std::string& sanrun_version,
                        const std::optional<Baseline>& baseline) const {
  MergeStarted merge{.sanrun_version = sanrun_version, .runs = runs_.size()};
  for (const auto& [folder, cause] : unreadable_) merge.unreadable.push_back({folder, cause});
  if (!baseline && baselines_differ_) {
    merge.warnings.emplace_back(
        "the folders were not all compared with one baseline, so none applies; give --baseline");
  }
  std::set<std::pair<std::size_t, std::size_t>> wanted;
  for (const auto& [id, copy] : runs_) wanted.emplace(copy.folder, copy.position);

  out.clear();
  JournalWriter journal(out.journal());
  journal.append(merge);
  ProcessNumber highest = 0;
  for (std::size_t folder = 0; folder < folders_.size(); ++folder) {
    std::size_t position = 0;
    bool is_wanted = false;
    ProcessNumber offset = 0;
    read_journal(journal_in(folders_[folder]), [&](const Event& event) {
      if (std::holds_alternative<RunStarted>(event)) {
        is_wanted = wanted.contains({folder, position++});
        offset = highest;
      }
      if (!is_wanted || !belongs_to_a_run(event)) return;
      const auto* started = std::get_if<ProcessStarted>(&event);
      if (started == nullptr) return journal.append(event);
      ProcessStarted process = *started;
      highest = std::max(highest, offset + process.process);
      process.log = carry_log(folders_[folder], process.log, out.path(), offset + process.process);
      journal.append(process);
    });
  }
  const std::optional<Baseline>& applied = baseline || baselines_differ_ ? baseline : baseline_;
  if (applied) record_baseline(*applied, [&](const Event& event) { journal.append(event); });
  journal.flush();
}

}  // namespace sanrun
