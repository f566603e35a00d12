// timings.json, which a later run reads with --timings.
#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <nlohmann/json.hpp>

#include "model/timings.hpp"
#include "os/atomic_file.hpp"
#include "report/reports.hpp"
#include "text/json_line.hpp"

namespace sanrun {

void write_timings(const Results& results, const Reruns& /*reruns*/, const std::filesystem::path& path) {
  // A merged run can have one binary several times.
  std::map<std::string, std::vector<const BinaryResult*>> by_name;
  for (const BinaryResult& binary : results.binaries) by_name[binary.name].push_back(&binary);

  const bool has_several_splits = std::ranges::any_of(
      results.runs, [&](const RunResult& run) { return run.split != results.runs.front().split; });

  AtomicFile file(path);
  file.write(R"({"format": 1, "binaries": {)");
  std::string_view before_binary = "\n";
  for (const auto& [name, binaries] : by_name) {
    const double startup = std::ranges::max(binaries, {}, &BinaryResult::startup_seconds)->startup_seconds;
    file.write(fmt::format(R"({}{}: {{"startup_seconds": {:.3f}, "tests": {{)",
                           std::exchange(before_binary, ",\n"), json_line(nlohmann::json(name)), startup));
    std::string_view before_test = "\n  ";
    boost::unordered_flat_set<std::string_view> written;  // several GPUs or suites can have one test
    for (const BinaryResult* binary : binaries) {
      for (TestIndex index = binary->first_test; index < binary->end_test; ++index) {
        const TestResult& test = results.tests[index];
        if (test.status() == Status::not_run) continue;
        if (has_several_splits && !written.insert(test.name()).second) continue;
        // A test that sets its clock can claim any time.
        const double seconds = std::min(test.seconds(), most_seconds_in_timings);
        file.write(fmt::format("{}{}: {:.3f}", std::exchange(before_test, ",\n  "),
                               json_line(nlohmann::json(test.name())), seconds));
      }
    }
    file.write("}}");
  }
  file.write("\n}}\n");
  file.commit();
}

}  // namespace sanrun
