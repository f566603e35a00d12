#include "results/baseline_folder.hpp"

#include <fmt/format.h>

#include "journal/reader.hpp"
#include "journal/writer.hpp"
#include "model/error.hpp"
#include "os/atomic_file.hpp"
#include "results/fold.hpp"

namespace sanrun {

std::optional<Baseline> read_baseline(const std::optional<std::string>& folder) {
  if (!folder) return std::nullopt;
  try {
    const Results earlier = fold_journal(journal_in(*folder));
    if (earlier.binaries.empty() && earlier.run.skip_reason.empty())
      throw UsageError(*folder + " holds no results");
    return baseline_from(earlier, *folder);
  } catch (const UsageError& error) {
    throw UsageError(
        fmt::format("--baseline: {}; give the result folder of an earlier run or merge", error.what()));
  }
}

void replace_baseline(const std::filesystem::path& journal, const Baseline& baseline) {
  const std::filesystem::path unfinished = journal.string().append(AtomicFile::unfinished_suffix);
  JournalWriter writer(unfinished);
  std::optional<Baseline> outdated;
  read_journal(journal, [&](const Event& event) {
    if (!read_baseline_event(event, outdated)) writer.append(event);
  });
  record_baseline(baseline, [&](const Event& event) { writer.append(event); });
  writer.flush();
  std::filesystem::rename(unfinished, journal);
}

}  // namespace sanrun
