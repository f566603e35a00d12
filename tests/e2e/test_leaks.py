"""A leak turns exactly the test that caused it red."""

import random
import re

import pytest
from support.scripted import around, passing

pytestmark = pytest.mark.every_toolchain


def test_clean_tests_pass(sanrun, scripted, mode):
    binary = scripted(around("succeed"))
    run = sanrun.run("-j1", *mode, binary)
    assert run.verdicts == (0, {})
    assert list(run.tests) == binary.ran == ["S.Before", "S.Subject", "S.After"]
    assert (run.results["verdict"], run.findings, run.results["problems"]) == ("passed", [], [])
    assert run.results["processes"] <= binary.launches == 2


def test_leak_is_pinned_on_its_test(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(around("leak")))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    [finding] = run.findings
    assert (finding["tool"], finding["kind"], finding["bytes"]) == ("lsan", "memory-leak", 64)
    assert finding["function"] == "leak_workspace"
    assert finding["file"].endswith("bugs.cpp") and finding["line"] > 0
    assert finding["tests"] == ["fixture::S.Subject"]
    assert run.tests["S.Subject"]["findings"] == [finding["id"]]
    assert run.tests["S.Subject"]["confirmed"]
    assert "leak_workspace" in run.junit_text("S.Subject")
    assert "leak_workspace" in run.console and "S.Subject" in run.console


@pytest.mark.parametrize("steps", ["thread leak", "leak_cycle", "leak; skip", "chdir /; leak"])
def test_less_plain_leaks(sanrun, scripted, steps):
    run = sanrun.run("-j1", scripted(around(steps)))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert set(run.kinds) == {"memory-leak"}


def test_one_stack_in_two_tests_is_one_finding(sanrun, scripted, mode):
    tests = {"S.A": "leak", "S.Clean": "", "S.B": "leak", "T.Other": "leak_handle"}
    run = sanrun.run("-j1", *mode, scripted(tests))
    assert run.verdicts == (1, {"S.A": "failed", "S.B": "failed", "T.Other": "failed"})
    assert sorted((finding["function"], sorted(finding["tests"])) for finding in run.findings) == [
        ("leak_handle", ["fixture::T.Other"]),
        ("leak_workspace", ["fixture::S.A", "fixture::S.B"]),
    ]


def test_cache_that_is_kept_is_no_leak(sanrun, scripted):
    assert sanrun.run("-j1", scripted(around("fill_cache"))).verdicts == (0, {})


def test_dropping_a_shared_cache_blames_the_test_that_dropped_it(sanrun, scripted):
    tests = {"S.Fills": "fill_cache", "S.Between": "", "S.Drops": "drop_cache", "S.After": ""}
    run = sanrun.run("-j1", scripted(tests))
    assert run.verdicts == (1, {"S.Drops": "failed"})
    assert run.tests["S.Drops"]["passes_alone"]
    assert run.tests["S.Fills"]["attempts"][0]["status"] == "failed"
    [finding] = run.findings
    assert "fixture::S.Fills" in finding["allocated_during"]
    assert "allocated during" in run.console.lower()


@pytest.mark.parametrize("steps", ["expect_exit_0 exit 0", "child exit 0"])
def test_child_that_inherits_a_leak_does_not_share_the_blame(sanrun, scripted, mode, steps):
    run = sanrun.run("-j1", *mode, scripted({"S.First": "", "S.Leaks": "leak", "S.Forks": steps}))
    assert run.verdicts == (1, {"S.Leaks": "failed"})
    assert [finding["tests"] for finding in run.findings] == [["fixture::S.Leaks"]]


def test_leak_in_main_blames_no_test(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(around(""), main="leak"))
    assert run.verdicts == (1, {})
    assert [(finding["function"], finding["tests"]) for finding in run.findings] == [("leak_workspace", [])]


@pytest.mark.parametrize("place", ["before_main", "global_setup", "after_tests"])
def test_leak_outside_the_tests_blames_none(sanrun, scripted, place):
    run = sanrun.run("-j1", scripted(around(""), **{place: "leak"}))
    assert run.verdicts == (1, {})
    assert [finding["tests"] for finding in run.findings] == [[]]


def test_leak_in_a_suite_set_up_names_the_suite(sanrun, scripted):
    binary = scripted({"Fine.A": "", "Gemm.A": "", "Gemm.B": ""}, suite_setup={"Gemm": "leak"})
    run = sanrun.run("-j1", binary)
    assert run.verdicts == (1, {})
    assert [finding["tests"] for finding in run.findings] == [[]]
    assert "Gemm" in run.console


def test_leak_in_main_does_not_hide_a_leak_in_a_test(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(around("leak"), main="leak_handle"))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert run.kinds == ["memory-leak", "memory-leak"]


@pytest.mark.parametrize("death", ["use_after_free", "kill"])
def test_crash_does_not_hide_an_earlier_leak(sanrun, scripted, mode, death):
    tests = {"S.Clean": "", "S.Leaks": "leak", "S.Dies": death, "S.After": ""}
    run = sanrun.run("-j1", *mode, scripted(tests))
    assert run.verdicts == (1, {"S.Leaks": "failed", "S.Dies": "crashed"})


@pytest.fixture
def driver_rule(tmp_path):
    (tmp_path / "driver.supp").write_text("leak:leak_in_driver\n")
    return "--suppressions", "driver.supp"


def test_batch_past_lsans_stack_limit_is_split(sanrun, scripted, driver_rule):
    tests = {f"S.Noisy{index}": f"leak_many_stacks {index * 1700} {(index + 1) * 1700}" for index in range(3)}
    run = sanrun.run("-j1", *driver_rule, scripted(tests | {"S.Leaks": "leak"}))
    assert run.verdicts == (1, {"S.Leaks": "failed"})


def test_one_test_past_lsans_stack_limit_is_a_warning(sanrun, scripted, driver_rule):
    run = sanrun.run("-j1", *driver_rule, scripted({"S.Noisy": "leak_many_stacks 0 5100"}))
    assert run.verdicts == (0, {})
    assert re.search("5,?000", run.warnings) and "S.Noisy" in run.warnings


@pytest.mark.parametrize("jobs", [1, 4])
def test_twenty_leaks_in_two_thousand_tests_cost_few_launches(sanrun, scripted, jobs):
    tests = passing(2000)
    leaking = random.Random(jobs).sample(list(tests), 20)
    binary = scripted(tests | {name: ("leak", "leak_handle")[index % 2] for index, name in enumerate(leaking)})
    run = sanrun.run(f"-j{jobs}", binary)
    assert run.verdicts == (1, dict.fromkeys(leaking, "failed"))
    assert set(run.tests) == set(binary.ran) == set(tests)
    assert all(run.tests[name]["confirmed"] for name in leaking)
    assert binary.launches <= 2 * jobs + 4


def test_isolation_gives_each_test_its_own_process(sanrun, scripted):
    binary = scripted({"S.Poisons": "poison", "S.Leaks": "leak", "S.Victim": "fail_if_poisoned"})
    run = sanrun.run("-j2", "--isolate", "test", binary)
    assert run.verdicts == (1, {"S.Leaks": "failed"})
    pids = [pid for pid, _ in binary.log("test")]
    assert len(set(pids)) == len(pids)
