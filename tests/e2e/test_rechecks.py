"""Tests that depend on what ran before them, or on luck."""

import shlex

import pytest
from support.scripted import around

POISONED = {"S.Clean": "", "S.Culprit": "poison; fail", "S.A": "fail_if_poisoned", "T.B": "fail_if_poisoned"}
ORDERED = {"S.Poisons": "poison", "S.Between": "", "S.Victim": "fail_if_poisoned"}


def attempts_of(run, name):
    return [attempt["status"] for attempt in run.tests[name]["attempts"]]


def test_only_the_test_that_poisoned_the_process_is_red(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(POISONED))
    assert run.verdicts == (1, {"S.Culprit": "failed"})
    assert attempts_of(run, "S.A")[:2] == ["failed", "passed"]
    assert "S.Culprit" in run.tests["S.A"]["attempts"][0]["followed"]
    assert not run.tests["S.A"]["flaky"]


def test_many_victims_are_cleared_together(sanrun, scripted):
    binary = scripted({"S.Culprit": "poison; fail"} | {f"S.V{index}": "fail_if_poisoned" for index in range(200)})
    assert sanrun.run("-j1", binary).verdicts == (1, {"S.Culprit": "failed"})
    assert binary.launches <= 6


def test_real_failure_among_victims_stays_red(sanrun, scripted):
    run = sanrun.run("-j1", scripted(POISONED | {"T.Broken": "fail", "T.C": "fail_if_poisoned"}))
    assert run.verdicts == (1, {"S.Culprit": "failed", "T.Broken": "failed"})
    assert run.tests["T.Broken"]["confirmed"]


def test_spent_budget_never_turns_a_test_green(sanrun, one_scripted):
    tests = {f"S.T{index}": "poison; fail" for index in range(30)}
    binary = one_scripted(tests)
    assert sanrun.run("-j1", "--confirm", "0", binary).verdicts == (1, dict.fromkeys(tests, "failed"))
    assert binary.launches <= 6


def test_confirm_all_tells_every_culprit_from_its_victim(sanrun, one_scripted):
    tests = {}
    for index in range(15):
        tests |= {f"S.Culprit{index}": "poison; fail", f"S.Victim{index}": "fail_if_poisoned"}
    run = sanrun.run("-j1", "--confirm", "all", one_scripted(tests))
    assert run.verdicts == (1, {name: "failed" for name in tests if "Culprit" in name})
    assert all(run.tests[name]["confirmed"] for name in run.red)


def test_failure_after_green_tests_stays_red(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(ORDERED))
    assert run.verdicts == (1, {"S.Victim": "failed"})
    assert run.tests["S.Victim"]["passes_alone"]
    assert "alone" in run.console


def test_retry_does_not_excuse_a_failure_that_depends_on_order(sanrun, scripted):
    run = sanrun.run("-j1", "--retries", "2", scripted(ORDERED))
    assert run.verdicts == (1, {"S.Victim": "failed"})
    assert run.tests["S.Victim"]["passes_alone"] and not run.tests["S.Victim"]["flaky"]


def test_retry_that_passes_is_flaky(sanrun, scripted):
    run = sanrun.run("-j1", "--retries", "1", scripted(around("once fail")))
    assert run.verdicts == (0, {})
    assert [name for name, test in run.tests.items() if test["flaky"]] == ["S.Subject"]
    assert attempts_of(run, "S.Subject")[0] == "failed"


def test_flaky_test_is_red_without_retries(sanrun, scripted):
    assert sanrun.run("-j1", scripted(around("once fail"))).verdicts == (1, {"S.Subject": "failed"})


def test_retries_are_all_used(sanrun, one_scripted):
    binary = one_scripted({"S.Fails": "fail"})
    assert sanrun.run("-j1", "--retries", "3", binary).verdicts == (1, {"S.Fails": "failed"})
    assert len(binary.ran) == 4


def test_retry_never_clears_a_finding(sanrun, scripted):
    run = sanrun.run("-j1", "--retries", "2", scripted(around("once use_after_free")))
    assert (run.code, run.kinds) == (1, ["heap-use-after-free"])
    assert run.red == {"S.Subject"}


def test_replay_runs_the_named_tests_in_one_process(sanrun, one_scripted, tmp_path):
    binary = one_scripted(ORDERED)
    (tmp_path / "order").write_bytes(b"\xef\xbb\xbfS.Poisons\r\n\r\nS.Victim\r\n")
    run = sanrun.run("-j4", "--replay", "order", binary)
    assert (run.code, run.statuses) == (1, {"S.Poisons": "passed", "S.Victim": "failed"})


def test_crash_that_was_not_rechecked_comes_again_with_the_tests_before_it(sanrun, one_scripted):
    binary = one_scripted({"S.Poisons": "poison", "S.Crashes": "if_poisoned use_after_free"})
    run = sanrun.run("-j1", "--confirm", "0", binary)
    assert run.verdicts == (1, {"S.Crashes": "crashed"})
    assert sanrun("rerun", run.out).code == sanrun(*shlex.split(run.tests["S.Crashes"]["rerun"])[1:]).code == 1


def test_set_up_that_fails_in_a_retry_clears_no_test(sanrun, one_scripted, mode):
    binary = one_scripted({"A.Ok": "", "S.Fails": "fail"}, suite_setup={"S": "system mkdir made-once"})
    run = sanrun.run("-j1", *mode, "--retries", "1", binary)
    assert run.verdicts == (1, {"S.Fails": "failed"}) and "the set-up of suite S failed" in run.console


def test_skip_in_a_retry_is_no_pass(sanrun, one_scripted, mode):
    binary = one_scripted({"S.Fails": "once fail; skip"})
    assert sanrun.run(*mode, "--retries", "1", binary).verdicts == (1, {"S.Fails": "failed"})


@pytest.mark.parametrize("retries", [0, 1])
def test_failure_that_is_a_skip_alone_needs_the_tests_before_it(sanrun, one_scripted, retries):
    run = sanrun.run("-j1", "--retries", retries, one_scripted({"S.Poisons": "poison", "S.Fails": "fail_if_poisoned; skip"}))
    assert run.verdicts == (1, {"S.Fails": "failed"}) and run.tests["S.Fails"]["passes_alone"]
