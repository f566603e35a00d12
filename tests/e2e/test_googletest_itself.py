"""GoogleTest's own samples, with GoogleTest itself instrumented, as a project that builds it from source has it."""

from pathlib import Path

from support.builder import Toolchain

SOURCES = Path("/usr/src/googletest/googletest")
SAMPLES = ["sample1", "sample1_unittest", "sample2", "sample2_unittest", "sample3_unittest"]
PLANTED = """
#include <gtest/gtest.h>
int* volatile held;
TEST(Planted, Leaks) { held = new int[9]; held = nullptr; }
TEST(Planted, UsesFreedMemory) { held = new int; delete held; *held = 1; }
TEST(PlantedDeathTest, DiesInANewProcess) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_DEATH(abort(), "");
}
"""


def test_samples_in_four_shards_have_only_the_planted_bugs(sanrun):
    sources = [SOURCES / "src/gtest-all.cc", SOURCES / "src/gtest_main.cc"]
    sources += [SOURCES / f"samples/{name}.cc" for name in SAMPLES]
    flags = [f"-I{SOURCES}", f"-I{SOURCES}/include"]
    binary = Toolchain("gcc-shared").build("samples", *map(str, sources), PLANTED, flags=flags, gtest=False)

    shards = [sanrun.run("--shard", f"{index}/4", binary, out=f"shard-{index}") for index in range(1, 5)]
    assert sorted(name for shard in shards for name in shard.tests) == sorted(sanrun("list", binary).stdout.splitlines())
    assert {name: status for shard in shards for name, status in shard.not_passed.items()} == {
        "Planted.Leaks": "failed",
        "Planted.UsesFreedMemory": "crashed",
    }
