"""The projects that are compared, and how each is built."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Project:
    name: str  # that of Debian's source package
    framework: str
    options: tuple[str, ...] = ()  # for CMake, without -D
    discover_in: str = ""  # a doctest target that the project gives no CTest entry
    slow_entries: tuple[str, ...] = ()  # CTestCustom.cmake hides these from both runners
    variables: tuple[str, ...] = ()  # NAME=VALUE, for both runners

    @property
    def notes(self) -> list[str]:
        notes = [f"Both runners get `{variable}`" for variable in self.variables]
        if self.slow_entries:
            notes.append("Both leave out the slow entries " + ", ".join(f"`{entry}`" for entry in self.slow_entries))
        if self.discover_in:
            notes.append(f"It has no entries of its own, so `doctest_discover_tests({self.discover_in})` is added")
        return notes


SLOW_IN_LEVELDB = [
    "DBTest.ApproximateSizes*",
    "DBTest.BloomFilter",
    "DBTest.CompactionsGenerateMultipleFiles",
    "DBTest.Fflush_Issue474",
    "DBTest.GetEncountersEmptyLevel",
    "DBTest.HiddenValuesAreRemoved",
    "DBTest.L0_CompactionBug*",
    "DBTest.MultiThreaded",
    "DBTest.NonWritableFileSystem",
    "DBTest.Randomized",
    "DBTest.RecoverDuringMemtableCompaction",
    "DBTest.RepeatedWritesToSameKey",
    "DBTest.SparseMerge",
    "Harness.Randomized*",
    "SkipTest.Concurrent?",
]

PROJECTS = {
    project.name: project
    for project in [
        Project(
            "leveldb",
            "GoogleTest",
            ("LEVELDB_BUILD_BENCHMARKS=OFF",),
            slow_entries=("autocompact_test", "fault_injection_test", "issue178_test", "issue320_test"),
            variables=(
                "GTEST_FILTER=-" + ":".join(SLOW_IN_LEVELDB),
                "BENCHMARK_FILTER=none",  # db_test runs benchmarks before its tests
            ),
        ),
        Project("console-bridge", "GoogleTest", ("WGET_EXE=OFF",)),  # with wget, its build downloads linters
        Project("spdlog", "Catch2", ("SPDLOG_BUILD_TESTS=ON", "SPDLOG_BUILD_EXAMPLE=OFF", "SPDLOG_FMT_EXTERNAL=ON")),
        Project("argh", "doctest", ("BUILD_EXAMPLES=OFF",), discover_in="argh_tests"),
        Project("box2d", "doctest", ("BOX2D_BUILD_TESTBED=OFF",), discover_in="unit_test"),
        Project(
            "schroedinger-coordgenlibs",
            "Boost.Test",
            ("COORDGEN_RIGOROUS_BUILD=OFF", "CMAKE_REQUIRE_FIND_PACKAGE_maeparser=ON"),  # never a download
        ),
        Project("cjson", "plain", ("ENABLE_CJSON_UTILS=ON", "ENABLE_CUSTOM_COMPILER_FLAGS=OFF")),
        Project("json-c", "plain", ("BUILD_STATIC_LIBS=OFF", "DISABLE_WERROR=ON")),
        Project("libyaml", "plain"),
        Project("tinyxml2", "plain"),
    ]
}
