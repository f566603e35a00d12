#include "journal/sightings.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace sanrun {
namespace {

using Place = std::tuple<std::optional<TestIndex>, BinaryIndex, std::string, std::string>;
using SightingsByProcess = std::map<ProcessNumber, FindingSighted>;

Place place_of(const FindingSighted& sighting) {
  if (sighting.test) return {sighting.test, sighting.binary, "", ""};
  return {std::nullopt, sighting.binary, sighting.suite, sighting.place};
}

std::map<Place, SightingsByProcess> sum_within_processes(const std::vector<FindingSighted>& sightings) {
  std::map<Place, SightingsByProcess> places;
  for (const FindingSighted& sighting : sightings) {
    const auto [sum, is_new] = places[place_of(sighting)].emplace(sighting.process, sighting);
    if (is_new) continue;
    sum->second.bytes += sighting.bytes;
    sum->second.objects += sighting.objects;
  }
  return places;
}

// The first process's sighting, with the most that any process saw.
FindingSighted largest_of(const SightingsByProcess& processes) {
  FindingSighted largest = processes.begin()->second;
  for (const auto& [process, sighting] : processes) {
    largest.bytes = std::max(largest.bytes, sighting.bytes);
    largest.objects = std::max(largest.objects, sighting.objects);
  }
  return largest;
}

}  // namespace

void apply_sightings(const std::vector<FindingSighted>& sightings, FindingResult& finding) {
  std::uint64_t bytes = 0;
  std::uint64_t objects = 0;
  for (const auto& [place, processes] : sum_within_processes(sightings)) {
    const FindingSighted sighting = largest_of(processes);
    bytes += sighting.bytes;
    objects += sighting.objects;
    if (!sighting.test) {
      finding.outside_tests.push_back(sighting);
    } else if (finding.finding.is_advisory) {
      finding.tests.push_back(*sighting.test);
    } else if (!std::ranges::binary_search(finding.tests, *sighting.test)) {
      finding.allocated_during.push_back(sighting);
    }
  }
  if (bytes == 0 && objects == 0) return;
  finding.finding.bytes = bytes;
  finding.finding.objects = objects;
}

}  // namespace sanrun
