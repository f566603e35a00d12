"""UBSan, TSan, MSan and standalone LSan."""

import pytest
from support.builder import Toolchain
from support.scripted import around, install

both_ubsan_builds = pytest.mark.parametrize("sanitize", ["undefined", "address,undefined"])


@both_ubsan_builds
def test_ubsan_report_that_the_process_survives(sanrun, scripted, mode, sanitize):
    run = sanrun.run("-j1", *mode, scripted(around("signed_overflow"), sanitize=sanitize))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    [finding] = run.findings
    assert (finding["tool"], finding["function"]) == ("ubsan", "add_past_max")


@both_ubsan_builds
def test_ubsan_line_that_two_tests_reach(sanrun, scripted, sanitize):
    tests = {"S.A": "signed_overflow", "S.Clean": "", "S.B": "signed_overflow", "S.Last": ""}
    run = sanrun.run("-j1", scripted(tests, sanitize=sanitize))
    assert run.verdicts == (1, {"S.A": "failed", "S.B": "failed"})
    assert len(run.findings) == 1


def test_tests_that_ubsan_may_have_missed_are_named(sanrun, scripted):
    tests = {f"S.T{index}": "signed_overflow" for index in range(8)}
    run = sanrun.run("-j1", "--confirm", "0", scripted(tests, sanitize="undefined"))
    assert "S.T0" in run.red
    missed = [name for name in tests if name not in run.red]
    assert not missed or missed[0] in run.warnings


@both_ubsan_builds
@pytest.mark.parametrize("hiding", ["captured", "without_stderr"])
def test_ubsan_report_behind_a_hidden_stderr(sanrun, scripted, sanitize, hiding):
    run = sanrun.run("-j1", scripted(around(f"{hiding} signed_overflow"), sanitize=sanitize))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert [finding["tool"] for finding in run.findings] == ["ubsan"]


def test_ubsan_report_does_not_lose_later_asan_reports(sanrun, scripted):
    tests = {"S.Both": "signed_overflow; captured use_after_free", "S.Leaks": "leak"}
    run = sanrun.run("-j1", scripted(tests, sanitize="address,undefined"))
    assert run.verdicts == (1, {"S.Both": "crashed", "S.Leaks": "failed"})
    assert sorted(finding["tool"] for finding in run.findings) == ["asan", "lsan", "ubsan"]


def test_ubsan_trap_mode(sanrun, scripted):
    flags = ["-fsanitize-undefined-trap-on-error"]
    run = sanrun.run("-j1", scripted(around("signed_overflow"), sanitize="undefined", flags=flags))
    assert run.verdicts == (1, {"S.Subject": "crashed"})


def test_ubsan_minimal_runtime(sanrun, tmp_path, mode):
    flags = ["-fsanitize-minimal-runtime"]
    settings = {"sanitize": "undefined", "flags": flags, "link_flags": flags}
    binary = install(Toolchain("clang-static"), tmp_path, around("signed_overflow"), **settings)
    run = sanrun.run("-j1", *mode, binary)
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert [finding["tool"] for finding in run.findings] == ["ubsan"]


def test_race_that_two_tests_reach(sanrun, scripted):
    tests = {"S.Before": "", "S.A": "race", "S.Clean": "", "S.B": "race"}
    run = sanrun.run("-j1", scripted(tests, sanitize="thread"))
    assert run.verdicts == (1, {"S.A": "failed", "S.B": "failed"})
    assert {(finding["tool"], finding["function"]) for finding in run.findings} == {("tsan", "count_unlocked")}


def test_tsan_told_to_report_nothing(sanrun, scripted):
    run = sanrun.run("-j1", scripted(around("race"), sanitize="thread"), env={"TSAN_OPTIONS": "report_bugs=0"})
    assert run.red == {"S.Subject"} or "report_bugs" in run.warnings


@pytest.mark.parametrize("arguments", range(4))
def test_standalone_lsan_with_any_number_of_arguments(sanrun, scripted, arguments):
    run = sanrun.run("-j1", scripted(around("leak"), sanitize="leak"), "--", *"x" * arguments)
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert [finding["function"] for finding in run.findings] == ["leak_workspace"]


def test_msan(sanrun, tmp_path):
    settings = {"sanitize": "memory", "sources": ["msan_quiet.cpp"]}
    run = sanrun.run("-j1", install(Toolchain("clang-static"), tmp_path, around("uninitialized"), **settings))
    assert run.verdicts == (1, {"S.Subject": "crashed"})
    assert [(finding["tool"], finding["function"]) for finding in run.findings] == [("msan", "branch_on_garbage")]
