// A batch is the tests of one process, and why they are run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "model/enum_names.hpp"
#include "model/test.hpp"

namespace sanrun {

enum class Purpose : std::uint8_t {
  list,
  batch,    // the tests' first run
  again,    // their first run gave no verdict, say because no leak check covered it
  recheck,  // suspects, apart from what may have caused their failure
  retry,
  replay,    // suspects after the green tests that they first followed
  search,    // for the test that drops what another one allocated
  fixtures,  // finished tests, for the set-ups and tear-downs that no process saw to their end
};

inline std::string_view name_of(Purpose purpose) {
  constexpr EnumNames<Purpose, 8> names{
      {"list", "batch", "again", "recheck", "retry", "replay", "search", "fixtures"}};
  return names.name_of(purpose);
}

constexpr bool is_first_verdict(Purpose purpose) {
  return purpose == Purpose::batch || purpose == Purpose::again;
}

struct Batch {
  BinaryIndex binary = 0;
  Purpose purpose = Purpose::batch;
  std::vector<TestIndex> tests;      // ascending
  bool check_every_test = false;     // for leaks
  bool check_test_ends = false;      // also before each test's tear-downs, to see who drops a pointer
  bool retire_after_report = false;  // end the process after a report that its tool prints only once
  bool runs_alone = false;           // with no other process of the run beside it
  bool reports_to_stderr = false;    // without the probe: lets a death test see its child's report
  bool is_given = false;             // it repeats an earlier process, and is not spread over workers
  bool is_early = false;             // a recheck on an idle worker, for which no round waits
};

// How far a process has got with its batch.
struct Pace {
  std::size_t tests_started = 0;
  double startup_seconds = 0;
  double test_seconds = 0;     // since then
  double seconds_in_test = 0;  // of those, in the one that runs now
};

}  // namespace sanrun
