"""A test that dies or hangs is red, and every other test still runs."""

import signal

import pytest
from support.builder import Toolchain, find_clang
from support.scripted import around, install


def test_sanitizer_error_ends_only_its_test(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(around("print said before dying; use_after_free")))
    assert run.verdicts == (1, {"S.Subject": "crashed"})
    [finding] = run.findings
    assert (finding["tool"], finding["kind"]) == ("asan", "heap-use-after-free")
    assert (finding["function"], finding["tests"]) == ("read_freed", ["fixture::S.Subject"])
    assert "heap-use-after-free" in run.junit_text("S.Subject")


@pytest.mark.parametrize("steps", ["exit 0", "_exit 0", "abort"])
def test_process_that_ends_inside_a_test(sanrun, scripted, mode, steps):
    assert sanrun.run("-j1", *mode, scripted(around(steps))).verdicts == (1, {"S.Subject": "crashed"})


@pytest.mark.parametrize("steps", ["quick_exit 0", "kill", "write_null", "thread heap_overflow"])
def test_other_deaths(sanrun, scripted, steps):
    assert sanrun.run("-j1", scripted(around(steps))).verdicts == (1, {"S.Subject": "crashed"})


def test_every_test_can_die_in_turn(sanrun, scripted, mode):
    tests = {"S.A": "heap_overflow", "S.B": "_exit 0", "S.Fine": "", "S.C": "heap_overflow"}
    run = sanrun.run("-j1", *mode, scripted(tests))
    assert run.verdicts == (1, dict.fromkeys(["S.A", "S.B", "S.C"], "crashed"))
    assert [sorted(finding["tests"]) for finding in run.findings] == [["fixture::S.A", "fixture::S.C"]]


def test_results_before_a_crash_are_kept_apart(sanrun, scripted, mode):
    tests = {"S.Skips": "skip", "S.Passes": "", "S.Fails": "fail", "S.Dies": "kill", "S.After": ""}
    run = sanrun.run("-j1", *mode, scripted(tests))
    assert run.verdicts == (1, {"S.Skips": "skipped", "S.Fails": "failed", "S.Dies": "crashed"})


def test_hang_that_ignores_sigterm(sanrun, scripted, mode):
    binary = scripted({"S.Hangs": "hang", "S.After": "leak", "S.Last": ""})
    run = sanrun.run("-j1", *mode, "--timeout", "1.5s", binary)
    assert run.verdicts == (1, {"S.Hangs": "timeout", "S.After": "failed"})
    if not mode:
        assert "hang_forever" in run.junit_text("S.Hangs")


@pytest.mark.parametrize(
    "settings, bug, function",
    [({}, "use_after_free", "read_freed"), ({"sanitize": "memory", "sources": ["msan_quiet.cpp"]}, "uninitialized", "branch_on_garbage")],
    ids=["asan", "msan"],
)
def test_crash_whose_report_outlasts_the_time_limit(sanrun, tmp_path, settings, bug, function):
    slow = tmp_path / "llvm-symbolizer"
    slow.write_text(f'#!/bin/sh\nsleep 2\nexec {find_clang().replace("clang++", "llvm-symbolizer")} "$@"\n')
    slow.chmod(0o755)
    binary = install(Toolchain("clang-static"), tmp_path, {"S.Crashes": bug}, **settings)
    run = sanrun.run("--timeout", "1s", binary, env={"ASAN_SYMBOLIZER_PATH": slow, "MSAN_SYMBOLIZER_PATH": slow})
    assert run.verdicts == (1, {"S.Crashes": "crashed"})
    assert [finding["function"] for finding in run.findings] == [function]


def test_timeout_counts_from_the_start_of_each_test(sanrun, one_scripted):
    binary = one_scripted({f"S.T{index}": "sleep 300" for index in range(6)}, global_setup="sleep 1700")
    assert sanrun.run("-j1", "--timeout", "1.5s", binary).verdicts == (0, {})


def test_hang_in_start_up_blames_no_test(sanrun, one_scripted):
    run = sanrun.run("-j1", "--startup-timeout", "4s", one_scripted(around(""), global_setup="hang"))
    assert run.code == 3
    assert set(run.statuses.values()) == {"not-run"}


def test_hang_at_exit_blames_no_test(sanrun, one_scripted):
    run = sanrun.run("-j1", "--startup-timeout", "4s", one_scripted({"S.A": ""}, after_tests="at_exit hang"))
    assert run.code == 1
    assert run.red == set() and run.results["problems"]


def test_run_timeout_leaves_the_run_incomplete(sanrun, one_scripted):
    run = sanrun.run("-j1", "--run-timeout", "5s", one_scripted(around("hang")))
    assert run.verdicts == (3, {"S.Subject": "not-run", "S.After": "not-run"})
    assert "--run-timeout" in run.console


@pytest.mark.parametrize("how", ["attached", "detached"])
def test_process_left_behind_is_ended(sanrun, scripted, how):
    binary = scripted(around(f"leave_process {how}"))
    run = sanrun.run("-j1", binary)
    assert run.verdicts == (0, {})
    assert binary.log("left") and binary.survivors() == []
    assert "process" in run.warnings


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_interrupted_run_writes_its_reports(sanrun, scripted, tmp_path, number):
    binary = scripted({"S.Fails": "fail", "S.Hangs": "leave_process attached; hang", "S.Never": ""})
    process = sanrun.start("run", "-j1", binary)
    try:
        binary.wait_for("hanging")
    finally:
        process.send_signal(number)
    run = sanrun.finish(process, tmp_path / "sanrun-out")
    assert run.code == 128 + number
    assert run.statuses == {"S.Fails": "failed", "S.Hangs": "not-run", "S.Never": "not-run"}
    assert binary.survivors() == []
    assert sanrun("report", run.out).code == run.code
