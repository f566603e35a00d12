"""Programs with no framework, whose cases a suite says how to list, select and read."""

import json
import subprocess

import pytest
from support.ctest import add_test, ctest_folder, shell_test
from support.runner import clean_environment
from support.standin import WITH_HIP, gpu_machine

RULES = {
    "list": "support",
    "listed": "^(.+): SUPPORTED$",
    "select": ["-o", "{}"],
    "separator": ",",
    "passed": "^(.+): OK$",
    "failed": "^(.+): FAIL$",
    "skipped": "^(.+): not supported$",
}


def suite_for(tmp_path, program, more="", **changes):
    rules = "".join(f"{key} = {json.dumps(value)}\n" for key, value in (RULES | changes).items() if value is not None)
    (tmp_path / "suite.toml").write_text(f'format = 1\n[[test]]\nbinary = "{program}"\n{more}\n[test.cases]\n{rules}')
    return "--suite", tmp_path / "suite.toml"


def around(steps):
    return {"first": "", "before": "", "subject": steps, "after": "", "last": ""}


@pytest.fixture
def run_cases(sanrun, one_scripted, tmp_path):
    def run(cases, *flags, more="", rules=None, **places):
        binary = one_scripted(cases, as_cases="", **places)
        outcome = sanrun.run("-j1", *flags, *suite_for(tmp_path, binary, more, **(rules or {})))
        outcome.binary = binary
        return outcome

    return run


def test_each_case_gets_its_verdict_from_one_process(sanrun, scripted, tmp_path):
    binary = scripted({"a(1)": "", "b [x y]": "says not supported", "<c>": "", "d": "print why; says FAIL"}, as_cases="")
    run = sanrun.run("-j1", *suite_for(tmp_path, binary))
    assert run.verdicts == (1, {"b [x y]": "skipped", "d": "failed"})
    assert binary.ran[:4] == ["a(1)", "b [x y]", "<c>", "d"] and len(run.launches("batch")) == 1
    assert "why" in run.junit_text("d") and run.results["problems"] == []


@pytest.mark.parametrize(
    ("steps", "status", "kinds"),
    [
        ("leak", "failed", ["memory-leak"]),
        ("use_after_free", "crashed", ["heap-use-after-free"]),
        ("print half way; use_after_free", "crashed", ["heap-use-after-free"]),
        ("child use_after_free", "failed", ["heap-use-after-free"]),
        ("abort", "crashed", []),
        ("exit 0", "crashed", []),
        ("says", "failed", []),
    ],
)
def test_trouble_is_pinned_on_its_case(sanrun, scripted, tmp_path, mode, steps, status, kinds):
    run = sanrun.run("-j1", *mode, *suite_for(tmp_path, scripted(around(steps), as_cases="")))
    assert (run.code, list(run.not_passed), run.kinds) == (1, ["subject"], kinds)
    assert mode or run.statuses["subject"] == status
    assert all(finding["tests"] == ["fixture::subject"] for finding in run.findings)


@pytest.mark.parametrize("way", ["cout", "stderr", "write", "unlocked"])
def test_any_way_of_printing_will_do(run_cases, way):
    run = run_cases(around("leak"), before_tests=f"print_with {way}")
    assert run.verdicts == (1, {"subject": "failed"})


@pytest.mark.parametrize("steps", ["says OK; use_after_free", "says OK; abort"])
@pytest.mark.parametrize("place", ["first", "subject", "last"])
def test_death_after_a_line_is_not_the_next_case(run_cases, steps, place):
    assert run_cases(around("") | {place: steps}).verdicts == (1, {place: "crashed"})


@pytest.mark.parametrize("place", ["before_tests", "end_of_main"])
def test_leak_of_the_program_itself_blames_no_case(run_cases, mode, place):
    run = run_cases(around(""), *mode, **{place: "leak"})
    assert run.verdicts == (1, {}) and run.kinds == ["memory-leak"]


def test_crash_before_any_case_blames_none(run_cases):
    run = run_cases(around(""), before_tests="use_after_free")
    assert run.code != 0 and not run.red and run.kinds == ["heap-use-after-free"]


def test_leak_behind_a_case_with_no_line_is_not_guessed(run_cases):
    run = run_cases({"a": "", "silent": "says", "leaks": "leak", "z": ""})
    assert run.verdicts == (1, {"silent": "failed", "leaks": "failed"})
    assert [finding["tests"] for finding in run.findings] == [["fixture::leaks"]]


def test_case_that_is_never_reported_is_not_passed(run_cases):
    run = run_cases(around(""), rules={"passed": "^(.+): FINE$"})
    assert run.code == 1 and set(run.statuses.values()) == {"failed"}
    assert "no line reported it" in run.junit_text("last") and len(run.launches("batch")) == 1


def test_exit_code_counts_though_every_case_passed(run_cases):
    run = run_cases(around(""), after_tests="", before_tests="at_exit _exit 3")
    assert run.code != 0 and not run.red


def test_program_may_stop_at_its_first_failure(run_cases):
    cases = {f"c{index}": "says FAIL" if index % 2 else "" for index in range(8)}
    assert run_cases(cases, more='args = "--stop"').verdicts == (1, {f"c{index}": "failed" for index in (1, 3, 5, 7)})


@pytest.mark.parametrize(("second", "status"), [("", None), ("says FAIL", "failed"), ("says", "failed"), ("abort", "crashed")])
def test_name_that_repeats_is_one_test_and_every_run_counts(sanrun, one_scripted, tmp_path, second, status):
    binary = one_scripted({"twin": "", "between": "", "placeholder": second, "last": ""}, as_cases="")
    script = tmp_path / "fixture.script"
    script.write_text(script.read_text().replace("placeholder", "twin"))
    run = sanrun.run("-j1", *suite_for(tmp_path, binary))
    assert sorted(run.tests) == ["between", "last", "twin"]
    assert run.not_passed == ({"twin": status} if status else {})


def test_hang_is_a_timeout_of_its_case_however_much_it_prints(run_cases):
    assert run_cases(around("print_forever"), "--timeout", "1").verdicts == (1, {"subject": "timeout"})


@pytest.mark.parametrize("separator", [",", None])
def test_long_selection_is_cut_to_fit_the_arguments(run_cases, separator):
    run = run_cases({f"{index}{'x' * 1000}": "" for index in range(300)}, rules={"separator": separator})
    assert run.verdicts == (0, {}) and sorted(run.binary.ran) == sorted(run.tests) and len(run.launches("batch")) == 3


def test_shards_merge_and_commands_reproduce(sanrun, one_scripted, tmp_path):
    cases = {f"op(n={index},x=-1)": "leak" if index == 7 else "" for index in range(20)}
    suite = suite_for(tmp_path, one_scripted(cases, as_cases=""))
    shards = [sanrun.run(*suite, "--shard", f"{index}/4", out=f"s{index}") for index in range(1, 5)]
    assert sorted(name for shard in shards for name in shard.tests) == sorted(cases)
    assert sanrun("merge", "--out", "all", "s1", "s2", "s3", "s4").code == 1
    [red] = [shard for shard in shards if shard.code == 1]
    command = red.tests["op(n=7,x=-1)"]["rerun"]
    for script in (command, sanrun("rerun", red.out, "--print").stdout):
        done = subprocess.run(["sh", "-c", script], cwd=tmp_path, env=clean_environment(), capture_output=True, text=True)
        assert done.returncode == 1 and "leak" in done.stdout + done.stderr
    assert sanrun("rerun", red.out).code == 1


def test_script_runs_one_case_a_process(sanrun, tmp_path):
    script = tmp_path / "cases.sh"
    script.write_text('#!/bin/sh\necho noise >&2\ncase $1 in\n--list) printf "a\\r\\n\\nb\\n";;\na) echo "a: OK";;\nb) echo "b: FAIL";;\nesac\n')
    script.chmod(0o755)
    run = sanrun.run(*suite_for(tmp_path, script, list="--list", listed=None, select="{}", separator=None))
    assert run.statuses == {"a": "passed", "b": "failed"}


def test_empty_list_is_no_pass(run_cases):
    run = run_cases(around(""), rules={"listed": "^(.+): LISTED$"})
    assert run.code == 3 and "'listed' must match" in run.console


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"select": "-o"}, "'select' needs {}"),
        ({"passed": None}, "'cases' needs 'passed'"),
        ({"passed": "OK"}, "needs brackets"),
        ({"failed": "(x"}, "not a regular expression"),
        ({"skiped": "(x)"}, "did you mean 'skipped'"),
    ],
)
def test_bad_rules_are_refused(sanrun, tmp_path, change, complaint):
    run = sanrun.run(*suite_for(tmp_path, "/bin/true", **change))
    assert run.code == 2 and complaint in run.stderr and "suite.toml:" in run.stderr


def test_ctest_entry_that_lists_no_case_runs_whole_and_once(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"FUSED(a=1)": "says FAIL"}, name="test-backend-ops", as_cases="", **WITH_HIP)
    folder = ctest_folder(tmp_path / "b", add_test("test-backend-ops", binary, LABELS="main"))
    run = sanrun.run("--suite", "llama-cpp", "--ctest", folder, env=gpu_machine(tmp_path))
    assert run.statuses == {"test-backend-ops": "failed"} and "is run as ctest would" in run.warnings


@pytest.mark.parametrize("fault", ["abort", "quiet"])
def test_llama_suite_opens_its_operators(sanrun, one_scripted, tmp_path, fault):
    cases = {f"ADD(n={index},ne=[1,2])": "gpu_use" for index in range(6)}
    cases |= {"ADD(n=2,ne=[1,2])": "gpu_wild_kernel", "MUL(a=1)": "print_unended [MUL] ERR = 1 > 0; says FAIL", "FUSED(a=1)": ""}
    binary = one_scripted(cases, name="test-backend-ops", as_cases="", **WITH_HIP)
    entries = [add_test("test-backend-ops", binary, LABELS="main"), shell_test("other", "true", LABELS="main")]
    machine = gpu_machine(tmp_path) | {"BUILD_DIR": ctest_folder(tmp_path / "b", *entries), "STANDIN_HIP_FAULT": fault}
    run = sanrun.run("--suite", "llama-cpp", env=machine)
    assert (run.code, run.red, run.kinds) == (1, {"ADD(n=2,ne=[1,2])", "MUL(a=1)"}, ["memory-fault"])
    assert len(run.tests) == 11 and list(run.statuses.values()).count("passed") == 9 and "FUSED(a=1)" in binary.ran


def test_line_within_a_capture_or_from_the_runtime_is_no_time_to_wait(sanrun, one_scripted, tmp_path):
    binary = one_scripted(around("gpu_begin_capture; print capturing; gpu_end_capture; gpu_use"), as_cases="", **WITH_HIP)
    machine = gpu_machine(tmp_path) | {"STANDIN_HIP_TALKS": "1"}
    assert sanrun.run("--timeout", "10s", *suite_for(tmp_path, binary), env=machine).verdicts == (0, {})
