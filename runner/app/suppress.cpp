// sanrun suppress: drafts rules for a run's findings, or judges a file of rules.
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "config/text_file.hpp"
#include "journal/result_folder.hpp"
#include "results/fold.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// Only --check does without.
std::optional<Results> results_to_suppress(const Settings& settings) {
  const std::vector<std::string> folders = settings.list(setting::folders);
  const bool checks = settings.has(setting::check);
  if (!settings.arguments.empty() || folders.size() > 1 || (folders.empty() && !checks))
    throw UsageError("give one result folder, as in: sanrun suppress sanrun-out; sanrun merge joins several");
  if (checks && settings.has(setting::finding))
    throw UsageError("--check judges a whole file; leave out --finding");
  if (folders.empty()) return std::nullopt;
  return fold_journal(ResultFolder(folders.front(), ResultFolder::Use::earlier_run).journal());
}

}  // namespace

std::string draft_suppressions(const Settings& settings) {
  const Results results = results_to_suppress(settings).value();
  const std::string folder = settings.text(setting::folders);
  const std::vector<std::string> ids = settings.list(setting::finding);
  std::vector<const FindingResult*> wanted;
  for (const std::string& id : ids) {
    wanted.push_back(results.finding(lower_case(trim(id))));
    if (wanted.back() != nullptr) continue;
    throw UsageError(
        fmt::format("--finding {}: {} has no such finding; 'sanrun report' shows their ids", id, folder));
  }
  for (const FindingResult& found : results.findings) {
    if (ids.empty()) wanted.push_back(&found);
  }
  if (wanted.empty()) spdlog::info("{} has no findings", folder);
  return drafted_rules(results, wanted);
}

RuleComplaints check_suppressions(const Settings& settings) {
  const std::optional<Results> results = results_to_suppress(settings);
  const std::string file = settings.text(setting::check);
  return check_rules(read_text_file(file, "--check", largest_suppression_file_mib), file,
                     results ? &*results : nullptr);
}

}  // namespace sanrun
