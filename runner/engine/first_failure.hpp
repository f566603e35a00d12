// Watches for the failure that ends a run under --fail-fast or --until-fail. A foreseen one does not.
#pragma once

#include <functional>
#include <string>

#include "launch/target.hpp"
#include "model/outcome.hpp"

namespace sanrun {

// Whether a [[known]] or a baseline is likely to excuse this. The test's name is empty outside tests.
using IsForeseen = std::function<bool(const Target&, std::string_view test, const TestRun&)>;

class FirstFailure {
 public:
  explicit FirstFailure(IsForeseen is_foreseen) : is_foreseen_(std::move(is_foreseen)) {}

  // Of a process that may still be running.
  void look_at_tests(const Target& target, const ProcessOutcome& outcome);
  void look_outside_tests(const Target& target, const ProcessOutcome& outcome);

  bool has_come() const { return !place_.empty(); }
  // Its test, or else its binary.
  const std::string& place() const { return place_; }

 private:
  IsForeseen is_foreseen_;
  std::string place_;
};

}  // namespace sanrun
