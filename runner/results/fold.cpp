#include "results/fold.hpp"

#include <utility>

#include "audit/accounts.hpp"
#include "journal/reader.hpp"
#include "merge/merge.hpp"
#include "results/conclude.hpp"

namespace sanrun {
namespace {

Results checked(RunFold fold) {
  Results run = std::move(fold).finish();
  for (ProblemSeen& gap : gaps_in_accounts(run))
    run.problems.push_back({.problem = std::move(gap), .times = 1});
  return run;
}

}  // namespace

void Fold::add(const Event& event) {
  if (read_baseline_event(event, baseline_)) return;
  if (const auto* merge = std::get_if<MergeStarted>(&event)) merge_ = *merge;
  if (std::holds_alternative<RunStarted>(event) && std::exchange(has_run_, true) && merge_) {
    earlier_runs_.push_back(checked(std::exchange(run_, {})));
  }
  run_.add(event);
}

Results Fold::finish() && {
  Results results = checked(std::move(run_));
  if (merge_) {
    if (has_run_) earlier_runs_.push_back(std::move(results));
    results = merge_runs(*merge_, std::move(earlier_runs_));
  }
  conclude_results(results, baseline_);
  return results;
}

Results fold_journal(const std::filesystem::path& path) {
  Fold fold;
  read_journal(path, [&](const Event& event) { fold.add(event); });
  return std::move(fold).finish();
}

}  // namespace sanrun
