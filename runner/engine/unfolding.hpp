// CTest's tests are folded into one entry on a guess, before their binary is listed. The listing settles it.
#pragma once

#include <vector>

#include "engine/listing.hpp"

namespace sanrun {

// Each folded test that cannot be run through the adapter becomes a plain target, with CTest's own command.
void unfold_unlisted_tests(std::vector<Target>& targets, std::vector<Listing>& listings);

}  // namespace sanrun
