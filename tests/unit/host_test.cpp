#include <gtest/gtest.h>

#include "host/test_environment.hpp"
#include "os/files.hpp"
#include "os/kernel.hpp"
#include "os/paths.hpp"

namespace sanrun {
namespace {

void write_below(const ScratchFolder& folder, const std::string& name, std::string_view text) {
  std::filesystem::create_directories((folder.path() / name).parent_path());
  write_file(folder.path() / name, text);
}

TEST(CpuQuota, IsTheTightestOfAGroupAndItsParents) {
  const ScratchFolder mount;
  write_below(mount, "cpu.max", "max 100000\n");
  write_below(mount, "pod/cpu.max", "250000 100000\n");
  write_below(mount, "pod/job/cpu.max", "800000 100000\n");
  EXPECT_EQ(cgroup_cpu_quota(mount.path(), "0::/pod/job\n"), 3U);
  EXPECT_EQ(cgroup_cpu_quota(mount.path(), "0::/\n"), std::nullopt);
}

TEST(CpuQuota, IsReadFromVersionOneWhereAContainerSeesOnlyItsOwnGroup) {
  const ScratchFolder mount;
  write_below(mount, "cpu/cpu.cfs_quota_us", "50000\n");
  write_below(mount, "cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_cpu_quota(mount.path(), "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n"), 1U);
  EXPECT_EQ(cgroup_cpu_quota(mount.path(), "5:cpuset:/docker/1\n"), std::nullopt);
  write_below(mount, "cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroup_cpu_quota(mount.path(), "4:cpu,cpuacct:/\n"), std::nullopt);
}

TEST(Paths, AreTidiedOnlyWhereThatKeepsTheirMeaning) {
  const ScratchFolder folder;
  write_below(folder, "deep/er/file", "");
  std::filesystem::create_directory_symlink("deep/er", folder.path() / "link");
  EXPECT_EQ(absolute_path(folder.path() / "deep/../link/./"), folder.path() / "link");
  EXPECT_EQ(absolute_path(folder.path() / "link/../er"), folder.path() / "link/../er");
}

TEST(Paths, MatchInVersionOrderBelowAFolderOfAnyName) {
  const ScratchFolder folder;
  write_below(folder, "[a]*/llvm-19", "");
  write_below(folder, "[a]*/llvm-9", "");
  const std::filesystem::path odd = folder.path() / "[a]*";
  EXPECT_EQ(paths_matching(odd, "llvm-*"), (std::vector{odd / "llvm-9", odd / "llvm-19"}));
}

TEST(Preload, GoesBetweenTheSharedRuntimeAndTheUsers) {
  TestEnvironment environment{.binary = {.shared_runtime = "/rt/libasan.so.8"},
                              .variables = {{"LD_LIBRARY_PATH", "/mine"}},
                              .user_preload = "libmine.so"};
  add_preloads(environment, {"/my tools/libprobe.so"});
  const Environment expected = {{"LD_PRELOAD", "/rt/libasan.so.8:libprobe.so:libmine.so"},
                                {"LD_LIBRARY_PATH", "/mine:/my tools"}};
  EXPECT_EQ(environment.variables, expected);
  EXPECT_EQ(environment.preloaded_runtime, "");
}

TEST(Preload, StandsAloneWithoutASharedRuntime) {
  TestEnvironment environment;
  add_preloads(environment, {"/lib/libprobe.so"});
  EXPECT_EQ(environment.variables, (Environment{{"LD_PRELOAD", "/lib/libprobe.so"}}));
}

}  // namespace
}  // namespace sanrun
