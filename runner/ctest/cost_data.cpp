#include "ctest/cost_data.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <string>
#include <system_error>

#include "model/timings.hpp"
#include "os/files.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string cost_data_in(const std::filesystem::path& folder) {
  constexpr std::size_t largest_record = std::size_t{256} << 20U;
  try {
    return read_file(folder / "Testing/Temporary/CTestCostData.txt", largest_record);
  } catch (const std::system_error&) {
    return {};
  }
}

std::string_view take_last_word(std::string_view& line) {
  const std::string_view word = line.substr(line.rfind(' ') + 1);
  line.remove_suffix(std::min(line.size(), word.size() + 1));
  return word;
}

// Each line has a name, a number of runs and their mean. The failed tests follow a line of dashes.
std::map<std::string_view, double> seconds_by_name(std::string_view record) {
  std::map<std::string_view, double> all;
  for (std::string_view line; !record.empty() && (line = trim(take_line(record))) != "---";) {
    const std::string_view mean = take_last_word(line);
    take_last_word(line);
    double seconds = 0;
    std::from_chars(std::to_address(mean.begin()), std::to_address(mean.end()), seconds);
    if (seconds > 0 && seconds < most_seconds_in_timings) all[line] = seconds;
  }
  return all;
}

}  // namespace

void add_times_under_ctest(std::vector<Entry>& entries, const std::filesystem::path& folder) {
  const std::string record = cost_data_in(folder);
  const std::map<std::string_view, double> recorded = seconds_by_name(record);
  for (Entry& entry : entries) {
    // The time of a folded test is mostly that of a process of its own, which a batch does not pay.
    if (entry.is_one_ctest_test && recorded.contains(entry.name))
      entry.earlier_seconds = recorded.at(entry.name);
  }
}

}  // namespace sanrun
