// The search for the earlier tests that make a later one fail.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/test.hpp"

namespace sanrun {

// `fails_after` runs these tests, which ascend, and then the victim. Each cause costs about log2(n) + 1
// calls. Gives no tests if the victim fails alone, and nothing if it does not fail.
std::optional<std::vector<TestIndex>> find_causes(
    std::vector<TestIndex> suspects, const std::function<bool(const std::vector<TestIndex>&)>& fails_after);

}  // namespace sanrun
