#include <gtest/gtest.h>

#include "report/console_summary.hpp"
#include "report/live_console.hpp"
#include "sample_run.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string summary_of_sample(const SampleRun& run) {
  const Results results = run.results();
  return console_summary(results, Reruns(results, "out"), "out", false);
}

TEST(ConsoleSummary, ShowsAFindingOnceForAllItsTests) {
  EXPECT_EQ(summary_of_sample(SampleRun({"A.a", "A.b", "A.c"})
                                  .finds_leak()
                                  .leaks_in(0)
                                  .ends_as(1, Status::passed)
                                  .leaks_in(2)
                                  .end()),
            "\nFINDING 1/1 memory-leak of 128 bytes in make_workspace [9f2c41d07be3]\n"
            "  in A.a, A.c\n"
            "  rerun: sanrun run '/my build/gemm-test' --filter A.a\n"
            "\nFAILED run of 3 tests: 1 passed, 2 failed, 1 finding; 1 process in 2.0 s; "
            "results in out\n");
}

TEST(ConsoleSummary, StaysShortAndHarmlessWhateverTestsPrint) {
  constexpr TestIndex count = 100;
  SampleRun run(std::vector<std::string>(count, "A.a"));
  for (TestIndex test = 0; test < count; ++test) {
    run.add(AttemptSeen{
        test,
        {.process = 1, .status = Status::failed, .message = "::error::\x1b[2J\n" + std::string(10000, 'x')}});
  }
  const std::string text = summary_of_sample(run.end());
  EXPECT_LT(text.size(), 50000U);
  EXPECT_TRUE(contains(text, "80 more red tests"));
  EXPECT_TRUE(contains(text, "\n    \\::error::\\x1b[2J\n"));
}

TEST(LiveConsole, NamesTheShardAndThenEachRedVerdictOnce) {
  LiveConsole console(false, false);
  Fold fold;
  std::string text;
  SampleRun run({"A.a", "A.b"});
  for (const Event& event : run.ends_as(0, Status::passed).finds_leak().leaks_in(1).leaks_in(1).events) {
    fold.add(event);
    text += console.after(event, fold.so_far());
  }
  EXPECT_EQ(text,
            "sanrun run of 2 tests in gemm-test, 1 job\n"
            "   failed A.b: memory-leak in make_workspace\n");
}

TEST(LiveConsole, KeepsACiLogAliveWhileOneTestHangs) {
  LiveConsole console(false, false);
  const Results results;
  std::string text;
  for (int second = 0; second < 300; ++second) {
    const double now = second;
    text += console.tick({.seconds = now, .total = 1, .running = {{"A.hangs", now}}}, results, 80);
  }
  EXPECT_EQ(split(text, '\n').size(), 11U);
  EXPECT_TRUE(text.ends_with("[4 min 40 s] 0/1 tests; for 4 min 40 s: A.hangs\n")) << text;
}

TEST(LiveConsole, EstimatesFromThePaceAfterStartUpAndFitsTheTerminal) {
  LiveConsole console(true, false);
  const Results results;
  console.tick({.seconds = 100, .done = 1, .total = 41}, results, 80);
  const Progress later{.seconds = 110, .done = 21, .total = 41};
  EXPECT_EQ(console.tick(later, results, 80),
            "\r[==========          ] 1 min 50 s 21/41 tests, about 10.0 s left\x1b[K");
  EXPECT_EQ(console.tick(later, results, 6), "\r[====\x1b[K");
  EXPECT_EQ(console.erase_bar(), "\r\x1b[K");
}

}  // namespace
}  // namespace sanrun
