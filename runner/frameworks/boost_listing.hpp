// Reads the graph that Boost.Test prints for --list_content=DOT.
//
// Naming a test to Boost.Test also enables all that it depends on. So a test that the bare binary would skip
// for a disabled dependency is listed as disabled, and is never named.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/boost_log.hpp"

namespace sanrun {

struct BoostListing {
  std::vector<TestCase> tests;
  BoostLog::ExpectedFailures expected_failures;
};

// Nothing if the graph is not whole.
std::optional<BoostListing> read_boost_listing(std::string_view graph);

}  // namespace sanrun
