// The report files of a result folder. Each is written one record at a time, and appears whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "journal/results.hpp"
#include "report/rerun.hpp"

namespace sanrun {

struct ReportFormat {
  std::string_view name;  // for --reports
  std::string_view file;
  void (*write)(const Results& results, const Reruns& reruns, const std::filesystem::path& path);
};

std::vector<ReportFormat> all_reports();

// Also writes the lists that their rerun commands name. Failures are std::system_error.
void write_reports(const Results& results, const Reruns& reruns, const std::filesystem::path& folder,
                   const std::vector<ReportFormat>& reports = all_reports());

void write_html(const Results& results, const Reruns& reruns, const std::filesystem::path& path);
void write_junit(const Results& results, const Reruns& reruns, const std::filesystem::path& path);
void write_results_json(const Results& results, const Reruns& reruns, const std::filesystem::path& path);
void write_timings(const Results& results, const Reruns& reruns, const std::filesystem::path& path);
void write_sarif(const Results& results, const Reruns& reruns, const std::filesystem::path& path);
void write_summary_markdown(const Results& results, const Reruns& reruns, const std::filesystem::path& path);

}  // namespace sanrun
