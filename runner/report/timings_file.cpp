#include "report/timings_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "journal/result_folder.hpp"
#include "model/error.hpp"
#include "os/atomic_file.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace sanrun {
namespace {

constexpr std::size_t largest_timings_file = std::size_t{1} << 30U;
constexpr double most_seconds_in_timings = 1e7;

std::string json_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

double checked_seconds(const nlohmann::json& value, const std::string& of) {
  if (!value.is_number() || value < 0 || value > most_seconds_in_timings) {
    throw std::runtime_error(fmt::format("the time of {} is not a number of seconds from 0 to {}",
                                         json_text(of), most_seconds_in_timings));
  }
  return value;
}

void add_timings(const std::string& text, Timings& timings) {
  if (text.size() > largest_timings_file) throw std::runtime_error("it is over the limit of 1 GiB");
  const auto file = nlohmann::json::parse(text);
  if (file.at("format") != 1)
    throw std::runtime_error("it has a format that this version of sanrun does not know");
  for (const auto& [name, binary] : file.at("binaries").get_ref<const nlohmann::json::object_t&>()) {
    BinaryTimings& known = timings[name];
    known.startup_seconds =
        std::max(known.startup_seconds, checked_seconds(binary.at("startup_seconds"), name));
    for (const auto& [test, seconds] : binary.at("tests").get_ref<const nlohmann::json::object_t&>()) {
      known.test_seconds[test] = checked_seconds(seconds, test);
    }
  }
}

}  // namespace

void write_timings(const Results& results, const std::filesystem::path& path) {
  // A merged run can have one binary several times.
  std::map<std::string, std::vector<const BinaryResult*>> by_name;
  for (const BinaryResult& binary : results.binaries) by_name[binary.name].push_back(&binary);

  AtomicFile file(path);
  file.write(R"({"format": 1, "binaries": {)");
  std::string_view before_binary = "\n";
  for (const auto& [name, binaries] : by_name) {
    const double startup = std::ranges::max(binaries, {}, &BinaryResult::startup_seconds)->startup_seconds;
    file.write(fmt::format(R"({}{}: {{"startup_seconds": {:.3f}, "tests": {{)",
                           std::exchange(before_binary, ",\n"), json_text(name), startup));
    std::string_view before_test = "\n  ";
    std::unordered_set<std::string_view> written;  // several GPUs or suites can have one test
    for (const BinaryResult* binary : binaries) {
      for (TestIndex index = binary->first_test; index < binary->end_test; ++index) {
        const TestResult& test = results.tests[index];
        if (test.status() == Status::not_run) continue;
        if (results.is_merged && !written.insert(test.name()).second) continue;
        file.write(fmt::format("{}{}: {:.3f}", std::exchange(before_test, ",\n  "), json_text(test.name()),
                               test.seconds()));
      }
    }
    file.write("}}");
  }
  file.write("\n}}\n");
  file.commit();
}

void read_timings(const std::filesystem::path& path, Timings& timings) {
  const std::filesystem::path file = is_folder(path) ? path / result_file::timings : path;
  try {
    add_timings(read_file(file, largest_timings_file + 1), timings);
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("--timings {}: {}; give the timings.json of an earlier run or merge",
                                 file.string(), error.what()));
  }
}

}  // namespace sanrun
