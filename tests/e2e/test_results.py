"""The result folder, `sanrun report`, and the command that reruns a red test."""

import json
import shlex
import shutil
import subprocess

import pytest
from support.builder import TOOLCHAINS, Toolchain
from support.runner import TIME_LIMIT, clean_environment
from support.scripted import around, install

HOSTILE = b"nul\x00 bell\x07 esc\x1b[31m broken\xff\xc3( surrogate\xed\xa0\x80 \xef\xbf\xbe ]]> <a b='&'> gr\xc3\xbcn\n"
MIXED = {"S.Ok": "", "S.Skips": "skip", "S.Leaks": "leak", "S.Fails": "fail", "S.Dies": "use_after_free"}


def test_junit_holds_hostile_output_as_text(sanrun, one_scripted, tmp_path, mode):
    (tmp_path / "bytes").write_bytes(HOSTILE)
    tests = {"S.Prints": f"print_file {tmp_path}/bytes; fail", "S.<Says]]>": f"fail_with_file {tmp_path}/bytes"}
    run = sanrun.run("-j1", *mode, one_scripted(tests))
    assert run.red == set(tests)
    for name in tests:
        assert "]]> <a b='&'> grün" in run.junit_text(name)
    assert "\x07" not in run.console and "\x1b" not in run.console


def test_junit_counts_match_its_cases(sanrun, one_scripted):
    run = sanrun.run("-j1", one_scripted(MIXED, global_teardown="fail"))
    for suite in run.junit.iter("testsuite"):
        cases = suite.findall("testcase")
        assert int(suite.get("tests")) == len(cases)
        for attribute, child in [("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]:
            assert int(suite.get(attribute)) == sum(case.find(child) is not None for case in cases)


def test_red_test_holds_its_own_output_only(sanrun, scripted):
    tests = {"S.A": "print from-a", "S.Leaks": "print from-leaks; leak", "S.Fails": "print from-fails; fail"}
    run = sanrun.run("-j1", scripted(tests | {"S.Z": "print from-z"}))
    for name, own in [("S.Leaks", "from-leaks"), ("S.Fails", "from-fails")]:
        text = run.junit_text(name)
        assert [word for word in ("from-a", "from-leaks", "from-fails", "from-z") if word in text] == [own]
        assert run.tests[name]["rerun"] in text
    assert "planted failure" in run.junit_text("S.Fails")


def test_report_rebuilds_a_moved_folder(sanrun, one_scripted, tmp_path):
    binary = one_scripted(MIXED)
    run = sanrun.run("-j1", binary)
    moved = tmp_path / "other machine" / "results"
    shutil.move(run.out, moved)
    binary.path.unlink()
    (moved / "junit.xml").unlink()
    (moved / "results.json").unlink()
    report = sanrun.finish(sanrun.start("report", moved), moved)
    assert report.verdicts == run.verdicts
    assert report.findings == run.findings and "leak_workspace" in report.console
    assert any((moved / "logs").iterdir())


def test_second_run_replaces_the_first(sanrun, one_scripted):
    binary = one_scripted(MIXED)
    assert sanrun.run("-j1", binary).code == 1
    run = sanrun.run("-j1", "--filter", "S.Ok", binary)
    assert (run.code, run.statuses, run.findings) == (0, {"S.Ok": "passed"}, [])
    assert not any(b"read_freed" in path.read_bytes() for path in run.out.rglob("*") if path.is_file())


def test_finding_ids_survive_another_compiler_and_folder(sanrun, tmp_path):
    binaries = [install(Toolchain(name), tmp_path / name, MIXED) for name in TOOLCHAINS]
    ids = [sorted(finding["id"] for finding in sanrun.run("-j1", binary).findings) for binary in binaries]
    assert len(ids[0]) == 2 and ids[0] == ids[1] == ids[2]


def rerun(run, name, folder):
    """Pastes the test's command into a fresh shell, and returns the red tests of that run."""
    before = (run.out / "results.json").read_bytes()
    command = run.tests[name]["rerun"]
    done = subprocess.run(command, shell=True, cwd=folder, env=clean_environment(), timeout=TIME_LIMIT)
    assert done.returncode == 1, command
    assert (run.out / "results.json").read_bytes() == before, "the rerun replaced the run's results"
    [path] = [path for path in folder.rglob("results.json") if path.parent != run.out]
    return {test["name"]: test["findings"] for test in json.loads(path.read_text())["tests"] if test["status"] != "passed"}


@pytest.mark.parametrize("name", ["S.Leaks", "S.it's a-$(b):*"])
def test_rerun_command_reproduces_a_finding(sanrun, scripted, tmp_path, name):
    (tmp_path / "my.supp").write_text("leak:leak_handle\n")
    tests = {"S.Fails": "fail", name: "leak; leak_handle; allocate_too_much", "S.it's a_$(b)_x": "fail"}
    binary = scripted(tests, name="my build/fixture", main="log_variable GREETING")
    words = ["-j1", "--suppressions", "my.supp", "--env", "GREETING=a b", "my build/fixture", "--", "--size=2"]
    run = sanrun.run(*words, env={"ASAN_OPTIONS": "allocator_may_return_null=1"})
    assert len(run.findings) == 1 and run.tests[name]["rerun"] in run.console
    assert rerun(run, name, tmp_path) == {name: [run.findings[0]["id"]]}
    assert binary.details("GREETING") == ["a b"] * binary.launches
    assert binary.details("argument") == ["--size=2"] * binary.launches


def test_rerun_command_reproduces_a_failure_that_depends_on_order(sanrun, one_scripted, tmp_path):
    run = sanrun.run("-j1", one_scripted({"S.Poisons": "poison", "S.Other": "", "S.Victim": "fail_if_poisoned"}))
    assert rerun(run, "S.Victim", tmp_path) == {"S.Victim": []}


def test_rerun_of_a_failure_after_the_last_test_takes_all_of_its_process(sanrun, one_scripted):
    run = sanrun.run("-j1", one_scripted({"S.Innocent": "", "S.Cause": "at_exit abort"}))
    [problem] = run.results["problems"]
    for _ in range(2):
        again = sanrun(*shlex.split(problem["rerun"])[1:])
        assert again.code == 1
        [problem] = json.loads((run.out.parent / again.stdout.split()[-1] / "results.json").read_text())["problems"]
    assert json.loads((run.out / "results.json").read_text()) == run.results


def test_reports_can_be_chosen_and_no_old_one_stays(sanrun, one_scripted):
    binary = one_scripted(around(""))
    out = sanrun.run(binary).out

    def files_after(*words):
        assert sanrun(*words).code == 0
        return {path.name for path in out.iterdir()} - {"logs"}

    assert files_after("run", "--reports", "none", binary) == {"journal.jsonl"}
    assert files_after("report", "--reports", "JUnit, sarif,", out) == {"journal.jsonl", "junit.xml", "findings.sarif"}
    mistyped = sanrun("run", "--reports", "junti", binary)
    assert mistyped.code == 2 and "did you mean 'junit'" in mistyped.stderr and (out / "junit.xml").exists()
