// sanrun merge and sanrun report: a verdict and reports from result folders alone.
#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/run_output.hpp"
#include "os/paths.hpp"
#include "results/baseline_folder.hpp"
#include "results/merged_folder.hpp"

namespace sanrun {

int merge_folders(const Settings& settings) {
  const std::vector<std::string> folders = settings.list(setting::folders);
  const auto out_path = settings.given(setting::merge_out);
  if (folders.empty()) throw UsageError("name the result folders to merge: sanrun merge DIR... --out DIR");
  if (!out_path) throw UsageError("name a folder for the merged result with --out");
  for (const std::string& folder : folders) {
    if (real_path(folder) != real_path(*out_path)) continue;
    throw UsageError(
        fmt::format("{} is both merged and the --out that would replace it; name another --out", folder));
  }
  const std::vector<ReportFormat> reports = chosen_reports(settings);
  Terminal terminal;
  const std::optional<Baseline> baseline = read_baseline(settings.given(setting::baseline));
  const MergeInputs inputs(folders);
  const ResultFolder out(*out_path, ResultFolder::Use::new_run);
  inputs.write(out, SANRUN_VERSION, baseline);
  return publish_results(fold_journal(out.journal()), out.path(), reports, terminal);
}

int report_folder(const Settings& settings) {
  Terminal terminal;
  const ResultFolder folder(settings.text(setting::folder), ResultFolder::Use::earlier_run);
  const std::vector<ReportFormat> reports = chosen_reports(settings);
  if (const auto baseline = read_baseline(settings.given(setting::baseline)))
    replace_baseline(folder.journal(), *baseline);
  return publish_results(fold_journal(folder.journal()), folder.path(), reports, terminal);
}

}  // namespace sanrun
