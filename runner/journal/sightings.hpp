// Joins the places where one finding showed, so that a recheck does not count its bytes twice.
#pragma once

#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// `finding.tests` must be filled in, and ascending.
void apply_sightings(FindingResult& finding);

// Also where release 0.1.0 gave that id to a part of it.
bool had_id(const FindingResult& finding, std::string_view id);

// Somewhere that a finding must be excused, if it is not to gate. With no test and no place, it is a run
// that found it and could not tell where.
struct FindingPlace {
  FindingSighted seen;         // with the most bytes and objects that any process saw there
  std::uint64_t sites = 0;     // the most reports, which for a leak are stacks
  bool is_incidental = false;  // a test that is not blamed, since another one is
};

std::vector<FindingPlace> places_of(const Results& results, const FindingResult& finding);

}  // namespace sanrun
