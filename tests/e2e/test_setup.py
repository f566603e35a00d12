"""What goes wrong outside any test is never green, and is not blamed on a test."""

import pytest
from support.scripted import around

SUITES = {"First.A": "", "Gemm.A": "", "Gemm.B": "", "Last.A": ""}


def test_failed_suite_set_up(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(SUITES, suite_setup={"Gemm": "fail"}))
    assert run.verdicts == (1, {"Gemm.A": "not-run", "Gemm.B": "not-run"})
    assert len(run.results["problems"]) == 1
    assert "Gemm" in run.console and "planted failure" in run.console


def test_crash_in_a_suite_set_up_spares_the_other_suites(sanrun, scripted):
    run = sanrun.run("-j1", scripted(SUITES, suite_setup={"Gemm": "use_after_free"}))
    assert run.verdicts == (1, {"Gemm.A": "not-run", "Gemm.B": "not-run"})
    assert [finding["tests"] for finding in run.findings] == [[]]


def test_failed_suite_tear_down(sanrun, scripted):
    run = sanrun.run("-j1", scripted(SUITES, suite_teardown={"Gemm": "fail"}))
    assert run.verdicts == (1, {})
    assert "Gemm" in run.console


def test_failed_global_set_up(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(SUITES, global_setup="fail_fatally"))
    assert run.verdicts == (1, dict.fromkeys(SUITES, "not-run"))
    assert "planted failure" in run.console


@pytest.mark.parametrize(
    ("place", "steps"),
    [
        ("global_setup", "fail"),
        ("global_teardown", "fail"),
        ("after_tests", "return_failure"),
        ("after_tests", "at_exit use_after_free"),
    ],
)
def test_error_outside_the_tests_is_red(sanrun, scripted, place, steps):
    run = sanrun.run("-j1", scripted(around(""), **{place: steps}))
    assert (run.code, run.red) == (1, set())
    assert run.results["problems"] or run.findings


def test_main_that_exits_before_any_test_passes_none(sanrun, scripted, mode):
    binary = scripted(SUITES, before_tests="exit 0")
    run = sanrun.run("-j1", *mode, binary)
    assert run.verdicts == (3, dict.fromkeys(SUITES, "not-run"))
    assert binary.launches <= len(SUITES)


def test_global_set_up_that_skips_everything(sanrun, scripted, mode):
    binary = scripted(SUITES, global_setup="skip")
    run = sanrun.run("-j1", *mode, binary)
    assert run.code == 3 and "passed" not in run.statuses.values()
    assert "--allow-skipped" in run.console
    allowed = sanrun.run("-j1", *mode, "--allow-skipped", binary)
    assert allowed.verdicts == (0, dict.fromkeys(SUITES, "skipped"))


def test_every_test_skipping_itself_is_said(sanrun, scripted):
    binary = scripted({"S.A": "skip", "S.B": "skip"})
    run = sanrun.run("-j1", binary)
    assert run.verdicts == (0, {"S.A": "skipped", "S.B": "skipped"})
    assert "skip" in run.warnings
    assert sanrun.run("-j1", "--require", "asan", binary).code == 3


def test_requirement_that_is_met(sanrun, scripted):
    run = sanrun.run("-j1", "--require", "asan", scripted(around("skip")))
    assert run.verdicts == (0, {"S.Subject": "skipped"})
    assert run.results["warnings"] == []
