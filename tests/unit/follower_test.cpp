#include "observe/follower.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace sanrun {
namespace {

using probe::CheckKind;

// Plays the probe of a GoogleTest binary whose run has S.A, S.B and S.C.
class FollowedProcess : public testing::Test {
 protected:
  void start(std::vector<TestIndex> batch) {
    batch_ = std::move(batch);
    follower_.emplace(FollowPlan{.all_tests = &tests_,
                                 .tests = batch_,
                                 .folder = folder_.path(),
                                 .log = folder_.path() / "log",
                                 .token = token_,
                                 .adapter = adapter_.get(),
                                 .reader = adapter_->reader({}),
                                 .uses_probe = true,
                                 .checks_leaks = true});
    send(probe::Kind::hello, "1117");
    tell("TestProgramStart");
    tell("TestCaseStart&name=S");
  }

  void send(probe::Kind kind, std::string_view payload) {
    follower_->take_output(
        fmt::format("{}{}{:04x}{}", token_, static_cast<char>(kind), payload.size(), payload), 0);
  }

  // Returns the phase that it opens.
  std::uint64_t tell(std::string_view event) {
    send(probe::Kind::boundary, fmt::format("event={}\n", event));
    return follower_->timeline().current_phase_number();
  }

  std::uint64_t pass(std::string_view test) {
    const std::uint64_t phase = tell(fmt::format("TestStart&name={}", test));
    tell("TestEnd&passed=1");
    return phase;
  }

  void check(CheckKind kind, std::optional<std::uint64_t> leaking_phase = {}) {
    if (!leaking_phase) return send(probe::Kind::leak_check, fmt::format("{}0", static_cast<char>(kind)));
    write_file(folder_.path() / "leaks",
               "==7==ERROR: LeakSanitizer: detected memory leaks\n\n"
               "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
               "    #0 0x1 in fill /src/cache.cpp:3\n\n"
               "Objects leaked above:\n0x000000001000 (8 bytes)\n\n"
               "SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).\n");
    const probe::Tag tag{0x1000, *leaking_phase};
    write_file(folder_.path() / "leaks.tags", {reinterpret_cast<const char*>(&tag), sizeof tag});
    send(probe::Kind::leak_check, fmt::format("{}1leaks", static_cast<char>(kind)));
  }

  ProcessOutcome finish(Ending ending) { return follower_->finish(ending, 7, 1); }

  ProcessOutcome finish_with_failed_test(int code) {
    tell("TestStart&name=A");
    send(probe::Kind::skipped, "0");
    tell("TestEnd&passed=0");
    tell("TestCaseEnd&passed=0");
    tell("TestProgramEnd&passed=0");
    send(probe::Kind::exit_code, std::to_string(code));
    return finish(Exited{code});
  }

  const Follower& follower() const { return *follower_; }

 private:
  std::string token_ = "#0123456789abcde";
  ScratchFolder folder_;
  TestList tests_{{{"S.A"}, {"S.B"}, {"S.C"}}, 0};
  std::unique_ptr<Adapter> adapter_ = adapter_for(Framework::gtest);
  std::vector<TestIndex> batch_;
  std::optional<Follower> follower_;
};

TEST_F(FollowedProcess, ATestOfTheRunThatWasNotAskedForIsAnOrdinaryRun) {
  start({1});
  pass("A");
  pass("B");
  EXPECT_TRUE(follower().timeline().ran_other_tests());
  EXPECT_FALSE(follower().runs_batch_in_order());
  EXPECT_EQ(finish(Interrupted{}).runs.size(), 2U);
}

TEST_F(FollowedProcess, ChecksOnBothSidesOfATestShowWhatItDropped) {
  start({0, 1, 2});
  const std::uint64_t allocating = pass("A");
  pass("B");
  check(CheckKind::boundary);
  tell("TestStart&name=C");
  check(CheckKind::test_end, allocating);
  tell("TestEnd&passed=1");
  tell("TestCaseEnd&passed=1");
  tell("TestProgramEnd&passed=1");
  check(CheckKind::final, allocating);
  const TestRun run = finish(Exited{0}).runs.front();
  EXPECT_EQ(run.dropped_by, 2U);
  EXPECT_TRUE(run.was_clean_at_its_end);
  EXPECT_EQ(run.findings.size(), 1U);
}

TEST_F(FollowedProcess, NoTestDroppedWhatASetUpMayHave) {
  start({0, 1});
  const std::uint64_t allocating = pass("A");
  check(CheckKind::boundary);
  tell("TestCaseEnd&passed=1");
  tell("TestCaseStart&name=S");
  tell("TestStart&name=B");
  check(CheckKind::test_end, allocating);
  EXPECT_EQ(finish(Interrupted{}).runs.front().dropped_by, std::nullopt);
}

TEST_F(FollowedProcess, ACrashLeavesItsSuiteOpenAndASetUpsLeakUnproven) {
  start({0, 1});
  const std::size_t set_up = follower().timeline().current_phase_number();
  pass("A");
  tell("TestCaseEnd&passed=1");
  tell("TestCaseStart&name=S");
  tell("TestStart&name=B");
  check(CheckKind::dying, set_up);
  const ProcessOutcome outcome = finish(Signalled{SIGABRT});
  EXPECT_EQ(outcome.unproven_leaks.size(), 1U);
  ASSERT_EQ(outcome.suites.size(), 2U);
  EXPECT_TRUE(outcome.suites[0].has_ended);
  EXPECT_FALSE(outcome.suites[1].has_ended);
  EXPECT_EQ(outcome.suites[1].first_run, 1U);
  EXPECT_EQ(outcome.suites[1].end_run, 2U);
}

TEST_F(FollowedProcess, TheFrameworksCodeForFailedTestsLeavesNoDoubt) {
  start({0});
  EXPECT_FALSE(finish_with_failed_test(1).exit_code_is_in_doubt);
}

TEST_F(FollowedProcess, AnotherCodeFromMainIsInDoubt) {
  start({0});
  const ProcessOutcome outcome = finish_with_failed_test(3);
  EXPECT_TRUE(outcome.exit_code_is_in_doubt);
  EXPECT_TRUE(outcome.problems.empty());
}

}  // namespace
}  // namespace sanrun
