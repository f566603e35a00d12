// Joins the places where one finding showed, so that a recheck does not count its bytes twice.
#pragma once

#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// `finding.tests` must be filled in, and ascending.
void apply_sightings(const std::vector<FindingSighted>& sightings, FindingResult& finding);

}  // namespace sanrun
