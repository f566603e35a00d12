#include "blame/bisection.hpp"

#include <numeric>

namespace sanrun {

// The shortest beginning of the suspects that still shows the trouble ends in a cause. The others lie before
// it.
std::optional<std::vector<TestIndex>> find_causes(std::vector<TestIndex> suspects, const Trial& fails_after) {
  std::vector<TestIndex> causes;
  const auto fails_with_first = [&](std::size_t count) {
    std::vector<TestIndex> tests(suspects.begin(), suspects.begin() + static_cast<std::ptrdiff_t>(count));
    tests.insert(tests.end(), causes.begin(), causes.end());
    return fails_after(tests);
  };
  if (!fails_with_first(suspects.size())) return std::nullopt;
  while (!fails_with_first(0)) {
    if (suspects.empty()) return std::nullopt;
    std::size_t too_few = 0;
    std::size_t enough = suspects.size();
    while (too_few + 1 < enough) {
      const std::size_t middle = std::midpoint(too_few, enough);
      (fails_with_first(middle) ? enough : too_few) = middle;
    }
    causes.insert(causes.begin(), suspects[enough - 1]);
    suspects.resize(enough - 1);
  }
  return causes;
}

}  // namespace sanrun
