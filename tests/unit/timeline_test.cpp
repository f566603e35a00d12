#include "observe/timeline.hpp"

#include <gtest/gtest.h>

#include "os/files.hpp"

namespace sanrun {
namespace {

// The run has the tests A and B.
class TimelineOfAProcess : public testing::Test {
 protected:
  // Returns the place of the phase that the event opens.
  Place tell(const FrameworkEvent& event) {
    timeline.open_phase(++now);
    timeline.take(event, now);
    return timeline.place_of(timeline.last_phase());
  }

  static Timeline::NamedTest find(std::string_view name) {
    if (name != "A" && name != "B") return {};
    return {name == "A" ? 0 : 1, true};
  }

  ScratchFolder folder;
  OutputLog log{folder.path() / "log", 1000};
  Timeline timeline{1, find, log};
  double now = 0;
};

TEST_F(TimelineOfAProcess, GivesEachStretchOutsideTestsItsPlace) {
  using Kind = Place::Kind;
  EXPECT_EQ(timeline.place_of(timeline.last_phase()), Place{Kind::start_up});
  EXPECT_EQ(tell(ProgramStarted{}), Place{Kind::global_set_up});
  EXPECT_EQ(tell(SuiteStarted{"S"}), (Place{Kind::suite_set_up, "S"}));
  EXPECT_EQ(tell(TestStarted{"Other"}), (Place{Kind::unselected_test, "", "Other"}));
  EXPECT_EQ(tell(TestEnded{true}), (Place{Kind::suite_tear_down, "S"}));
  EXPECT_EQ(tell(SuiteEnded{true}), Place{Kind::global_tear_down});
  EXPECT_EQ(tell(ProgramEnded{true}), Place{Kind::after_last_test});
  EXPECT_TRUE(timeline.outcome().runs.empty());
  EXPECT_EQ(timeline.outcome().startup_seconds, 2);
}

TEST_F(TimelineOfAProcess, GivesAFailedTestOnlyItsOwnMessagesAndOutput) {
  tell(SuiteStarted{"S"});
  timeline.take(Remark{"s.cpp:1", "of the set-up"}, now);
  log.write("before");
  tell(TestStarted{"A"});
  log.write("own");
  timeline.take(Remark{"a.cpp:2", "wrong"}, now);
  tell(TestEnded{.passed = false, .skipped = false});
  log.write("after");
  const TestRun& run = timeline.outcome().runs.at(0);
  EXPECT_EQ(run.status, Status::failed);
  EXPECT_EQ(run.message, "a.cpp:2: wrong");
  EXPECT_EQ(run.output, "own");
  EXPECT_EQ(timeline.suites().at(0).set_up_remarks, "s.cpp:1: of the set-up");
}

TEST_F(TimelineOfAProcess, KeepsAFailureThroughARepeatThatPasses) {
  tell(SuiteStarted{"S"});
  for (const bool passed : {false, true}) {
    tell(TestStarted{"A"});
    tell(TestEnded{.passed = passed, .seconds = 1, .skipped = false});
  }
  ASSERT_EQ(timeline.outcome().runs.size(), 1U);
  EXPECT_EQ(timeline.outcome().runs[0].status, Status::failed);
  EXPECT_EQ(timeline.outcome().runs[0].seconds, 2);
}

TEST_F(TimelineOfAProcess, DoesNotGuessBetweenASkipAndAFailure) {
  tell(SuiteStarted{"S"});
  tell(TestStarted{"A"});
  tell(TestEnded{.passed = false});
  tell(TestStarted{"B"});
  timeline.tell_skipped(true);
  tell(TestEnded{.passed = false});
  EXPECT_TRUE(timeline.outcome().runs.at(0).may_be_skip);
  EXPECT_EQ(timeline.outcome().runs.at(1).status, Status::skipped);
  EXPECT_EQ(timeline.red_runs(), 0U);
}

TEST_F(TimelineOfAProcess, CountsNothingThatComesAsItIsBeingEnded) {
  tell(SuiteStarted{"S"});
  tell(TestStarted{"A"});
  timeline.freeze();
  tell(TestEnded{true});
  tell(TestStarted{"B"});
  EXPECT_EQ(timeline.last_phase(), (Phase{Phase::Kind::test, 0}));
  EXPECT_EQ(timeline.finished_runs(), 0U);
  EXPECT_EQ(timeline.outcome().runs.size(), 1U);
}

}  // namespace
}  // namespace sanrun
