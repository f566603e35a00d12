"""What is left when sanrun itself is killed. tests/bench/kills.py does the same at length."""

import os
import random
import signal

import pytest
from support.kills import DAEMON, Scenario, Trial, assert_nothing_is_left, stop_once
from support.scripted import around

SPAWNS_AND_HANGS = f"leave_process attached; leave_process detached; {DAEMON}; hang"


def stop_at_the_hang(sanrun, binary, *words, number=signal.SIGKILL, kill=os.kill):
    (sanrun.folder / "tmp").mkdir(exist_ok=True)
    process = sanrun.start("run", "-j1", *words, binary, env={"TMPDIR": sanrun.folder / "tmp"})
    try:
        binary.wait_for("hanging")
    finally:
        kill(process.pid, number)
        process.communicate()
    assert_nothing_is_left(sanrun.folder)


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
@pytest.mark.parametrize("flags", [(), ("--no-probe",), ("--wrap", "timeout 300"), ("--framework", "plain")], ids=str)
def test_nothing_outlives_the_runner(sanrun, one_scripted, kill, flags):
    stop_at_the_hang(sanrun, one_scripted(around(SPAWNS_AND_HANGS)), *flags, kill=kill)
    assert sanrun("report", "sanrun-out").code in (2, 3)


def test_kill_during_the_listing_does_not_leave_an_earlier_result_to_speak_for_it(sanrun, one_scripted, tmp_path):
    good = one_scripted(around(""), name="good")
    earlier = sanrun.run(good)
    stop_at_the_hang(sanrun, one_scripted(around(""), listing=SPAWNS_AND_HANGS))
    report = sanrun("report", earlier.out)
    assert report.code == 2 and "did not get to its first test" in report.stderr
    assert sanrun("merge", earlier.out, "--out", "merged").code == 3
    assert sanrun.run(good).code == sanrun("report", earlier.out).code == 0


def test_rerun_takes_a_binary_that_had_not_listed_its_tests(sanrun, one_scripted, tmp_path):
    slow = one_scripted({"S.Fails": "fail"}, name="slow", listing="once hang")
    stop_at_the_hang(sanrun, slow, one_scripted(around(""), name="quick"), number=signal.SIGTERM)
    rerun = sanrun.finish(sanrun.start("rerun", "sanrun-out"), tmp_path / "sanrun-rerun")
    assert rerun.verdicts == (1, {"S.Fails": "failed"}) and len(rerun.tests) == 4


def test_rerun_finishes_a_run_that_was_cut_off_after_its_last_verdict(sanrun, one_scripted):
    run = sanrun.run(one_scripted(around("")))
    journal = run.out / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-10])
    assert sanrun.finish(sanrun.start("report", run.out), run.out).verdicts == (3, {})
    assert sanrun("rerun", run.out).code == sanrun("merge", run.out, "sanrun-rerun", "--out", "whole").code == 0


def test_report_in_a_child_is_not_green_while_its_process_still_runs(sanrun, one_scripted, tmp_path):
    tests = {"S.Ok": "", "S.Child": "child use_after_free", "S.Waits": "sleep 2100", "S.Hangs": "sleep 500; hang"}
    stop_at_the_hang(sanrun, one_scripted(tests))
    report = sanrun.finish(sanrun.start("report", "sanrun-out"), tmp_path / "sanrun-out")
    assert report.code != 0 and report.statuses["S.Child"] != "passed"


def test_kills_at_random_moments(one_toolchain, tmp_path):
    scenario = Scenario(("-j1",))
    span = Trial(one_toolchain, scenario, tmp_path / "whole").run_to_its_end()
    chance = random.Random(1)
    for index in range(2):
        stop_once(one_toolchain, scenario, span, tmp_path / str(index), chance, signal.SIGKILL)
