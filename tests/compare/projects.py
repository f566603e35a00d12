"""The projects that are compared, and how each is built."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Project:
    name: str  # that of Debian's source package
    framework: str
    options: tuple[str, ...] = ()  # for CMake, without -D
    test_folder: str = "."  # where ctest runs, within the build folder
    discover_in: str = ""  # a doctest target that the project gives no CTest entry
    slow_entries: tuple[str, ...] = ()  # CTestCustom.cmake hides these from both runners
    slow_boost_tests: tuple[tuple[str, str], ...] = ()  # file and name; disabled in the source when it is fetched
    variables: tuple[str, ...] = ()  # NAME=VALUE, for both runners

    @property
    def notes(self) -> list[str]:
        notes = [f"Both runners get `{variable}`" for variable in self.variables]
        notes += [f"The slow `{name}` is disabled in the source" for _, name in self.slow_boost_tests]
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
        Project("console-bridge", "GoogleTest", ("BUILD_TESTING=ON", "WGET_EXE=OFF")),  # wget would fetch linters
        Project("spdlog", "Catch2", ("SPDLOG_BUILD_TESTS=ON", "SPDLOG_BUILD_EXAMPLE=OFF", "SPDLOG_FMT_EXTERNAL=ON")),
        Project("argh", "doctest", ("BUILD_EXAMPLES=OFF",), discover_in="argh_tests"),
        Project("olm", "doctest", test_folder="tests"),
        Project(
            "schroedinger-coordgenlibs",
            "Boost.Test",
            ("COORDGEN_RIGOROUS_BUILD=OFF", "CMAKE_REQUIRE_FIND_PACKAGE_maeparser=ON"),  # never a download
            slow_boost_tests=(("test/test_coordgen.cpp", "testMinimizedRingsShape"),),
        ),
        Project("cjson", "plain", ("ENABLE_CJSON_UTILS=ON", "ENABLE_CUSTOM_COMPILER_FLAGS=OFF")),
        Project("json-c", "plain", ("BUILD_STATIC_LIBS=OFF", "DISABLE_WERROR=ON"), variables=("USE_VALGRIND=0",)),
        Project("libyaml", "plain"),
        Project("tinyxml2", "plain"),
    ]
}
