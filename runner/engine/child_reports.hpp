// Without the probe, a report from a test's child may be one that a death test expects. The test runs
// once more with reports on stderr: a death test swallows its child's, and any other child's shows.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/batch.hpp"
#include "model/outcome.hpp"

namespace sanrun {

class ChildReports {
 public:
  // After such a run, gives each report to the test as a finding or as a death report.
  void sort_out(const Batch& batch, ProcessOutcome& outcome);
  // Reports that no single test gave again. They are findings all the same.
  std::vector<Finding> unexplained_reports();

 private:
  std::map<TestIndex, std::vector<Finding>> waiting_;
  std::map<std::string, Finding> seen_;
  std::set<std::string> explained_;
};

}  // namespace sanrun
