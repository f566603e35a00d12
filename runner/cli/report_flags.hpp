// The flag that chooses the reports, for every command that writes a result folder.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "report/reports.hpp"

namespace sanrun {

struct ReportFlags {
  std::vector<std::string> lists;

  void declare(Flags& flags);
  // Throws UsageError.
  std::vector<ReportFormat> chosen() const;
};

}  // namespace sanrun
