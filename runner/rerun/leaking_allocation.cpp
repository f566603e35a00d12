#include "rerun/leaking_allocation.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include "logs/report_parser.hpp"
#include "os/commands.hpp"
#include "os/files.hpp"
#include "os/self.hpp"

namespace sanrun {
namespace {

constexpr std::size_t any_size = std::numeric_limits<std::size_t>::max();

// Without the probe a leak's id may differ, but the place that it is named after does not.
bool is_allocated_at_place_of(const Finding& leak, const Report& report) {
  return is_leak(report.finding) && !report.finding.stacks.empty() &&
         std::ranges::any_of(report.finding.stacks.front().frames, [&](const Frame& frame) {
           return frame.line == leak.line &&
                  std::filesystem::path(frame.file).filename() == std::filesystem::path(leak.file).filename();
         });
}

// The direct ones, unless the leak is a cycle.
std::vector<LeakedObject> lost_objects(const Finding& leak, const std::filesystem::path& reports) {
  std::vector<LeakedObject> direct;
  std::vector<LeakedObject> indirect;
  for (const auto& file : std::filesystem::directory_iterator(reports)) {
    for (const Report& report : parse_reports(read_file(file.path(), any_size)).reports) {
      if (is_allocated_at_place_of(leak, report))
        std::ranges::copy(report.objects, std::back_inserter(report.indirect ? indirect : direct));
    }
  }
  return direct.empty() ? indirect : direct;
}

// An address may have been in use before, so its last allocation is the one that was never freed.
std::optional<std::uint64_t> first_to_leak(const std::vector<LeakedObject>& objects, std::string_view list) {
  std::map<std::uint64_t, std::uint64_t> numbers;
  for (const LeakedObject& object : objects) numbers[object.address] = 0;
  std::uint64_t address = 0;
  for (std::uint64_t number = 1; list.size() >= sizeof address;
       ++number, list.remove_prefix(sizeof address)) {
    std::memcpy(&address, list.data(), sizeof address);
    if (const auto found = numbers.find(address); found != numbers.end()) found->second = number;
  }
  std::erase_if(numbers, [](const auto& entry) { return entry.second == 0; });
  if (numbers.empty()) return std::nullopt;
  return std::ranges::min_element(numbers, {}, [](const auto& entry) { return entry.second; })->second;
}

}  // namespace

std::optional<Allocation> find_leaking_allocation(const ScriptWriter& writer, const BareRun& run) {
  const Finding& leak = *run.finding;
  if (leak.tool != Tool::lsan || leak.line == 0) return std::nullopt;
  // A mean, which is wrong where the sizes differ. The first run then shows a true size.
  std::uint64_t bytes =
      leak.parts.empty() ? leak.bytes / leak.objects : leak.parts.front().bytes / leak.parts.front().objects;
  for (int tries = 0; tries < 2; ++tries) {
    const ScratchFolder folder;
    const std::filesystem::path list = folder.path() / "addresses";
    const std::filesystem::path reports = folder.path() / "reports";
    write_file(list, "");
    std::filesystem::create_directory(reports);
    const std::string script = writer.allocation_listing_script(run, bytes, list, reports / "report");
    run_commands({{words_to_run(script), inherited_environment()}}, writer.seconds_for(run));
    const std::vector<LeakedObject> objects = lost_objects(leak, reports);
    if (objects.empty()) break;
    if (const auto number = first_to_leak(objects, read_file(list, any_size)))
      return Allocation{.bytes = bytes, .number = *number};
    bytes = objects.front().bytes;
  }
  return std::nullopt;
}

}  // namespace sanrun
