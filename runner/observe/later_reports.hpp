// The reports that reach a process's folder after its end, from what it has left running.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/finding.hpp"
#include "observe/report_folder.hpp"

namespace sanrun {

class LaterReports {
 public:
  // What the folder holds by now is left out. Make it before that is read, so that no report falls between.
  explicit LaterReports(std::filesystem::path folder);

  std::vector<Finding> findings() const;

 private:
  ReportFolder folder_;
  std::map<std::string, std::uintmax_t> earlier_bytes_;  // by file
};

}  // namespace sanrun
