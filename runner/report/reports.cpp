#include "report/reports.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "journal/result_folder.hpp"

namespace sanrun {
namespace {

constexpr std::array report_table{
    ReportFormat{"junit", result_file::junit, write_junit},
    ReportFormat{"json", result_file::results, write_results_json},
    ReportFormat{"markdown", result_file::summary, write_summary_markdown},
    ReportFormat{"html", result_file::html, write_html},
    ReportFormat{"sarif", result_file::sarif, write_sarif},
    ReportFormat{"timings", result_file::timings, write_timings},
};

static_assert(std::ranges::all_of(report_table,
                                  [](const ReportFormat& report) {
                                    return std::ranges::count(result_file::reports, report.file) == 1;
                                  }),
              "a new run removes only the files in result_file::reports");

}  // namespace

std::vector<ReportFormat> all_reports() { return {report_table.begin(), report_table.end()}; }

void write_reports(const Results& results, const Reruns& reruns, const std::filesystem::path& folder,
                   const std::vector<ReportFormat>& reports) {
  reruns.write_replay_lists();
  constexpr std::size_t tests_worth_threads = 10'000;
  const std::launch when = results.tests.size() < tests_worth_threads
                               ? std::launch::deferred
                               : std::launch::async | std::launch::deferred;
  std::vector<std::future<void>> writers;
  writers.reserve(reports.size());
  for (const ReportFormat& report : reports)
    writers.push_back(
        std::async(when, report.write, std::cref(results), std::cref(reruns), folder / report.file));
  for (std::future<void>& writer : writers) writer.get();
}

}  // namespace sanrun
