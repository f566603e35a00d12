#include "report/reports.hpp"

#include "journal/result_folder.hpp"
#include "report/timings_file.hpp"

namespace sanrun {

void write_reports(const Results& results, const Reruns& reruns, const std::filesystem::path& folder) {
  reruns.write_replay_lists();
  write_junit(results, reruns, folder / result_file::junit);
  write_results_json(results, reruns, folder / result_file::results);
  write_summary_markdown(results, reruns, folder / result_file::summary);
  write_timings(results, folder / result_file::timings);
}

}  // namespace sanrun
