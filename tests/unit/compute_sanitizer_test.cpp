// The reports of real runs are read in tests/e2e/test_parse.py. These are the cases that those lack.
#include <gtest/gtest.h>

#include "gpu_faults/gpu_reports.hpp"
#include "gpu_faults/readers.hpp"

namespace sanrun {
namespace {

std::string marked(std::initializer_list<std::string_view> lines) {
  std::string log;
  for (const std::string_view line : lines) log.append("========= ").append(line).append("\n");
  return log;
}

TEST(ComputeSanitizer, ThreadsAtOnePlaceAreOneFindingInOldAndNewForms) {
  const auto found = parse_compute_sanitizer(
      marked({"Invalid __global__ read of size 8 bytes", "    at 0x70 in /src/a.cu:5:ns::scale(int *)",
              "    by thread (1,0,0) in block (0,0,0)", "    Address 0x7f00 is misaligned",
              "    Saved host backtrace up to driver entry point at kernel launch time",
              "    Host Frame:/src/a.cu:20:main [0x8a3b]", "               in /src/app", "",
              "Invalid __global__ read of size 8 bytes", "    at ns::scale(int *)+0x70 in a.cu:5", "",
              "Invalid __global__ read of size 8 bytes", "    at other(int *)+0x70"}));
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].summary, "Invalid __global__ read of size 8 bytes, misaligned");
  EXPECT_EQ(std::tie(found[0].function, found[0].file, found[0].line),
            std::tuple("ns::scale", "/src/a.cu", 5));
  const Frame launch{.function = "main",
                     .file = "/src/a.cu",
                     .line = 20,
                     .module = "/src/app",
                     .offset = 0x8a3b,
                     .is_user_code = true};
  EXPECT_EQ(found[0].stacks.at(1).frames, std::vector{launch});
  EXPECT_EQ(found[1].function, "other");
}

TEST(ComputeSanitizer, LeaksFromOnePlaceAreSummed) {
  const std::string leak =
      marked({"Leaked 1,024 bytes at 0x7f00", "        Host Frame: fill() [0x12] in app", ""});
  const auto found = parse_compute_sanitizer(leak + leak);
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(std::tie(found[0].bytes, found[0].objects), std::tuple(2048U, 2U));
}

TEST(ComputeSanitizer, WhatItDoesNotKnowIsStillAFinding) {
  for (const std::string& log :
       {marked({"Tensor trouble", "    at mma()+0x10"}), marked({"Tensor trouble", "    in detail"}),
        marked({"COMPUTE-SANITIZER", "Tensor trouble", "ERROR SUMMARY: 10 errors"})}) {
    const auto found = parse_compute_sanitizer(log);
    ASSERT_EQ(found.size(), 1) << log;
    EXPECT_EQ(found[0].kind, "unknown-error");
  }
}

TEST(ComputeSanitizer, AFailedCallIsAFindingUnlessAStoppedKernelExplainsIt) {
  const std::string call = marked(
      {"Program hit cudaErrorLaunchFailure (error 719) due to ...", "    Host Frame: main [0x1] in app"});
  const std::string kernel = marked({"Invalid __global__ read", "    at f()+0x1", "    by thread (0,0,0)"});
  EXPECT_EQ(parse_compute_sanitizer(call).at(0).kind, "api-error");
  EXPECT_EQ(parse_compute_sanitizer(kernel + call).size(), 1);
  EXPECT_EQ(parse_compute_sanitizer(kernel + marked({"COMPUTE-SANITIZER"}) + call).size(), 2);
}

TEST(ComputeSanitizer, NoticesAndOtherProgramsRulesAreNoFindings) {
  for (const std::string& log :
       {marked({"COMPUTE-SANITIZER", "Target application returned an error", "ERROR SUMMARY: 0 errors"}),
        marked({"ERROR SUMMARY: 2 errors"}), marked({"2 passed =========", "A title"}),
        std::string("[==========] Running 1 test\n====================\n")}) {
    EXPECT_TRUE(parse_compute_sanitizer(log).empty()) << log;
    EXPECT_EQ(compute_sanitizer_failure(log), std::nullopt) << log;
  }
}

TEST(ComputeSanitizer, AnUncheckedProgramIsAFailureOfTheTool) {
  const std::string log =
      marked({"COMPUTE-SANITIZER", "Error: Device not supported. See the documentation", "",
              "Program hit cudaErrorUnknown (error 999)", "", "ERROR SUMMARY: 2 errors"});
  EXPECT_TRUE(parse_compute_sanitizer(log).empty());
  EXPECT_TRUE(compute_sanitizer_failure(log).has_value());
}

TEST(ComputeSanitizer, ReadsALongFrameThatHasNoPlace) {
  std::string frame;
  while (frame.size() < 60'000) frame += "a in ";
  const auto findings = parse_compute_sanitizer("========= Barrier error\n=========     at " + frame + "b\n");
  EXPECT_TRUE(findings.at(0).stacks.at(0).frames.at(0).function == frame + "b");
}

}  // namespace
}  // namespace sanrun
