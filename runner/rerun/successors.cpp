#include "rerun/successors.hpp"

#include <algorithm>
#include <set>

namespace sanrun {
namespace {

// A test is named by its id.
std::set<Place> places_of(const FindingResult& found, const Results& results) {
  std::set<Place> places;
  const auto add = [&](TestIndex index) {
    const TestResult& test = results.tests[index];
    places.insert({.test = test_id(results.binaries[test.binary()].name, test.name())});
  };
  std::ranges::for_each(found.tests, add);
  for (const FindingSighted& sighting : found.allocated_during) {
    if (sighting.test) add(*sighting.test);
  }
  for (const FindingSighted& sighting : found.outside_tests) places.insert(sighting.place);
  return places;
}

}  // namespace

std::vector<const Finding*> successors_of(const FindingResult& found, const Results& earlier,
                                          const Results& later) {
  if (found.finding.tool != Tool::lsan) return {};
  const std::set<Place> places = places_of(found, earlier);
  std::vector<const Finding*> successors;
  for (const FindingResult& other : later.findings) {
    if (other.finding.tool != Tool::lsan || earlier.finding(other.finding.id) != nullptr) continue;
    if (std::ranges::any_of(places_of(other, later),
                            [&](const Place& place) { return places.contains(place); })) {
      successors.push_back(&other.finding);
    }
  }
  return successors;
}

}  // namespace sanrun
