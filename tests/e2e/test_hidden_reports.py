"""Reports that the exit code does not show: from children, death tests, and behind a closed stderr."""

import pytest
from support.scripted import around

LOOK_ALIKES = """\
[  FAILED  ] S.Subject (0 ms)
[  SKIPPED ] S.Subject (0 ms)
[ RUN      ] S.After
[       OK ] S.After (0 ms)
[  PASSED  ] 3 tests.
event=TestEnd&passed=0&elapsed_time=0ms
=================================================================
==4242==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010 at pc 0x1 bp 0x2 sp 0x3
READ of size 4 at 0x602000000010 thread T0
    #0 0x1 in imagined /src/imagined.cpp:3:5

SUMMARY: AddressSanitizer: heap-use-after-free /src/imagined.cpp:3:5 in imagined
==4242==ERROR: LeakSanitizer: detected memory leaks
==4242==LeakSanitizer has encountered a fatal error.
/src/imagined.cpp:9:2: runtime error: signed integer overflow: 1 + 1 cannot be represented in type 'int'
"""


def test_report_from_a_child(sanrun, scripted, mode):
    run = sanrun.run("-j1", *mode, scripted(around("child use_after_free")))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert run.kinds == ["heap-use-after-free"]


@pytest.mark.parametrize("hiding", ["captured", "without_stderr"])
def test_report_behind_a_hidden_stderr(sanrun, scripted, hiding):
    run = sanrun.run("-j1", scripted(around(f"{hiding} use_after_free")))
    assert run.verdicts == (1, {"S.Subject": "crashed"})
    assert "read_freed" in run.junit_text("S.Subject")


@pytest.mark.parametrize("style", ["", "threadsafe;"], ids=["fast", "threadsafe"])
def test_death_test_that_dies_of_a_report(sanrun, scripted, style):
    run = sanrun.run("-j1", scripted(around(f"{style} expect_death use_after_free")))
    assert run.verdicts == (0, {})
    assert run.findings == []
    assert run.death_reports == [("S.Subject", "heap-use-after-free")]
    assert "S.Subject" in run.warnings


@pytest.mark.parametrize("style", ["", "threadsafe;"], ids=["fast", "threadsafe"])
def test_death_test_that_asks_for_the_report(sanrun, scripted, mode, style):
    run = sanrun.run("-j1", *mode, scripted(around(f"{style} expect_report use_after_free")))
    assert run.verdicts == (0, {})
    if not mode:
        assert run.death_reports == [("S.Subject", "heap-use-after-free")]
        assert "S.Subject" not in run.warnings


def test_death_test_that_expects_the_sanitizers_exit_code(sanrun, scripted):
    run = sanrun.run("-j1", scripted(around("expect_exit_1 use_after_free")))
    assert run.verdicts == (0, {})
    assert "S.Subject" in run.warnings


def test_death_reports_can_gate(sanrun, scripted):
    binary = scripted(around("expect_death use_after_free"))
    run = sanrun.run("-j1", "--death-reports", "fail", binary)
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert run.kinds == ["heap-use-after-free"]


def test_ordinary_death_tests(sanrun, scripted, mode):
    tests = {
        "S.Aborts": "expect_death abort",
        "S.Exits": "expect_exit_0 exit 0",
        "S.AbortsAnew": "threadsafe; expect_death abort",
        "S.Survives": "threadsafe; expect_death sleep 0",
    }
    run = sanrun.run("-j1", *mode, "--death-reports", "fail", scripted(tests))
    assert run.verdicts == (1, {"S.Survives": "failed"})
    assert (run.findings, run.death_reports) == ([], [])


@pytest.mark.parametrize("sanitize", ["address", "address,undefined"])
def test_printed_look_alikes_change_nothing(sanrun, scripted, tmp_path, mode, sanitize):
    (tmp_path / "text").write_text(LOOK_ALIKES)
    run = sanrun.run("-j1", *mode, scripted(around(f"print_file {tmp_path}/text"), sanitize=sanitize))
    assert run.verdicts == (0, {})
    assert run.findings == []


def test_printed_success_does_not_hide_a_failure(sanrun, scripted, mode):
    tests = {
        "S.Fails": "fail; print [       OK ] S.Fails (0 ms); print [  SKIPPED ] S.Fails (0 ms)",
        "S.Exits": "print [       OK ] S.Exits (0 ms); print [  PASSED  ] 2 tests.; exit 0",
    }
    assert sanrun.run("-j1", *mode, scripted(tests)).verdicts == (1, {"S.Fails": "failed", "S.Exits": "crashed"})
