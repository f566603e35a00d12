// The user's choices that shape verdicts, and the budget of launches that they allow.
#pragma once

#include <cstddef>
#include <limits>

namespace sanrun {

struct Policy {
  static constexpr std::size_t confirm_all = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t default_confirm = 12;

  std::size_t confirm = default_confirm;  // launches to tell suspects apart, beyond the first recheck
  std::size_t retries = 0;
  bool death_reports_fail = false;
  bool allow_skipped = false;
};

class Budget {
 public:
  explicit Budget(std::size_t launches) : left_(launches) {}

  std::size_t left() const { return left_; }
  bool take() {
    if (left_ == 0) return false;
    --left_;
    return true;
  }

 private:
  std::size_t left_;
};

}  // namespace sanrun
