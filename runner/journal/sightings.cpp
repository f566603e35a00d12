#include "journal/sightings.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace sanrun {
namespace {

using PlaceKey = std::tuple<std::optional<TestIndex>, BinaryIndex, Place>;

PlaceKey place_of(const FindingSighted& sighting) {
  if (sighting.test) return {sighting.test, 0, {}};
  return {std::nullopt, sighting.binary, sighting.place};
}

// For each place the first process's sighting, with the most that any process saw.
std::map<PlaceKey, FindingPlace> largest_by_place(const std::vector<FindingSighted>& sightings) {
  std::map<std::pair<PlaceKey, ProcessNumber>, FindingPlace> sums;
  for (const FindingSighted& sighting : sightings) {
    const auto [sum, is_new] =
        sums.try_emplace({place_of(sighting), sighting.process}, FindingPlace{sighting});
    ++sum->second.sites;
    if (is_new) continue;
    sum->second.seen.bytes += sighting.bytes;
    sum->second.seen.objects += sighting.objects;
    std::ranges::copy(sighting.parts, std::back_inserter(sum->second.seen.parts));
  }
  std::map<PlaceKey, FindingPlace> places;
  for (const auto& [key, sum] : sums) {
    FindingPlace& largest = places.try_emplace(key.first, sum).first->second;
    if (sum.seen.objects > largest.seen.objects) largest.seen.parts = sum.seen.parts;
    largest.seen.bytes = std::max(largest.seen.bytes, sum.seen.bytes);
    largest.seen.objects = std::max(largest.seen.objects, sum.seen.objects);
    largest.sites = std::max(largest.sites, sum.sites);
  }
  return places;
}

// One stack can leak in a known test, and for a new reason in the memory of another.
bool is_doing_of_blamed_test(const Results& results, const FindingResult& finding, TestIndex seen_in) {
  const TestResult& test = results.tests[seen_in];
  return !results.run_of(test).holds_whole_processes ||
         std::ranges::any_of(test.verdict().cleared, [&](const Clearing& clearing) {
           return clearing.cause == Clearing::Cause::shared_gpu ||
                  (clearing.test && std::ranges::binary_search(finding.tests, *clearing.test));
         });
}

}  // namespace

void apply_sightings(FindingResult& finding) {
  std::uint64_t bytes = 0;
  std::uint64_t objects = 0;
  for (const auto& [place, largest] : largest_by_place(finding.sightings)) {
    const FindingSighted& sighting = largest.seen;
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

bool had_id(const FindingResult& finding, std::string_view id) {
  const auto has_part = [&](const FindingSighted& sighting) {
    return std::ranges::count(sighting.parts, id, &LeakPart::former_id) > 0;
  };
  return finding.finding.id == id || std::ranges::any_of(finding.sightings, has_part);
}

std::vector<FindingPlace> places_of(const Results& results, const FindingResult& finding) {
  const auto split_of = [&](BinaryIndex binary) {
    return results.is_merged ? results.runs[results.binaries[binary].run].split : 0;
  };
  std::map<PlaceKey, FindingPlace> by_place = largest_by_place(finding.sightings);
  std::vector<FindingPlace> places;
  std::set<std::size_t> blaming;
  // Where it was not sighted, as in a test that dropped a pointer, it has its former id but no size.
  std::vector<LeakPart> own_part;
  if (!finding.finding.parts.empty()) own_part = {{finding.finding.parts.front().former_id}};
  for (const TestIndex test : finding.tests) {
    const FindingSighted unseen{.binary = results.tests[test].binary(), .test = test, .parts = own_part};
    const auto seen = by_place.extract(place_of(unseen));
    places.push_back(seen ? seen.mapped() : FindingPlace{unseen});
    blaming.insert(split_of(unseen.binary));
  }
  std::set<std::size_t> placed = blaming;
  for (auto& [key, place] : by_place) {
    place.is_incidental = place.seen.test && blaming.contains(split_of(place.seen.binary)) &&
                          is_doing_of_blamed_test(results, finding, *place.seen.test);
    placed.insert(split_of(place.seen.binary));
    places.push_back(std::move(place));
  }
  for (const ProcessNumber number : finding.loose_in) {
    const auto is_blamed = [&](TestIndex test) { return std::ranges::binary_search(finding.tests, test); };
    if (finding.outside_tests.empty() && std::ranges::none_of(results.tests_started_in(number), is_blamed))
      placed.erase(split_of(results.processes.at(number).binary));
  }
  for (const BinaryIndex binary : finding.found_in) {
    if (placed.insert(split_of(binary)).second) places.push_back({{.binary = binary, .parts = own_part}});
  }
  return places;
}

}  // namespace sanrun
