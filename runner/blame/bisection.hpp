// The search for the tests that bring a trouble about: those that break a later one, or drop a pointer.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/test.hpp"

namespace sanrun {

// Whether the trouble shows with these tests, which ascend.
using Trial = std::function<bool(const std::vector<TestIndex>&)>;

// Each cause costs about log2(n) + 1 trials, and the same answers lead to the same trials. Gives no tests if
// the trouble needs none, and nothing if it does not show with all of them.
std::optional<std::vector<TestIndex>> find_causes(std::vector<TestIndex> suspects, const Trial& fails_after);

}  // namespace sanrun
