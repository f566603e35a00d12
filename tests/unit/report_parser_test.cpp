#include "logs/report_parser.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "logs/saved_log.hpp"
#include "report/finding_text.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

const std::string freed_report =
    R"(==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x50 at pc 0x1 bp 0x2 sp 0x3
READ of size 4 at 0x50 thread T0
    #0 0x11 in __asan_memcpy (/w/t+0x11) (BuildId: ab)
    #1 0x12 in Tile::load(int) const /w/tile.cpp:12:3

freed by thread T0 here:
    #0 0x21 in free (/w/t+0x21)
    #1 0x22 in drop() /w/tile.cpp:20:3

SUMMARY: AddressSanitizer: heap-use-after-free (/w/t+0x11) in __asan_memcpy
Shadow bytes around the buggy address:
=>0x40: fa fa[fd]fa
Shadow byte legend (one shadow byte represents 8 application bytes):
  Addressable:           00
==41==ABORTING
)";

std::string leak_block_text(std::string_view directness, int bytes, std::string_view function) {
  return fmt::format(
      "{} leak of {} byte(s) in 1 object(s) allocated from:\n    #0 0x1 in malloc (/w/t+0x1)\n"
      "    #1 0x2 in {} /w/a.cpp:3:1\n\nObjects leaked above:\n0x5020 ({} bytes)\n\n",
      directness, bytes, function, bytes);
}

std::string leak_report_text(int pid) {
  return fmt::format("=={}==ERROR: LeakSanitizer: detected memory leaks\n\n{}{}", pid,
                     leak_block_text("Direct", 24, "grow()"), leak_block_text("Indirect", 40, "grow()")) +
         "SUMMARY: AddressSanitizer: 64 byte(s) leaked in 2 allocation(s).\n";
}

std::string usage_table_text(int count) {
  return fmt::format(
      "{0}\nSuppressions used:\n  count      bytes template\n{1:7}        128 f(int, int)\n{0}\n",
      std::string(53, '-'), count);
}

Finding sole_finding_in(std::string_view log) {
  const ParsedLog parsed = parse_reports(log);
  EXPECT_EQ(parsed.reports.size(), 1U) << log;
  return parsed.reports.at(0).finding;
}

TEST(ReportParser, ReadsAnErrorReport) {
  const Finding finding = sole_finding_in(freed_report + "later output\n");
  EXPECT_EQ(parse_reports(freed_report).reports.at(0).pid, 41);
  EXPECT_EQ(describe(finding), "heap-use-after-free in Tile::load at /w/tile.cpp:12: READ of size 4");
  EXPECT_EQ(format_stacks(finding, "> "),
            ">   #1 Tile::load at /w/tile.cpp:12\n>   (1 frame folded)\n"
            "> freed by thread T0 here:\n>   #1 drop at /w/tile.cpp:20\n>   (1 frame folded)\n");
  EXPECT_EQ(finding.text, freed_report.substr(0, freed_report.find("Shadow byte legend")));
}

TEST(ReportParser, ReadsLeakBlocksAndTheirObjects) {
  const ParsedLog log = parse_reports(leak_report_text(7));
  ASSERT_EQ(log.reports.size(), 2U);
  EXPECT_TRUE(log.leak_check_ran);
  EXPECT_FALSE(log.reports[0].indirect);
  const Report& owned = log.reports[1];
  EXPECT_TRUE(owned.indirect);
  EXPECT_EQ(owned.pid, 7);
  EXPECT_EQ(owned.objects, (std::vector<LeakedObject>{{0x5020, 40}}));
  EXPECT_EQ(describe(owned.finding), "memory-leak of 40 bytes in grow at /w/a.cpp:3");
  EXPECT_FALSE(contains(owned.finding.text, "0x5020"));
}

TEST(ReportParser, ALeakThatTwoProcessesPrintIsCountedOnce) {
  const auto found = tally_findings({parse_reports(leak_report_text(7) + leak_report_text(8))});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].finding.bytes, 64U);
  EXPECT_EQ(found[0].finding.objects, 2U);
}

TEST(ReportParser, AReportCutAtAnyByteIsStillAFinding) {
  for (const std::string& whole : {freed_report, leak_report_text(7)}) {
    const std::string kind = parse_reports(whole).reports.at(0).finding.kind;
    for (std::size_t size = whole.find("Sanitizer") + 9; size <= whole.size(); ++size) {
      const ParsedLog log = parse_reports(whole.substr(0, size));
      ASSERT_FALSE(log.reports.empty()) << size;
      if (size < whole.find('\n')) continue;
      EXPECT_EQ(log.reports.back().finding.kind, kind) << size;
    }
  }
}

TEST(ReportParser, ASummaryAloneIsAFinding) {
  EXPECT_EQ(describe(sole_finding_in("SUMMARY: AddressSanitizer: bad-free /w/a.c:8:3 in drop\n")),
            "bad-free in drop at /w/a.c:8");
  EXPECT_EQ(describe(sole_finding_in("SUMMARY: ThreadSanitizer: data race a.c:8 in add\n")),
            "data race in add at a.c:8");
  EXPECT_EQ(sole_finding_in("SUMMARY: LeakSanitizer: 9 byte(s) leaked in 1 allocation(s).").bytes, 9U);
}

TEST(ReportParser, AUbsanSummaryInAnotherLogIsNoSecondFinding) {
  const ParsedLog summary =
      parse_reports("SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior a.c:3:9 in \n");
  EXPECT_TRUE(summary.reports.empty());
  EXPECT_EQ(tally_findings({summary}).size(), 1U);
  const auto both = tally_findings({summary, parse_reports("a.c:3:9: runtime error: division by zero\n")});
  ASSERT_EQ(both.size(), 1U);
  EXPECT_EQ(both[0].finding.kind, "integer-divide-by-zero");
}

TEST(ReportParser, ChunksAndDamageChangeNothingBetweenReadings) {
  std::mt19937 random(1);
  const std::string_view marks = "\r\n\x1b[#():<>' 0";
  for (int round = 0; round < 100; ++round) {
    std::string log = freed_report + usage_table_text(2) + leak_report_text(7);
    for (int damage = 0; damage < round; ++damage)
      log[random() % log.size()] = marks[random() % marks.size()];
    ReportParser parser;
    for (std::size_t at = 0, size = 0; at < log.size(); at += size) {
      size = random() % 9;
      parser.feed(std::string_view(log).substr(at, size));
    }
    ASSERT_EQ(parser.finish(), parse_reports(log)) << log;
  }
}

TEST(ReportParser, OutputWithNoNewlineHidesNoReport) {
  const Finding clean = sole_finding_in(freed_report);
  EXPECT_EQ(sole_finding_in(std::string(300'000, '.') + freed_report).id, clean.id);
  EXPECT_EQ(sole_finding_in("ERROR: retrying" + freed_report).id, clean.id);
  std::string noisy = freed_report;
  noisy.insert(noisy.find("    #1"), "step #3 of 9");
  EXPECT_EQ(sole_finding_in(noisy), clean);
  EXPECT_EQ(sole_finding_in("working /w/a b.c:3:9: runtime error: division by zero").file, "/w/a b.c");
}

TEST(ReportParser, BoundsAReportsText) {
  std::string log = "==1==ERROR: AddressSanitizer: stack-overflow on address 0x1\n";
  for (int frame = 0; frame < 3000; ++frame) log += fmt::format("    #{} 0x1 in spin() /w/a.c:1\n", frame);
  const Finding finding = sole_finding_in(log);
  EXPECT_LT(finding.text.size(), 66'000U);
  EXPECT_TRUE(contains(finding.text, "sanrun cut"));
  EXPECT_EQ(finding.stacks.at(0).frames.size(), 256U);
}

TEST(ReportParser, KeepsCtestsInterleavedTestsApart) {
  const std::string leaks = leak_report_text(7);
  std::string log;
  for (std::string_view first = freed_report, second = leaks; !first.empty() || !second.empty();)
    log += fmt::format("1: {}\n2: {}\n", take_line(first), take_line(second));
  const ParsedLog parsed = parse_reports(log);
  ASSERT_EQ(parsed.reports.size(), 3U);
  EXPECT_EQ(parsed.reports[2].finding, sole_finding_in(freed_report));
}

TEST(ReportParser, ReadsADeviceReport) {
  const Finding finding = sole_finding_in(
      "==5==ERROR: AddressSanitizer: global-buffer-overflow on amdgpu device 1 at pc 0x7f\n"
      "READ of size 8 in workgroup id (2,0,0)\n"
      "  #0 0x7f in fetch(int) at /w/k.hip:4:2\n (inlined by) scale(float*) at /w/k.hip:9:5\n\n"
      "Thread ids and accessed addresses:\n00 : 0x70 01 : 0x78\n");
  EXPECT_EQ(finding.tool, Tool::asan);
  EXPECT_EQ(describe(finding),
            "global-buffer-overflow in fetch at /w/k.hip:4: READ of size 8 on amdgpu device 1");
  EXPECT_EQ(finding.signature, (std::vector<std::string>{"fetch", "scale"}));
}

TEST(ReportParser, AnUnknownKindIsAFinding) {
  EXPECT_EQ(sole_finding_in("==1==ERROR: AddressSanitizer: novel-misuse on 0x1").kind, "novel-misuse");
  EXPECT_EQ(sole_finding_in("WARNING: ThreadSanitizer: novel misuse (pid=3)").kind, "novel misuse");
  EXPECT_EQ(sole_finding_in("a.c:1:2: runtime error: novel misuse").kind, "undefined-behavior");
}

TEST(ReportParser, WarningsAndLookalikesAreNothing) {
  for (const std::string_view line : {
           "==1==WARNING: AddressSanitizer failed to allocate 0xffff bytes",
           "==1==Running thread 2 was not suspended. False leaks are possible.",
           "==1==WARNING: invalid path to external symbolizer!",
           "WARNING: ThreadSanitizer: memory layout is incompatible, possibly due to high-entropy ASLR.",
           "  Expected: contains regular expression \"ERROR: AddressSanitizer: heap-use-after-free\"",
           "panic: runtime error: index out of range",
           "-- ubsan: enabled",
           "AddressSanitizer:DEADLYSIGNAL",
       }) {
    EXPECT_EQ(parse_reports(line), ParsedLog{}) << line;
  }
}

TEST(ReportParser, KeepsTheLastUsageTableAndTsansMatches) {
  const ParsedLog log = parse_reports(usage_table_text(1) + usage_table_text(3) + "4 5 apples\n" +
                                      "ThreadSanitizer: Matched 1 suppressions (pid=4):\n2 race:^g$\n");
  EXPECT_EQ(log.suppression_hits,
            (std::vector<SuppressionHit>{{"leak:f(int, int)", 3, 128}, {"race:^g$", 2, 0}}));
  EXPECT_TRUE(log.leak_check_ran);
}

TEST(ReportParser, SeesTheLeakLimit) {
  EXPECT_FALSE(parse_reports(usage_table_text(4999)).leak_limit_reached);
  EXPECT_TRUE(parse_reports(usage_table_text(5000)).leak_limit_reached);
  EXPECT_TRUE(parse_reports(leak_block_text("Direct", 1, "f") + usage_table_text(4999)).leak_limit_reached);
  EXPECT_TRUE(parse_reports("Too many leaks! Only the first 5000 leaks").leak_limit_reached);
}

TEST(ReportParser, TellsALeakCheckThatRanFromOneThatFailed) {
  EXPECT_TRUE(parse_reports("==9==Processing thread 9.\n").leak_check_ran);
  const ParsedLog failed = parse_reports("==9==LeakSanitizer has encountered a fatal error.\n");
  EXPECT_FALSE(failed.leak_check_ran);
  EXPECT_TRUE(contains(failed.leak_check_failure.value_or(ToolFailure{}).remedy, "ptrace"));
}

TEST(ReportParser, AStartUpFailureHasARemedyAndIsNoFinding) {
  std::string endless;
  for (int line = 0; line < 50; ++line) endless += "AddressSanitizer:DEADLYSIGNAL\n";
  const std::vector<std::pair<std::string, std::string>> remedies{
      {endless, "mmap_rnd_bits"},
      {"t: error while loading shared libraries: libclang_rt.asan.so: cannot open", "--rocm"},
      {"==1==ASan runtime does not come first in initial library list; you should", "first in LD_PRELOAD"},
      {"==1==Your application is linked against incompatible ASan runtimes.", "static"},
      {"==1==ERROR: AddressSanitizer failed to allocate 0xdfff0001000 (1) bytes", "ulimit -v"},
      {"==1==ERROR: ThreadSanitizer setrlimit() failed 22", "ulimit -v"},
      {"FATAL: ThreadSanitizer: unexpected memory mapping 0x1-0x2", "setarch -R"},
      {"==1==AddressSanitizer: hard rss limit exhausted (1Mb vs 6Mb)", "raise"},
      {"AddressSanitizer: CHECK failed: asan_stack.cpp:1\n    #0 0x1 in f a.c:1", "malloc_context_size"},
  };
  for (const auto& [text, remedy] : remedies) {
    const ParsedLog log = parse_reports(text);
    const ToolFailure failure = log.startup_failure.value_or(ToolFailure{});
    EXPECT_TRUE(log.reports.empty()) << text;
    EXPECT_TRUE(contains(failure.remedy, remedy)) << text;
    EXPECT_FALSE(contains(failure.title, "==1==")) << text;
  }
}

TEST(ReportParser, HintsOnlyAtLikelyFalseAlarms) {
  const auto hint = [](const std::string& rest) {
    return hint_for(sole_finding_in("==1==ERROR: AddressSanitizer: " + rest));
  };
  const std::string mismatch =
      "alloc-dealloc-mismatch (operator new vs free) on 0x1\n #0 0x1 in free (/t+0x1)\n";
  EXPECT_TRUE(contains(hint("container-overflow on address 0x1"), "detect_container_overflow=0"));
  EXPECT_TRUE(contains(hint("odr-violation (0x1):"), "detect_odr_violation=1"));
  EXPECT_TRUE(contains(hint(mismatch + " #1 0x2  (/lib/libc++abi.so.1+0x2)"), "alloc_dealloc_mismatch=0"));
  EXPECT_EQ(hint(mismatch + " #1 0x2 in drop() /w/a.cpp:2"), "");
}

}  // namespace
}  // namespace sanrun
