"""Nothing that went wrong in a process is lost, whichever test or place it came from."""

import pytest
from test_frameworks import FRAMEWORKS, build

BOOST_HEAD = """
#define BOOST_TEST_DYN_LINK
#define BOOST_TEST_MODULE dependencies
#include <boost/test/unit_test.hpp>
using namespace boost::unit_test;
static char* volatile sink;
static void leak() { sink = new char[33]; sink = nullptr; }
"""
DEPENDENCIES = BOOST_HEAD + """
BOOST_AUTO_TEST_CASE(fails) { if (getenv("CRASH")) abort(); BOOST_TEST(1 == 2); }
BOOST_AUTO_TEST_CASE(after_failure, *depends_on("fails")) {}
BOOST_AUTO_TEST_CASE(leaks) { leak(); }
BOOST_AUTO_TEST_CASE(after_leak, *depends_on("leaks")) {}
BOOST_AUTO_TEST_CASE(overflows) { sink = new char[1]; sink[1] = 0; }
BOOST_AUTO_TEST_CASE(after_overflow, *depends_on("overflows")) {}

BOOST_AUTO_TEST_SUITE(idle)
BOOST_AUTO_TEST_CASE(far_after_off, *depends_on("idle/after_off")) { abort(); }
BOOST_AUTO_TEST_CASE(off, *disabled()) { abort(); }
BOOST_AUTO_TEST_CASE(after_off, *depends_on("idle/off")) { abort(); }
BOOST_AUTO_TEST_SUITE(suite_after_off, *depends_on("idle/off"))
BOOST_AUTO_TEST_CASE(inside) { abort(); }
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_CASE(after_suite, *depends_on("idle/suite_after_off")) { abort(); }
BOOST_AUTO_TEST_SUITE(partly_off)
BOOST_AUTO_TEST_CASE(off, *disabled()) { abort(); }
BOOST_AUTO_TEST_CASE(on) {}
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_CASE(after_partly_off, *depends_on("idle/partly_off")) { abort(); }
BOOST_AUTO_TEST_SUITE_END()

static void set_up() { if (getenv("LEAK")) leak(); }
BOOST_AUTO_TEST_SUITE(prepared, *fixture(&set_up))
BOOST_AUTO_TEST_CASE(passes) {}
BOOST_AUTO_TEST_SUITE_END()

static void bad_set_up() { BOOST_TEST(1 == 2); }
BOOST_AUTO_TEST_SUITE(ill_prepared, *fixture(&bad_set_up))
BOOST_AUTO_TEST_CASE(aborts) { abort(); }
BOOST_AUTO_TEST_SUITE_END()
"""


@pytest.fixture
def dependencies(one_toolchain):
    return one_toolchain.build("dependencies", DEPENDENCIES, link_flags=["-lboost_unit_test_framework"], gtest=False)


def suite_with(folder, binary, *known):
    entries = "".join(f'[[known]]\n{entry}\nreason = "tracked"\n' for entry in known)
    (folder / "suite.toml").write_text(f'format = 1\n[[test]]\nbinary = "{binary}"\n{entries}')
    return "--suite", "suite.toml"


def titles(run):
    return [problem["title"] for problem in run.results["problems"]]


@pytest.mark.parametrize("env, status", [({}, "failed"), ({"CRASH": 1}, "crashed")])
def test_failure_of_an_unselected_dependency_is_a_problem(sanrun, dependencies, mode, env, status):
    run = sanrun.run(*mode, dependencies, "--filter", "after_failure", env=env)
    assert (run.code, run.red, titles(run)) == (1, set(), [f"fails ran although it was not selected: {status}"])
    assert ("1 == 2" if status == "failed" else "SIGABRT") in run.console


@pytest.mark.parametrize("test, dependency, kind", [("after_leak", "leaks", "memory-leak"), ("after_overflow", "overflows", "heap-buffer-overflow")])
def test_report_of_an_unselected_dependency_is_a_finding(sanrun, dependencies, test, dependency, kind):
    run = sanrun.run(dependencies, "--filter", test)
    assert (run.code, run.red, run.kinds, titles(run)) == (1, set(), [kind], [])
    assert f"in {dependency}, which ran although it was not selected" in run.console
    assert run.findings[0]["id"] == sanrun.run(dependencies, "--filter", dependency).findings[0]["id"]


def test_known_failure_excuses_an_unselected_dependency(sanrun, dependencies, tmp_path):
    selection = "--filter", "after_failure:after_leak"
    assert sanrun.run(*suite_with(tmp_path, dependencies, 'test = ["fails", "leaks"]'), *selection).code == 0
    assert sanrun.run(*suite_with(tmp_path, dependencies, 'test = ["fails", "after_*"]'), *selection).code == 1
    assert sanrun.run(*suite_with(tmp_path, dependencies, 'test = ["leaks", "after_*"]'), *selection).code == 1


@pytest.mark.parametrize("earlier", ["fails:leaks", "after_failure:after_leak"])
def test_baseline_excuses_an_unselected_dependency_that_was_red_alike(sanrun, dependencies, earlier):
    sanrun.run(dependencies, "--filter", earlier, out="before")
    words = dependencies, "--baseline", "before", "--filter"
    assert sanrun.run(*words, "after_failure:after_leak").code == 0
    assert sanrun.run(*words, "fails:leaks").code == 0
    assert sanrun.run(*words, "after_failure", env={"CRASH": 1}).code == 1


OVERWRITES_FILTER = """
#include <gtest/gtest.h>
#include <unistd.h>
TEST(Earlier, Skips) { GTEST_SKIP() << "not here"; }
TEST(S, Passes) {}
TEST(S, Other) { if (getenv("HANG")) pause(); EXPECT_FALSE(getenv("FAIL")); }
int main(int count, char** words) {
  testing::InitGoogleTest(&count, words);
  if (!testing::GTEST_FLAG(list_tests)) testing::GTEST_FLAG(filter) = "*";
  return RUN_ALL_TESTS();
}
"""


def test_main_that_overwrites_the_filter(sanrun, one_toolchain, mode):
    words = *mode, one_toolchain.build("overwrites", OVERWRITES_FILTER), "--filter", "S.Passes", "--timeout", "2s"
    assert sanrun.run(*words).verdicts == (0, {})
    for variable, status in [("FAIL", "failed"), ("HANG", "timeout")]:
        run = sanrun.run(*words, env={variable: 1})
        assert (run.code, run.red, titles(run)) == (1, set(), [f"S.Other ran although it was not selected: {status}"])


def test_boost_test_that_depends_on_a_disabled_one_is_disabled(sanrun, dependencies):
    run = sanrun.run(dependencies, "--filter", "idle/*", "--isolate", "test")
    assert (run.code, len(run.tests)) == (0, 8)
    assert {name for name, status in run.statuses.items() if status != "skipped"} == {"idle/partly_off/on"}


def test_mended_leak_in_a_boost_fixture_is_fixed(sanrun, dependencies):
    words = dependencies, "--filter", "prepared/*"
    assert sanrun.run(*words, env={"LEAK": 1}, out="before").kinds == ["memory-leak"]
    assert len(sanrun.run(*words, "--baseline", "before").results["fixed_findings"]) == 1


def test_failed_boost_set_up_shows_though_its_suite_never_ends(sanrun, dependencies, tmp_path):
    run = sanrun.run(*suite_with(tmp_path, dependencies, 'test = "*/aborts"'), "--filter", "ill_prepared/*")
    assert (run.code, titles(run)) == (1, ["the set-up of suite ill_prepared failed"])


OVERFLOWS = "volatile int big = 2147483647;\nint main() { big = big + 1; }\n"
ACTS_IN_PLACES = """
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int big = 2147483647;
static void overflow() { big = big + 1; }
static void act(const char* place) {
  const std::string how = getenv(place) ? getenv(place) : "";
  if (how == "runs") system(getenv("HELPER"));
  if (how == "forks" && fork() == 0) { overflow(); _exit(0); }
  if (how == "overflows" || how == "aborts" || how == "exits") overflow();
  if (how == "aborts") abort();
  if (how == "exits") exit(1);
  wait(nullptr);
}
struct S : testing::Test {
  static void SetUpTestSuite() { act("SET_UP"); }
  static void TearDownTestSuite() { act("TEAR_DOWN"); }
};
TEST_F(S, Acts) { act("IN_TEST"); }
int main(int count, char** words) {
  testing::InitGoogleTest(&count, words);
  if (!testing::GTEST_FLAG(list_tests)) act("MAIN");
  return RUN_ALL_TESTS();
}
"""


@pytest.fixture
def acts_in_places(toolchain):
    return toolchain.build("acts", ACTS_IN_PLACES, sanitize="address,undefined")


@pytest.mark.parametrize("how", ["runs", "forks"])
@pytest.mark.parametrize("place", ["MAIN", "SET_UP", "TEAR_DOWN", "IN_TEST"])
def test_ubsan_report_from_a_child(sanrun, toolchain, acts_in_places, mode, place, how):
    helper = toolchain.build("helper", OVERFLOWS, sanitize="address,undefined", gtest=False)
    run = sanrun.run(*mode, acts_in_places, env={place: how, "HELPER": helper})
    assert (run.code, run.kinds) == (1, ["signed-integer-overflow"])
    if place != "IN_TEST":
        assert run.red == set()
    elif not mode:
        assert run.red == {"S.Acts"}


@pytest.mark.parametrize("how", ["aborts", "exits"])
def test_known_report_that_the_process_survived_does_not_excuse_its_death(sanrun, acts_in_places, tmp_path, how):
    [finding] = sanrun.run(acts_in_places, env={"TEAR_DOWN": how}).findings
    run = sanrun.run(*suite_with(tmp_path, acts_in_places, f'finding = "{finding["id"]}"'), env={"TEAR_DOWN": how})
    assert run.code == 1 and "in the tear-down of suite S" in titles(run)[0]


ENDS_LATE = """
#include <gmock/gmock.h>
#include <unistd.h>
#include <thread>
struct Clock { MOCK_METHOD(int, now, ()); };
Clock* installed;
char* volatile sink;
int shared;
TEST(S, Passes) {}
TEST(S, KeepsItsMock) { installed = new Clock; EXPECT_CALL(*installed, now()); installed->now(); }
TEST(S, ExitsLate) { atexit([] { puts("the handler's words"); exit(5); }); }
TEST(S, Leaks) { sink = new char[48]; sink = nullptr; }
TEST(S, Fails) { FAIL(); }
TEST(S, Races) { std::thread other([] { ++shared; }); usleep(50000); ++shared; other.join(); }
int main(int count, char** words) {
  testing::InitGoogleMock(&count, words);
  const int code = RUN_ALL_TESTS();
  return getenv("CODE") && !testing::GTEST_FLAG(list_tests) ? atoi(getenv("CODE")) : code;
}
"""
KNOWN_BUGS = 'test = ["S.Leaks", "S.Fails", "S.Races"]'


@pytest.mark.parametrize("known", ["S.Leaks", "S.Fails"])
def test_exit_handler_does_not_hide_behind_a_known_test(sanrun, toolchain, tmp_path, known):
    words = *suite_with(tmp_path, toolchain.build("ends-late", ENDS_LATE, link_flags=["-lgmock"]), KNOWN_BUGS), "-j1", "--filter"
    assert sanrun.run(*words, f"S.Passes:{known}").code == 0
    for culprit, code, last_words in [("S.KeepsItsMock", 1, "used in test S.KeepsItsMock"), ("S.ExitsLate", 5, "the handler's words")]:
        run = sanrun.run(*words, f"{culprit}:{known}")
        assert (run.code, titles(run)) == (1, [f"the process exited with code {code} after the last test"])
        assert last_words in run.console


def test_leak_does_not_explain_what_main_returns(sanrun, one_toolchain, tmp_path):
    suite = suite_with(tmp_path, one_toolchain.build("ends-late", ENDS_LATE, link_flags=["-lgmock"]), KNOWN_BUGS)
    run = sanrun.run(*suite, "--filter", "S.Leaks", env={"CODE": 1})
    assert (run.code, titles(run)) == (1, ["the process exited with code 1 after the last test"])


@pytest.mark.parametrize("options", ["", "exitcode=9"])
def test_race_explains_only_tsans_own_exit_code(sanrun, one_toolchain, tmp_path, options):
    binary = one_toolchain.build("ends-late", ENDS_LATE, sanitize="thread", link_flags=["-lgmock"])
    words = *suite_with(tmp_path, binary, KNOWN_BUGS), "-j1", "--env", f"TSAN_OPTIONS={options}", "--filter"
    assert sanrun.run(*words, "S.Races").verdicts == (0, {"S.Races": "failed"})
    assert titles(sanrun.run(*words, "S.KeepsItsMock:S.Races")) == ["the process exited with code 1 after the last test"]


def wrapper(folder, script):
    path = folder / "launch"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return "--wrap", path


# Without the probe, two ranks that open and close a log in the very same instants look like one.
TWO_RANKS = '"$@" & first=$!\nsleep 0.02\n"$@"; second=$?\nwait $first && exit $second'
ONE_RANK = 'exec "$@"'


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_several_ranks_are_refused_and_one_is_not(sanrun, one_toolchain, tmp_path, framework, mode):
    words = *mode, build(one_toolchain, framework), "-j1", "--filter", "*first:*fails"
    run = sanrun.run(*wrapper(tmp_path, TWO_RANKS), *words)
    assert (run.code, set(run.statuses.values())) == (3, {"not-run"})
    assert "several processes (ranks)" in titles(run)[0] and "--framework plain" in run.console

    run = sanrun.run(*wrapper(tmp_path, ONE_RANK), *words)
    assert (run.code, sorted(run.statuses.values()), titles(run)) == (1, ["failed", "passed"], [])


HAS_CHILDREN = """
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>
char* volatile sink;
TEST(S, Dies) { EXPECT_DEATH(abort(), ""); }
TEST(S, DiesInANewProgram) { testing::GTEST_FLAG(death_test_style) = "threadsafe"; EXPECT_DEATH(abort(), ""); }
TEST(S, Forks) { if (fork() == 0) _exit(0); wait(nullptr); }
TEST(S, RunsItselfWithItsOwnFlags) {
  std::string command;
  for (const std::string& word : testing::internal::GetArgvs()) {
    if (word != "--gtest_stream_result_to=127.0.0.1:1") command += "'" + word + "' ";  // only the probe answers there
  }
  EXPECT_EQ(system((command + "--gtest_filter=S.Forks --gtest_output=").c_str()), 0);
}
TEST(Bug, Leaks) { sink = new char[48]; sink = nullptr; }
"""


def test_children_are_no_ranks(sanrun, one_toolchain, tmp_path, mode):
    binary = one_toolchain.build("has-children", HAS_CHILDREN)
    run = sanrun.run(*mode, *wrapper(tmp_path, ONE_RANK), binary, "-j1", "--filter", "S.*")
    assert (run.verdicts, titles(run)) == ((0, {}), [])


def test_reports_of_ranks_belong_to_no_test(sanrun, one_toolchain, tmp_path, mode):
    words = *mode, *wrapper(tmp_path, TWO_RANKS), one_toolchain.build("has-children", HAS_CHILDREN)
    run = sanrun.run(*words, "--filter", "Bug.*")
    assert (run.verdicts, run.findings) == ((3, {"Bug.Leaks": "not-run"}), []) and "leak" in run.results["problems"][0]["detail"]
    run = sanrun.run(*words, "--framework", "plain", "--", "--gtest_filter=Bug.*")
    assert (run.verdicts, run.kinds, titles(run)) == ((1, {"has-children": "failed"}), ["memory-leak"], [])


def test_wrapper_may_put_a_failure_in_its_own_words(sanrun, dependencies, tmp_path):
    run = sanrun.run(*wrapper(tmp_path, '"$@" || exit 1'), *suite_with(tmp_path, dependencies, 'test = "fails"'), "--filter", "fails")
    assert (run.verdicts, titles(run)) == ((0, {"fails": "failed"}), [])
