// Where in a process something showed that belongs to none of the run's tests. Baselines match on it.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace sanrun {

struct Place {
  enum class Kind : std::uint8_t {
    unknown,
    listing,
    start_up,
    global_set_up,
    suite_set_up,
    suite_tear_down,  // or between its tests
    global_tear_down,
    after_last_test,
    child,
    being_ended,
    one_of_several_processes,
    unselected_test,
    test_or_its_twin,  // which no filter can leave out
    stray_test,
    server,  // which the process left running
  };
  Kind kind = Kind::unknown;
  std::string suite;  // where known
  std::string test;   // by name, for the kinds that have one
  auto operator<=>(const Place&) const = default;

  // Empty for any other kind.
  std::string unselected_test() const { return kind == Kind::unselected_test ? test : ""; }
};

// Words such as "in the set-up of suite Gemm".
std::string describe(const Place& place);

}  // namespace sanrun
