#include "model/place.hpp"

namespace sanrun {

std::string describe(const Place& place) {
  switch (place.kind) {
    case Place::Kind::listing:
      return "while it listed its tests";
    case Place::Kind::start_up:
      return "before the first test, in main or a global";
    case Place::Kind::global_set_up:
      return "in the global set-up";
    case Place::Kind::suite_set_up:
      return "in the set-up of suite " + place.suite;
    case Place::Kind::suite_tear_down:
      if (place.suite.empty()) return "between tests, or in the global tear-down";
      return "in the tear-down of suite " + place.suite + ", or between its tests";
    case Place::Kind::global_tear_down:
      return "in the global tear-down, or between suites";
    case Place::Kind::after_last_test:
      return "after the last test";
    case Place::Kind::child:
      return "in a child process";
    case Place::Kind::being_ended:
      return "as the process was being ended";
    case Place::Kind::one_of_several_processes:
      return "in one of several processes";
    case Place::Kind::unselected_test:
      return "in " + place.test + ", which ran although it was not selected";
    case Place::Kind::test_or_its_twin:
      return "in " + place.test + ", or in a test that always runs with it";
    case Place::Kind::stray_test:
      return "in a test that ran out of turn";
    case Place::Kind::server:
      return "in a process that it left running";
    case Place::Kind::unknown:
      break;
  }
  return place.suite.empty() ? "outside any test" : "outside any test, in suite " + place.suite;
}

}  // namespace sanrun
