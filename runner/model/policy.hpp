// The user's choices that shape verdicts.
#pragma once

#include <cstddef>
#include <limits>

namespace sanrun {

// How often each test runs.
struct Repeats {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  std::size_t times = 1;
  bool until_fail = false;  // then `times` is only the limit

  bool is_any() const { return times > 1; }
};

struct Policy {
  static constexpr std::size_t confirm_all = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t default_confirm = 12;

  std::size_t confirm = default_confirm;  // the budget: launches for rechecks that are not free
  std::size_t retries = 0;
  bool death_reports_fail = false;
  bool allow_skipped = false;
  // By a [[known]], a baseline or a later merge. A red run then needs witnesses too.
  bool red_may_be_excused = false;
  Repeats repeats;
};

}  // namespace sanrun
