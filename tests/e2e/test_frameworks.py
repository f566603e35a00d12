"""The same planted tests get the same verdicts in every framework."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support.builder import ROOT, Toolchain
from support.ctest import add_test, ctest_folder

FRAMEWORKS = ["gtest", "catch2-v2", "catch2-v3", "doctest", "boost"]
AWKWARD = 'a, b [c] "d" e-f 1.5 <&> \\ g'
PLANTED = {
    "first": "passed",
    "leaks": "failed",
    "leaks_from_a_local": "failed",
    "fails": "failed",
    "says_skipped": "skipped",
    "segfaults": "crashed",
    "twin": "passed",
    "aborts": "crashed",
    "hangs": "timeout",
    "exits": "crashed",
    "TWIN": "failed",
    AWKWARD: "failed",
    "-dash": "passed",
    "~#tilde": "passed",
    "las*": "passed",
    "last": "passed",
}
SAME_NAME = {"same": "crashed", "same #2": "passed"}
ITS_OWN = {
    "gtest": {"skips": "skipped"},
    "catch2-v2": {"may fail": "passed"},
    "catch2-v3": {"skips": "skipped", "may fail": "passed", **SAME_NAME},
    "doctest": {"skips": "skipped", "may fail": "passed", **SAME_NAME},
    "boost": {
        "skips": "skipped",
        "outer/on_device/skips": "skipped",
        "outer/may_fail": "passed",
        "outer/disabled": "skipped",
        "prepared/needs_it": "passed",
    },
}
MAINS = {
    "catch2-v2": "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n",
    "doctest": "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n",
}
LIBRARIES = {
    "gtest": ["-lgtest_main", "-lgtest"],
    "catch2-v3": ["-lCatch2Main", "-lCatch2"],
    "boost": ["-lboost_unit_test_framework"],
}
HEADERS = {"catch2-v2": "catch2/catch.hpp", "catch2-v3": "catch2/catch_all.hpp"}


def spelt(framework, name):
    if framework == "boost":
        return re.sub(r"[,*]", "_", name)
    return f"S.{name}" if framework == "gtest" else name


def build(toolchain, framework, link_flags=(), defines=(), source="frameworks.cpp"):
    flags = ["-DUSE_" + framework.upper().replace("-", "_"), "-DBOOST_TEST_DYN_LINK", "-DBOOST_TEST_MODULE=planted", *defines]
    link_flags = [*link_flags, *LIBRARIES.get(framework, [])]
    fetched = ROOT / "build" / "catch2"
    if framework == "catch2-v3" and fetched.is_dir():
        flags.append(f"-I{fetched}/include")
        link_flags.insert(0, f"-L{fetched}/lib")
    elif framework in HEADERS and not Path("/usr/include", HEADERS[framework]).exists():
        pytest.skip(f"needs {framework}")
    objects = [toolchain.compile(source, flags=flags)]
    if framework in MAINS:
        objects.append(Toolchain("gcc-shared").compile(MAINS[framework], sanitize=None))
    return toolchain.link("planted", objects, flags=link_flags)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_planted_leak_crash_hang_skip_and_awkward_names(sanrun, one_toolchain, tmp_path, framework, mode):
    binary = build(one_toolchain, framework)
    (tmp_path / "suite.toml").write_text(f'format = 1\n[[test]]\nbinary = "{binary}"\nskip_output = ["Skipped test due"]\n')
    run = sanrun.run(*mode, "--suite", "suite.toml", "--timeout", "3s", "-j2")

    assert run.statuses == {spelt(framework, name): status for name, status in (PLANTED | ITS_OWN[framework]).items()}
    assert sorted((finding["kind"], finding["tests"]) for finding in run.findings) == [
        (kind, [f"planted::{spelt(framework, name)}"])
        for kind, name in [("SEGV", "segfaults"), ("memory-leak", "leaks"), ("memory-leak", "leaks_from_a_local")]
    ]
    assert (run.code, run.results["problems"]) == (1, [])
    assert re.search(r"&gt; +\d+ \|.*answer", (run.out / "report.html").read_text())
    assert [warning for warning in run.results["warnings"] if "not asked for" not in warning] == []
    assert "answer == 42" in run.junit_text(spelt(framework, "fails"))
    assert "limited memory" in run.junit_text(spelt(framework, "says_skipped"))
    if framework in ("gtest", "catch2-v3", "boost"):
        assert "no device here" in run.junit_text(spelt(framework, "skips"))
    if not mode:
        assert "printed by the failing test" in run.junit_text(spelt(framework, "fails"))

    awkward = spelt(framework, AWKWARD)
    assert awkward.removeprefix("S.") in [case.get("name") for case in run.junit.iter("testcase")]
    [command] = re.findall(r"sanrun (run .*)", run.junit_text(awkward))
    rerun = sanrun.finish(sanrun.start(*shlex.split(command)), tmp_path / "sanrun-rerun")
    assert rerun.statuses == {awkward: "failed"}

    for name, is_red in [] if mode else [(awkward, True), (spelt(framework, "last"), False)]:
        script = sanrun("rerun", "sanrun-out", "--test", name, "--print").stdout
        bare = subprocess.run(["sh", "-c", script], capture_output=True, text=True, timeout=20)
        assert script and (bare.returncode != 0) == is_red and "AddressSanitizer: SEGV" not in bare.stderr


@pytest.mark.parametrize("framework", FRAMEWORKS[1:])
def test_stripped_binary_is_recognised_and_a_green_batch_is_one_process(sanrun, one_toolchain, tmp_path, framework):
    subprocess.run(["strip", "-o", tmp_path / "stripped", build(one_toolchain, framework)], check=True)
    run = sanrun.run("./stripped", "-j1", "--filter", "first:?dash:~#tilde:las?")
    assert (run.verdicts, len(run.tests), run.results["processes"]) == ((0, {}), 5, 2)


def test_leak_before_a_crash_is_pinned_with_every_runtime(sanrun, toolchain):
    run = sanrun.run(build(toolchain, "doctest"), "-j1", "--filter", "first:leaks*:aborts:segfaults:last")
    assert run.not_passed == {name: PLANTED[name] for name in ["leaks", "leaks_from_a_local", "aborts", "segfaults"]}
    assert run.kinds == ["SEGV", "memory-leak", "memory-leak"]


@pytest.mark.parametrize("framework", ["catch2-v2", "catch2-v3"])
def test_catch2_specs_select_and_reporters_are_dropped(sanrun, one_toolchain, framework):
    words = ["--framework", "catch2", build(one_toolchain, framework), "--isolate", "test"]
    run = sanrun.run(*words, "--", "[.],first", "-r", "junit")
    assert run.statuses == {"hidden": "failed", "first": "passed"}
    assert "-r was not passed on" in run.warnings


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("isolation", [["-j1"], ["--isolate", "test"]], ids=" ".join)
def test_any_bytes_in_a_name(sanrun, one_toolchain, framework, isolation):
    run = sanrun.run(build(one_toolchain, framework, defines=["-DODDITIES"]), *isolation, "--filter", "*odd*")
    verdicts = sorted((test["name"][-4:], test["status"]) for test in run.results["tests"])
    assert verdicts == [("fail", "failed")] * 2 + [("pass", "passed")] * 3
    assert (run.code, run.results["problems"], run.results["warnings"]) == (1, [], [])


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("since", ["start", "first test"])
def test_locale_that_groups_digits(sanrun, one_toolchain, framework, since):
    binary = build(one_toolchain, framework, defines=["-DODDITIES"])
    run = sanrun.run(binary, "-j1", "--filter", "*grouped*", env={"PLANTED_LOCALE": since})
    assert (run.verdicts, len(run.tests)) == ((1, {spelt(framework, "grouped fails"): "failed"}), 3)
    assert "frameworks.cpp:4321" in run.junit_text(spelt(framework, "grouped fails"))
    assert run.tests[spelt(framework, "grouped sleeps")]["seconds"] >= 0.01


@pytest.mark.parametrize("setting", ["level", "level of one", "stream", "stream of one", "format", "formatter"])
def test_program_that_sets_up_boosts_log(sanrun, one_toolchain, setting):
    binary = build(one_toolchain, "boost", defines=["-DODDITIES"])
    run = sanrun.run(binary, "-j1", "--filter", "first:leaks:fails:last", env={"PLANTED_LOG": setting})
    assert (run.verdicts, run.results["problems"]) == ((1, {"leaks": "failed", "fails": "failed"}), [])
    assert "answer == 42" in run.junit_text("fails")


def test_doctest_filters_select(sanrun, one_toolchain):
    run = sanrun.run(build(one_toolchain, "doctest"), "--isolate", "test", "--", "-tc=f*", "-tce=fails")
    assert run.statuses == {"first": "passed"}


def test_failed_set_up_of_a_boost_suite(sanrun, one_toolchain, mode):
    words = [build(one_toolchain, "boost"), "--filter", "prepared/*:first"]
    run = sanrun.run(*mode, *words, env={"PLANTED_BAD_SET_UP": 1, "BOOST_TEST_LOG_LEVEL": "nothing"})
    assert run.verdicts == (1, {"prepared/needs_it": "not-run"})
    assert "the set-up of suite prepared failed" in run.console and "'prepared/*'" in run.console


OWN_MAIN = """
#include <gtest/gtest.h>
TEST(S, Passes) {}
int main(int count, char** words) {
  testing::InitGoogleTest(&count, words);
  for (int runs = std::atoi(words[1]); runs > 0; --runs) static_cast<void>(RUN_ALL_TESTS());
  return std::atoi(words[2]);
}
"""


def test_ctest_entry_is_opened_only_if_it_lists_like_any_binary(sanrun, one_toolchain, tmp_path, mode):
    program = one_toolchain.build("own-main", OWN_MAIN)
    entries = {"once": (1, 0), "twice": (2, 0), "never": (0, 0), "fails": (1, 1)}
    tests = [add_test(name, program, str(runs), str(code)) for name, (runs, code) in entries.items()]
    tests.append(add_test("with arguments", build(one_toolchain, "doctest"), "-tc=first"))
    run = sanrun.run(*mode, "--ctest", ctest_folder(tmp_path / "b", *tests))
    assert run.statuses == dict.fromkeys(["S.Passes", "twice", "never", "first"], "passed") | {"fails": "failed"}


@pytest.mark.parametrize("framework", ["catch2-v2", "catch2-v3", "doctest"])
def test_a_warning_is_output_and_no_failure(sanrun, one_toolchain, framework):
    run = sanrun.run("--filter", "fails", build(one_toolchain, framework))
    message = run.tests["fails"]["attempts"][0]["message"]
    assert "answer == 42" in message.splitlines()[0] and "only a warning" not in message
    assert "only a warning" in run.junit_text("fails")
