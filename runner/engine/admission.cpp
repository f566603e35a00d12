#include "engine/admission.hpp"

#include <fmt/core.h>

#include <utility>

#include "os/paths.hpp"
#include "plan/fixtures.hpp"

namespace sanrun {

Admission::Admission(const std::vector<Target>& targets) : targets_(&targets), successors_(targets.size()) {
  EntryList entries;
  for (const Target& target : targets) entries.push_back(&target.entry);
  const auto predecessors = predecessors_of(entries);
  for (BinaryIndex binary = 0; binary < targets.size(); ++binary) {
    waits_for_.push_back(predecessors[binary].size());
    for (const std::size_t earlier : predecessors[binary]) successors_[earlier].push_back(binary);
    if (predecessors[binary].empty()) ready_.push_back(binary);
  }
}

std::optional<BinaryIndex> Admission::next() {
  if (ready_.empty()) return std::nullopt;
  const BinaryIndex binary = ready_.front();
  ready_.pop_front();
  return binary;
}

std::optional<std::string> Admission::obstacle_to(BinaryIndex binary) const {
  const Entry& entry = (*targets_)[binary].entry;
  for (const std::string& fixture : entry.constraints.fixtures_required) {
    if (const auto failed = failed_set_ups_.find(fixture); failed != failed_set_ups_.end()) {
      return fmt::format("{}, which sets up its fixture {}, did not pass", failed->second, fixture);
    }
  }
  if (entry.program.empty()) return "CTest does not find its executable: build it, or give -C";
  if (const auto& refusal = (*targets_)[binary].refusal) return refusal;
  if (!entry.working_directory.empty() && !is_folder(entry.working_directory))
    return fmt::format("its working directory {} is missing", entry.working_directory.string());
  for (const std::string& file : entry.constraints.required_files) {
    const std::filesystem::path path = entry.working_directory / file;
    if (!is_file(path) && !is_folder(path)) return fmt::format("its required file {} is missing", file);
  }
  return std::nullopt;
}

void Admission::has_ended(BinaryIndex binary, bool has_failed) {
  const Target& target = (*targets_)[binary];
  for (const std::string& fixture : target.entry.constraints.fixtures_set_up) {
    if (has_failed) failed_set_ups_.emplace(fixture, target.name);
  }
  for (const BinaryIndex successor : std::exchange(successors_[binary], {})) {
    if (--waits_for_[successor] == 0) ready_.push_back(successor);
  }
}

}  // namespace sanrun
