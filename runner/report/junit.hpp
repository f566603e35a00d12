// junit.xml, within the schema that Jenkins checks and the sizes that GitLab reads: a suite for each binary,
// and one for what belongs to no test. No case is ever dropped.
#pragma once

#include <cstddef>
#include <filesystem>

#include "journal/results.hpp"
#include "report/rerun.hpp"

namespace sanrun {

struct JunitLimits {
  std::size_t file_bytes = 25'000'000;    // past it, the cases go on in the next file
  std::size_t total_bytes = 100'000'000;  // the longest texts are cut to stay under it
};

void write_junit_files(const Results& results, const Reruns& reruns, const std::filesystem::path& folder,
                       const JunitLimits& limits);

}  // namespace sanrun
