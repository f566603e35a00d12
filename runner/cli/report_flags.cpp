#include "cli/report_flags.hpp"

#include <algorithm>
#include <set>

#include "model/error.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

std::vector<std::string> report_names() {
  std::vector<std::string> names;
  for (const ReportFormat& report : all_reports()) names.emplace_back(report.name);
  return names;
}

}  // namespace

void ReportFlags::declare(Flags& flags) {
  flags.repeated("--reports", join(report_names(), ","), lists,
                 "The reports to write, or all or none (default: all)");
}

std::vector<ReportFormat> ReportFlags::chosen() const {
  std::vector<std::string> valid = report_names();
  valid.insert(valid.end(), {"all", "none"});
  std::set<std::string, std::less<>> named;
  for (const std::string& list : lists) {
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

}  // namespace sanrun
