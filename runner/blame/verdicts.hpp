// Each test's verdict, as a function of its binary's observations. A test is red while any trouble of it is
// open, and only one thing clears a trouble: a run without it, behind the same tests but for red ones.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "blame/observation.hpp"

namespace sanrun {

enum class Trouble : std::uint8_t {
  failure,  // an assertion, a crash, a hang or an error report
  leak,     // of memory that the test allocated
  set_up,   // its set-up failed
};
inline constexpr std::array all_troubles{Trouble::failure, Trouble::leak, Trouble::set_up};

// What is known about one kind of trouble in one test.
struct Question {
  std::vector<Run> open;    // the runs that showed it, and that nothing has cleared
  bool is_settled = false;  // no experiment can clear them all
  bool has_gone = false;    // some run lacked it
  std::size_t returns = 0;  // how often it has shown since
};

// A test that has not simply been green.
struct Suspect {
  std::vector<Run> runs;
  Verdict verdict;
  Question failure;
  Question leak;
  Question set_up;
  bool has_result = false;
  bool has_failed_unprovoked = false;  // with no red test before it
  bool may_be_flaky = false;           // a pass would still count as a retry

  bool stays_red() const { return failure.is_settled || leak.is_settled; }
  const Question& question(Trouble trouble) const;
};

struct Verdicts {
  std::vector<std::pair<TestIndex, Status>> untroubled;
  std::map<TestIndex, Suspect> suspects;
  std::map<const Observation*, std::size_t> first_reds;  // the position of the first step of a red test

  bool is_red(TestIndex test) const;
  bool follows_red_test(const Run& run) const;
  // Of a death that may have come before the run began. The test before it tells, once it has run again.
  enum class Death : std::uint8_t { own, in_doubt, of_previous_test };
  Death whose_death(const Run& run) const;
};

// It has every test that `history` has a step of, and points into `history`.
Verdicts verdicts_of(History history, std::size_t retries);

}  // namespace sanrun
