"""A process that ends early skips tear-downs and its last leak check. That hides no bug, even if its cause is excused."""

import os
import re
import signal

import pytest
from support.scripted import wait_until
from support.standin import WITH_HIP, gpu_machine

CRASH = "use_after_free"
ENDS_ITS_SUITE = {"Gemm.A": "", "Gemm.Dies": CRASH, "Next.B": ""}
ENDS_THE_BINARY = {"Gemm.A": "", "Last.Dies": CRASH}
# A leak check is due after 2 s, and makes this test's pass final.
PROVEN = "sleep 2500"


def of_gemm(place, steps):
    return {place: {"Gemm": steps}}


@pytest.mark.parametrize("death", [CRASH, "abort", "hang"])
@pytest.mark.parametrize(
    "place",
    [of_gemm("suite_setup", "leak"), of_gemm("suite_teardown", "leak"), {"suite_setup": {"Last": "leak"}}, {"before_tests": "leak"}],
    ids=["set-up", "tear-down", "same suite", "main"],
)
def test_death_hides_no_leak_outside_tests(sanrun, one_scripted, place, death):
    binary = one_scripted({"Gemm.A": "", "Gemm.B": "", "Last.Fine": "", "Last.Dies": death}, **place)
    run = sanrun.run("-j1", *(("--timeout", "2s") if death == "hang" else ()), binary)
    assert run.verdicts == (1, {"Last.Dies": "timeout" if death == "hang" else "crashed"})
    assert [finding["tests"] for finding in run.findings if finding["kind"] == "memory-leak"] == [[]]


# The tests, what both builds do outside them, and what only the new one does.
NEW_BUGS = {
    "leak in an earlier set-up": (ENDS_THE_BINARY | {"Last.After": ""}, {}, of_gemm("suite_setup", "leak")),
    "error in the suite's tear-down": (ENDS_ITS_SUITE, {}, of_gemm("suite_teardown", "heap_overflow")),
    "failure in the suite's tear-down": (ENDS_ITS_SUITE, {}, of_gemm("suite_teardown", "fail")),
    "failure in the global tear-down": (ENDS_THE_BINARY, {}, {"global_teardown": "fail"}),
    "exit code of main": (ENDS_THE_BINARY, {}, {"after_tests": "return_failure"}),
    "global leak behind two crashes": (ENDS_THE_BINARY | {"Last.Too": CRASH}, {}, {"global_setup": "leak"}),
    "leak that needs one of the tests": (
        {"Gemm.Poisons": "poison; sleep 50", "Gemm.B": ""} | ENDS_THE_BINARY,
        {},
        of_gemm("suite_teardown", "if_poisoned leak"),
    ),
    "leak before a crash in a tear-down": (
        {"Gemm.A": "", "Last.B": ""},
        {"suite_teardown": {"Last": CRASH}},
        of_gemm("suite_setup", "leak"),
    ),
    "tear-down of a suite with no green test": (ENDS_ITS_SUITE | {"Gemm.A": "fail"}, {}, of_gemm("suite_teardown", "fail")),
    "set-up of a suite with no green test": (ENDS_THE_BINARY | {"Gemm.A": "fail"}, {}, of_gemm("suite_setup", "leak")),
    "tear-down behind a report of UBSan": (
        {"Gemm.A": "", "Gemm.Reports": "signed_overflow", "Gemm.Dies": "abort", "Next.B": ""},
        {"sanitize": "address,undefined"},
        of_gemm("suite_teardown", "fail"),
    ),
}


@pytest.mark.parametrize("case", NEW_BUGS)
def test_known_crash_hides_no_new_bug(sanrun, one_scripted, case):
    tests, both, new = NEW_BUGS[case]
    old = one_scripted(tests, name="old/fixture", **both)
    sanrun.run("-j1", old, out="base")
    unchanged = sanrun.run("-j1", "--baseline", "base", old)
    assert (unchanged.code, unchanged.warnings) == (0, "")
    assert sanrun.run("-j1", "--baseline", "base", one_scripted(tests, name="new/fixture", **both, **new)).code == 1


def test_no_test_runs_again_for_what_another_process_has_seen(sanrun, scripted):
    tests = {"Gemm.A": "", "Last.Fine": "", "Last.Dies": "abort", "Last.After": ""}
    binary = scripted(tests, suite_setup={"Gemm": "fill_cache"})
    assert sanrun.run("-j1", binary).verdicts == (1, {"Last.Dies": "crashed"})
    assert binary.ran == [*tests, "Last.Dies"]


def test_one_process_runs_the_first_green_test_of_each_suite_that_was_cut_off(sanrun, scripted):
    tests = {"A.Skips": "skip", "A.First": "", "A.Second": "", "A.Dies": "abort", "B.Fine": "", "B.Dies": "abort", "C.Fine": ""}
    binary = scripted(tests)
    assert sanrun.run("-j1", binary).verdicts == (1, {"A.Skips": "skipped", "A.Dies": "crashed", "B.Dies": "crashed"})
    again = [(pid, name) for pid, name in binary.log("test")[len(tests) :] if "Dies" not in name]
    assert [name for _, name in again] == ["A.First", "B.Fine"] and again[0][0] == again[1][0]


def test_flaky_crash_needs_a_replay_and_a_witness(sanrun, one_scripted):
    run = sanrun.run("-j1", "--retries", "1", binary := one_scripted({"Gemm.A": "", "Last.Flaky": "once abort"}))
    assert run.code == 0 and binary.launches == len(["listing", "batch", "retry", "replay", "witness"])


def test_fail_fast_still_proves_a_leak_of_a_set_up(sanrun, one_scripted):
    tests = {"Gemm.A": "", "Next.A": "at_exit sleep 2000", "Next.Dies": "sleep 500; abort"}
    run = sanrun.run("-j2", "--fail-fast", one_scripted(tests, **of_gemm("suite_setup", "leak")))
    assert run.kinds == ["memory-leak"]


def test_death_hides_no_device_leak_of_a_set_up(sanrun, one_scripted, tmp_path):
    binary = one_scripted(ENDS_THE_BINARY | {"Last.After": ""}, **of_gemm("suite_setup", "gpu_leak"), **WITH_HIP)
    run = sanrun.run("--device-leaks", "fail", binary, env=gpu_machine(tmp_path, 1))
    assert run.verdicts == (1, {"Last.Dies": "crashed"})
    assert [finding["tests"] for finding in run.findings if finding["kind"] == "device-leak"] == [[]]


@pytest.mark.parametrize("in_test", [False, True], ids=["of a set-up", "of a test"])
def test_live_device_cache_does_not_excuse_a_later_crash(sanrun, one_scripted, tmp_path, in_test):
    tests = {"Gemm.A": "poison" + "; gpu_fill_cache" * in_test, "Last.Dies": "if_poisoned abort"}
    places = {"global_teardown": "gpu_free_cache", **of_gemm("suite_setup", "" if in_test else "gpu_fill_cache")}
    run = sanrun.run(one_scripted(tests, **places, **WITH_HIP), env=gpu_machine(tmp_path, 1))
    assert run.verdicts == (1, {"Last.Dies": "crashed"})


def test_crash_in_the_global_tear_down_repeats_no_test(sanrun, one_scripted, tmp_path):
    places = {"global_teardown": CRASH, **of_gemm("suite_setup", "gpu_fill_cache")}
    binary = one_scripted({"Gemm.A": "", "Gemm.B": ""}, **places, **WITH_HIP)
    assert sanrun.run(binary, env=gpu_machine(tmp_path, 1)).verdicts == (1, {})
    assert binary.ran == ["Gemm.A", "Gemm.B"]


@pytest.mark.parametrize("bug", ["fail", "leak", "once child use_after_free"])
def test_sick_gpu_hides_no_bug_of_a_suite_that_had_passed(sanrun, one_scripted, tmp_path, bug):
    tests = {"Gemm.A": PROVEN, "Later.Uses": "gpu_use; sleep 300"}
    binary = one_scripted(tests, **of_gemm("suite_teardown", bug), **WITH_HIP)
    run = sanrun.run("-j1", binary, env=gpu_machine(tmp_path, 2) | {"STANDIN_HIP_FAILS": "0"})
    assert run.verdicts == (1, {}) and "GPU 0 failed its health check" in run.warnings


def test_sick_gpu_hides_no_error_at_exit(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"Gemm.A": f"at_exit heap_overflow; {PROVEN}", "Later.Uses": "gpu_use; sleep 300; abort"}, **WITH_HIP)
    run = sanrun.run("-j1", binary, env=gpu_machine(tmp_path, 2) | {"STANDIN_HIP_FAILS": "0"})
    assert run.verdicts == (1, {"Later.Uses": "crashed"}) and run.kinds == ["heap-buffer-overflow"]


def test_proven_pass_stands_when_the_last_gpu_falls_sick(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"Gemm.A": PROVEN, "Later.Uses": "gpu_use; sleep 1000"}, **WITH_HIP)
    run = sanrun.run(binary, env=gpu_machine(tmp_path, 1) | {"STANDIN_HIP_FAILS": "0"})
    assert run.verdicts == (3, {"Later.Uses": "not-run"})


def merged_with_its_rerun(sanrun):
    sanrun("rerun", "sanrun-out", "--out", "rest")
    return sanrun("merge", "sanrun-out", "rest", "--out", "whole")


def merged_after_a_kill(sanrun, *binaries):
    process = sanrun.start("run", "-j1", *binaries)
    binaries[0].wait_for("hanging")
    journal = sanrun.folder / "sanrun-out" / "journal.jsonl"
    wait_until(lambda: re.search(r'"verdicts":\[+0', journal.read_text()))
    os.kill(process.pid, signal.SIGKILL)
    process.communicate()
    return merged_with_its_rerun(sanrun)


@pytest.mark.parametrize("steps, code", [("", 0), ("fail", 1)])
def test_kill_hides_no_failed_tear_down(sanrun, one_scripted, steps, code):
    binary = one_scripted({"Gemm.A": PROVEN, "Later.B": "once hang"}, **of_gemm("suite_teardown", steps))
    assert merged_after_a_kill(sanrun, binary).code == code


@pytest.fixture
def hanging_in_the_first_end(one_scripted):
    first = one_scripted({"A.A": "", "A.B": ""}, name="a", global_teardown="once hang; fail", sanitize="undefined")
    return first, one_scripted({"B.B": ""}, name="b", sanitize="undefined")


def test_run_timeout_in_the_end_of_one_of_two_binaries(sanrun, hanging_in_the_first_end):
    assert sanrun.run("-j1", "--run-timeout", "5s", *hanging_in_the_first_end).code == 3
    assert merged_with_its_rerun(sanrun).code == 1


def test_kill_in_the_end_of_one_of_two_binaries(sanrun, hanging_in_the_first_end):
    assert merged_after_a_kill(sanrun, *hanging_in_the_first_end).code == 1
