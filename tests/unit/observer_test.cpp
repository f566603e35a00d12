#include "observe/observer.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace sanrun {
namespace {

using probe::CheckKind;

constexpr std::string_view error_report =
    "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x1 at pc 0x1 bp 0x2 sp 0x3\n"
    "READ of size 4 at 0x1 thread T0\n"
    "    #0 0x1 in read /src/cache.cpp:5\n\n"
    "SUMMARY: AddressSanitizer: heap-use-after-free /src/cache.cpp:5 in read\n";

// Plays the probe of a GoogleTest binary whose run has S.A, S.B and S.C.
class FollowedProcess : public testing::Test {
 protected:
  void start(std::vector<TestIndex> batch) {
    batch_ = std::move(batch);
    observer_.emplace(ObserverSetup{.all_tests = &tests_,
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
    observer_->read_output(
        fmt::format("{}{}{:04x}{}", token_, static_cast<char>(kind), payload.size(), payload), 0);
  }

  // Returns the phase that it opens.
  std::uint64_t tell(std::string_view event) {
    send(probe::Kind::boundary, fmt::format("event={}\n", event));
    return observer_->timeline().current_phase_number();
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
    const probe::ObjectFact tag{0x1000, *leaking_phase};
    write_file(folder_.path() / "leaks.tags", {reinterpret_cast<const char*>(&tag), sizeof tag});
    send(probe::Kind::leak_check, fmt::format("{}1leaks", static_cast<char>(kind)));
  }

  void write_error(const std::string& file) { write_file(folder_.path() / file, error_report); }

  void print(std::string_view text) { observer_->read_output(text, 0); }

  ProcessOutcome finish(Ending ending) { return observer_->finish(ending, 7, 1); }

  ProcessOutcome finish_with_failed_test(int code) {
    tell("TestStart&name=A");
    send(probe::Kind::skipped, "0");
    tell("TestEnd&passed=0");
    tell("TestCaseEnd&passed=0");
    tell("TestProgramEnd&passed=0");
    send(probe::Kind::exit_code, std::to_string(code));
    return finish(Exited{code});
  }

  const Observer& observer() const { return *observer_; }

 private:
  std::string token_ = "#0123456789abcde";
  ScratchFolder folder_;
  TestList tests_{{{"S.A"}, {"S.B"}, {"S.C"}}, 0};
  std::unique_ptr<Adapter> adapter_ = adapter_for(Framework::gtest);
  std::vector<TestIndex> batch_;
  std::optional<Observer> observer_;
};

TEST_F(FollowedProcess, ATestOfTheRunThatWasNotAskedForIsAnOrdinaryRun) {
  start({1});
  pass("A");
  pass("B");
  EXPECT_TRUE(observer().timeline().ran_other_tests());
  EXPECT_FALSE(observer().runs_batch_in_order());
  EXPECT_EQ(finish(Interrupted{}).runs.size(), 2U);
}

TEST_F(FollowedProcess, AReportGoesToThePhaseInWhichItIsHandedOver) {
  start({0, 1});
  write_error("first");
  send(probe::Kind::report, "first");
  pass("A");
  tell("TestStart&name=B");
  write_error("second");
  send(probe::Kind::report, "second");
  const ProcessOutcome outcome = finish(Exited{1});
  ASSERT_EQ(outcome.outside_findings.size(), 1U);
  EXPECT_EQ(outcome.outside_findings[0].place, (Place{Place::Kind::suite_set_up, "S"}));
  EXPECT_TRUE(outcome.runs.at(0).findings.empty());
  EXPECT_EQ(outcome.runs.at(1).findings.at(0).kind, "heap-use-after-free");
  EXPECT_EQ(outcome.runs.at(1).status, Status::crashed);
}

TEST_F(FollowedProcess, AChildsReportGoesToTheTestThatStartedIt) {
  start({0, 1});
  const std::uint64_t parent = pass("A");
  pass("B");
  write_error(fmt::format("child-{:010}.8", parent));
  write_error("own.9");
  const ProcessOutcome outcome = finish(Interrupted{});
  EXPECT_EQ(outcome.runs.at(0).findings.size(), 1U);
  EXPECT_FALSE(outcome.runs.at(1).is_red());
  EXPECT_EQ(outcome.outside_findings.at(0).place, Place{Place::Kind::child});
}

TEST_F(FollowedProcess, APrintedReportIsOnlyOutput) {
  start({0});
  tell("TestStart&name=A");
  print(error_report);
  tell("TestEnd&passed=1");
  const ProcessOutcome outcome = finish(Interrupted{});
  EXPECT_FALSE(outcome.runs.at(0).is_red());
  EXPECT_TRUE(outcome.outside_findings.empty());
}

TEST_F(FollowedProcess, AReportThatIsMissingLeavesNoPass) {
  start({0});
  pass("A");
  send(probe::Kind::report, "gone");
  const ProcessOutcome outcome = finish(Interrupted{});
  EXPECT_EQ(outcome.runs.at(0).status, Status::not_run);
  EXPECT_EQ(outcome.problems.at(0).kind, ProblemSeen::Kind::no_verdict);
}

TEST_F(FollowedProcess, ACheckBeforeTheEndOnlySuspectsALeak) {
  start({0, 1});
  pass("A");
  check(CheckKind::boundary, pass("B"));
  const ProcessOutcome outcome = finish(Interrupted{});
  EXPECT_EQ(outcome.runs.at(0).leak_check, LeakCheck::done);
  EXPECT_EQ(outcome.runs.at(1).leak_check, LeakCheck::suspected);
  EXPECT_FALSE(outcome.runs.at(1).is_red());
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
  const std::size_t set_up = observer().timeline().current_phase_number();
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
