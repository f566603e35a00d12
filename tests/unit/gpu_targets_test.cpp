#include <gtest/gtest.h>

#include "gpu/code_fit.hpp"
#include "gpu/targets.hpp"
#include "host/gpu_code.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

TEST(GpuTargets, AreNamedInHexAfterTheMajorVersion) {
  EXPECT_EQ(arch_of_kfd_version(90010), "gfx90a");
  EXPECT_EQ(arch_of_kfd_version(90402), "gfx942");
  EXPECT_EQ(arch_of_kfd_version(110501), "gfx1151");
  EXPECT_EQ(arch_of_kfd_version(0), "");
}

TEST(GpuTargets, BelongToAGenericByTheTableAndNotByTheirDigits) {
  EXPECT_TRUE(arch_matches("gfx11-generic", "gfx1154"));
  EXPECT_FALSE(arch_matches("gfx11-generic", "gfx1170"));
  EXPECT_FALSE(arch_matches("gfx9-generic", "gfx90a"));
  EXPECT_FALSE(arch_matches("gfx12-generic", "gfx1250"));
}

TEST(GpuTargets, MatchInAnyCaseAndWithAnyFeatures) {
  for (const char* pattern : {"gfx942", " GFX942\r", "gfx94x", "gfx94X-dcgpu", "GFX94X-ALL", "dcgpu-all"}) {
    EXPECT_TRUE(arch_matches(pattern, "Gfx942:sramecc+:xnack-")) << pattern;
    EXPECT_FALSE(arch_matches(pattern, "gfx1100")) << pattern;
  }
  for (const char* pattern : {"", "x", "gfx", "gfx94", "-all"}) {
    EXPECT_FALSE(arch_matches(pattern, "gfx942")) << pattern;
  }
  EXPECT_TRUE(arch_matches("gfx11X", "gfx1199"));
}

TEST(GpuTargets, OfAFamily) {
  EXPECT_EQ(join(targets_of_family("gfx103X-igpu"), " "), "gfx1033 gfx1035 gfx1036");
  EXPECT_EQ(join(targets_of_family("gfx110X-all"), " "), "gfx1100 gfx1101 gfx1102 gfx1103");
  EXPECT_EQ(join(targets_of_family("dcgpu-all"), " "), "gfx908 gfx90a gfx942 gfx950 gfx1250");
  EXPECT_EQ(join(targets_of_family("gfx1151"), " "), "gfx1151");
  EXPECT_TRUE(targets_of_family("gfx94X-igpu").empty());
  for (const std::string& name : known_arch_names()) EXPECT_FALSE(targets_of_family(name).empty()) << name;
}

TEST(GpuTargets, SupportXnackOnlyWhereTheDriverDoes) {
  for (const char* arch : {"gfx908", "gfx90a", "gfx950"}) EXPECT_TRUE(supports_xnack(arch)) << arch;
  for (const char* arch : {"gfx1010", "gfx1201", "sm_90"}) EXPECT_FALSE(supports_xnack(arch)) << arch;
}

TestEnvironment asan_program(std::set<std::string> targets, const Environment& variables = {}) {
  TestEnvironment environment{.binary = {.path = "/bin/gemm"}, .variables = variables};
  environment.binary.add_sanitizer(Tool::asan);
  environment.binary.gpu_modules = {
      {.path = "/bin/gemm", .offload = {std::move(targets)}, .has_checks = true}};
  return environment;
}

std::string advice_for(const TestEnvironment& environment, std::string_view arch) {
  std::vector<std::string> lines;
  for (const GpuAdvice& advice : check_gpu_code(environment, arch)) {
    lines.push_back((advice.is_fatal ? "fatal: " : "") + advice.text + "; " + advice.remedy);
  }
  return join(lines, "\n");
}

const Environment xnack_on = {{"HSA_XNACK", "1"}};
const Environment xnack_off = {{"HSA_XNACK", "0"}};

TEST(CodeFit, IsFatalWhereNothingFits) {
  EXPECT_EQ(advice_for(asan_program({"gfx11-generic", "gfx90a"}), "gfx1170"),
            "fatal: gemm has no GPU code for gfx1170, only for gfx11-generic, gfx90a; build it with "
            "--offload-arch=gfx1170, or run it on another GPU");
  EXPECT_EQ(advice_for(asan_program({"gfx90a:xnack+"}, xnack_off), "gfx90a"),
            "fatal: gemm has no GPU code for gfx90a with HSA_XNACK=0, only for gfx90a:xnack+; pass --env "
            "HSA_XNACK=1, or build it with --offload-arch=gfx90a:xnack-");
  EXPECT_TRUE(advice_for(asan_program({"gfx9-4-generic:xnack-"}, xnack_on), "gfx950").starts_with("fatal"));
  EXPECT_TRUE(advice_for(asan_program({"gfx1010:xnack+"}, xnack_on), "gfx1010").starts_with("fatal"));
}

TEST(CodeFit, SaysNothingWhereCodeMayFit) {
  EXPECT_EQ(advice_for(asan_program({"gfx11-generic"}), "gfx1154"), "");
  EXPECT_EQ(advice_for(asan_program({"gfx11-generic"}), "gfx1155"), "");
  EXPECT_EQ(advice_for(asan_program({"amdgcnspirv"}), "gfx942"), "");
  EXPECT_EQ(advice_for(asan_program({"gfx90a:xnack-"}), "gfx90a"), "");
  EXPECT_EQ(advice_for(asan_program({"gfx908:xnack-"}, xnack_on), "gfx908"), "");
  EXPECT_EQ(advice_for(asan_program({"gfx90a"}), "sm_90"), "");
  EXPECT_EQ(advice_for(asan_program({}), "gfx942"), "");
}

TEST(CodeFit, HeedsAGpuThatPassesForAnother) {
  EXPECT_EQ(advice_for(asan_program({"gfx1030"}, {{"HSA_OVERRIDE_GFX_VERSION", "10.3.0"}}), "gfx1031"), "");
  EXPECT_TRUE(advice_for(asan_program({"gfx1030"}, {{"HSA_OVERRIDE_GFX_VERSION_1", "10.3.0"}}), "gfx1031")
                  .starts_with("gemm has no GPU code"));
}

TEST(CodeFit, WarnsOfOneFileThatDoesNotFit) {
  TestEnvironment environment = asan_program({"gfx90a"});
  environment.binary.gpu_modules.push_back({.path = "/lib/libblas.so", .offload = {{"gfx942"}}});
  EXPECT_TRUE(advice_for(environment, "gfx942").starts_with("gemm has no GPU code for gfx942"));
  EXPECT_TRUE(advice_for(environment, "gfx90a").starts_with("gemm: libblas.so has no GPU code for gfx90a"));
}

TEST(CodeFit, IsNeverFatalWhereTargetsCannotBeRead) {
  TestEnvironment environment = asan_program({"gfx90a"}, {{"ROCM_KPACK_PATH", "/other.kpack"}});
  environment.binary.gpu_modules[0].is_kpack = true;
  EXPECT_TRUE(advice_for(environment, "gfx942")
                  .starts_with("gemm has GPU code whose targets cannot be read, so it may not fit gfx942: in "
                               "gemm, ROCM_KPACK_PATH names other archives"));
}

TEST(DeviceChecks, AreMissedWithTheReason) {
  const std::set<std::string> targets = {"gfx942:xnack+", "gfx908:xnack+", "gfx90a", "gfx1100"};
  EXPECT_EQ(advice_for(asan_program(targets, xnack_on), "gfx942"), "");
  EXPECT_PRED2(contains, advice_for(asan_program(targets, xnack_on), "gfx90a"), "no xnack+ code for gfx90a");
  EXPECT_PRED2(contains, advice_for(asan_program(targets, xnack_on), "gfx1100"), "gfx1100 has no XNACK");
  EXPECT_PRED2(contains, advice_for(asan_program(targets, xnack_on), "gfx908"), "noretry=0");
  EXPECT_PRED2(contains, advice_for(asan_program({"gfx942:xnack+", "gfx9-4-generic"}, xnack_off), "gfx942"),
               "unchecked: HSA_XNACK is 0");
}

TEST(DeviceChecks, AreNotMissedInAHostOnlyBuild) {
  for (const char* arch : {"gfx90a", "gfx942", "gfx1100"}) {
    for (const Environment& mode : {xnack_on, xnack_off}) {
      EXPECT_EQ(advice_for(asan_program({"gfx90a:xnack+", "gfx90a:xnack-", "gfx942", "gfx1100"}, mode), arch),
                "");
    }
  }
}

}  // namespace
}  // namespace sanrun
