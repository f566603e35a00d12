// How often and in what order the tests run, from sanrun's flags or else from GoogleTest's own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "launch/target.hpp"
#include "model/policy.hpp"
#include "settings/settings.hpp"

namespace sanrun {

struct RepeatAndShuffle {
  Repeats repeats;
  std::optional<std::uint32_t> seed;  // if anything uses one
  bool shuffles = false;

  // So that a rerun and a printed command get the same, with no variable and no new seed.
  void spell_out(Settings& settings) const;
};

// Draws a seed if none is given, and hands it to the targets. Throws UsageError.
RepeatAndShuffle choose_repeat_and_shuffle(const Settings& settings, const Environment& variables,
                                           std::vector<Target>& targets);

}  // namespace sanrun
