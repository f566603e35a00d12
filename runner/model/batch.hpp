// A batch is the tests of one process, and why they are run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/enum_names.hpp"
#include "model/test.hpp"

namespace sanrun {

enum class Purpose : std::uint8_t {
  list,
  batch,    // tests that have no result yet
  recheck,  // red tests, to see what makes them red
  witness,  // finished tests of a process that was cut off, to see their tear-downs and exit
  naming,   // leaking tests, only for their whole stacks
};

inline constexpr EnumNames<Purpose, 5> purpose_names{{"list", "batch", "recheck", "witness", "naming"}};

inline std::string_view name_of(Purpose purpose) { return purpose_names.name_of(purpose); }

enum class LeakChecks : std::uint8_t {
  now_and_then,
  between_tests,
  around_tests,  // also before each test's tear-downs, to see who drops a pointer
};

// What may run at the same time.
enum class Company : std::uint8_t { any, other_entries, none };

struct Batch {
  BinaryIndex binary = 0;
  Purpose purpose = Purpose::batch;
  std::vector<TestIndex> tests;  // ascending
  LeakChecks leak_checks = LeakChecks::now_and_then;
  Company company = Company::any;
  bool reports_to_stderr = false;          // without the probe: lets a death test see its child's report
  bool selects_nothing = false;            // beside a listing: shows what the program does outside its tests
  bool is_given = false;                   // it repeats an earlier process, and is not spread over workers
  bool retire_after_report = false;        // end the process after a report that its tool prints only once
  std::optional<std::size_t> repetitions;  // in this one process; chosen at its launch unless given
  bool is_shortened = false;  // its repetitions end before the one that crashed, so a pass clears nothing
  ProcessNumber names_leaks_of = 0;
  bool keeps_libraries = false;  // loaded, so that their frames have names
  auto operator<=>(const Batch&) const = default;
};

// A launch that would answer an open question.
struct Experiment {
  enum class Price : std::uint8_t {
    free,
    budget,  // it can change a test's status
    spare,   // from the budget too, but it only explains a test that stays red
  };
  Batch batch;
  Price price = Price::free;
  std::size_t repetition = 0;  // the same batch is launched again only under a new number
};

// How far a process has got with its batch.
struct Pace {
  std::size_t tests_started = 0;
  double startup_seconds = 0;
  double test_seconds = 0;     // since then
  double seconds_in_test = 0;  // of those, in the one that runs now
};

}  // namespace sanrun
