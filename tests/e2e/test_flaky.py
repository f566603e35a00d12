"""--repeat, --until-fail and --shuffle find what one run in order does not, and their commands find it again."""

import re
import shlex
import subprocess

import pytest
from support.ctest import ctest_folder, shell_test
from support.runner import SANRUN, clean_environment
from support.scripted import around, passing
from test_frameworks import build
from test_rerun import changes, printed, rerun, shell


def attempts(run, name, purposes=("batch",)):
    processes = {event["process"] for _, event in run.launches(*purposes)}
    return [attempt for attempt in run.tests[name]["attempts"] if attempt["process"] in processes]


def red_repetitions(run, name):
    return [number for number, attempt in enumerate(attempts(run, name), 1) if attempt["status"] != "passed"]


def run_printed_command(sanrun, run, name):
    words = shlex.split(run.tests[name]["rerun"])
    return sanrun.finish(sanrun.start(*words[1:]), sanrun.folder / "sanrun-rerun")


def counting_program(tmp_path, fails_at):
    program = tmp_path / "counts"
    program.write_text(f"#!/bin/sh\necho >>{tmp_path}/count\n[ $(($(wc -l <{tmp_path}/count) % {fails_at})) != 0 ]\n")
    program.chmod(0o755)
    return program


def test_a_thousand_repetitions_cost_one_start_up(sanrun, one_scripted):
    binary = one_scripted(around("") | {"S.Skips": "skip"})
    run = sanrun.run("-j1", "--repeat", "1000", binary)
    assert run.verdicts == (0, {"S.Skips": "skipped"}) and binary.launches == 2
    assert [attempt["repetition"] for attempt in run.tests["S.Subject"]["attempts"]] == list(range(1, 1001))
    assert binary.ran.count("S.Subject") == 1000


@pytest.mark.parametrize(
    "step, status, red",
    [("fail", "failed", [7, 14]), ("leak", "failed", [7, 14]), ("use_after_free", "crashed", [7]), ("hang", "timeout", [7])],
)
def test_trouble_in_a_later_repetition_goes_to_its_test(sanrun, one_scripted, step, status, red):
    run = sanrun.run("-j1", "--repeat", "20", "--timeout", "1s", "--retries", "2", one_scripted(around(f"every 7 {step}")))
    assert run.verdicts == (1, {"S.Subject": status}) and run.results["problems"] == []
    assert red_repetitions(run, "S.Subject") == red
    assert [len(attempts(run, name)) for name in ("S.Before", "S.After")] == [20, 20]
    assert re.search(rf"red in: {len(red)} of {20 if len(red) > 1 else 7} \(.*%\)  S.Subject", run.stdout)
    assert sanrun("report", "sanrun-out").code == 1


def test_a_flaky_test_is_not_cleared_as_a_victim(sanrun, one_scripted):
    tests = {"S.Culprit": "poison; fail", "S.Victim": "fail_if_poisoned", "S.Flaky": "once fail"}
    run = sanrun.run("-j1", "--repeat", "5", one_scripted(tests))
    assert run.verdicts == (1, {"S.Culprit": "failed", "S.Flaky": "failed"})
    assert not run.tests["S.Flaky"]["passes_alone"]


def test_until_fail_and_its_commands_catch_a_rare_failure(sanrun, one_scripted):
    run = sanrun.run("-j1", "--until-fail", one_scripted(around("every 200 fail")))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert run_printed_command(sanrun, run, "S.Subject").red == {"S.Subject"}
    assert sanrun.run("--until-fail", "--repeat", "9", one_scripted({"S.Rare": "every 5 fail"}, name="few")).code == 1
    assert rerun(sanrun, "sanrun-out").red == {"S.Rare"} and shell(printed(sanrun, "sanrun-out"))[0] != 0


def test_until_fail_ends_at_its_limit(sanrun, one_scripted):
    binary = one_scripted(around(""))
    assert sanrun.run("--until-fail", "--repeat", "50", binary).verdicts == (0, {})
    assert binary.ran.count("S.Subject") == 50


def test_other_programs_repeat_by_launching_again(sanrun, one_scripted, tmp_path):
    run = sanrun.run("--repeat", "6", counting_program(tmp_path, 3))
    assert (run.code, red_repetitions(run, "counts")) == (1, [3, 6]) and "2 of 6" in run.stdout
    assert shell(printed(sanrun, "sanrun-out"))[0] != 0
    binary = one_scripted(around("again leak"))
    assert sanrun.run("--no-probe", "-j1", "--repeat", "2", binary).verdicts == (1, {"S.Subject": "failed"})


def test_a_fixture_runs_once(sanrun, tmp_path):
    folder = ctest_folder(
        tmp_path,
        shell_test("up", f"echo up >>{tmp_path}/log", FIXTURES_SETUP="server"),
        shell_test("uses", f"echo uses >>{tmp_path}/log", FIXTURES_REQUIRED="server"),
        shell_test("down", f"echo down >>{tmp_path}/log", FIXTURES_CLEANUP="server"),
    )
    assert sanrun.run("--ctest", folder, "--repeat", "3", "--shuffle").code == 0
    assert (tmp_path / "log").read_text().split() == ["up", "uses", "uses", "uses", "down"]


def test_shuffle_finds_an_order_bug_and_bisect_names_it(sanrun, one_scripted):
    binary = one_scripted({"S.Victim": "fail_if_poisoned", **passing(6), "T.Sloppy": "poison"})
    assert sanrun.run("-j1", binary).code == 0
    seed, run = next((seed, run) for seed in range(1, 9) if (run := sanrun.run("-j1", f"--shuffle={seed}", binary)).code)
    assert run.verdicts == (1, {"S.Victim": "failed"}) and run.tests["S.Victim"]["passes_alone"]
    assert f"--shuffle={seed} gives this order again" in run.stdout
    assert run_printed_command(sanrun, run, "S.Victim").red == {"S.Victim"}
    assert rerun(sanrun, "sanrun-out").red == {"S.Victim"}
    assert shell(printed(sanrun, "sanrun-out"))[0] != 0
    bisected = sanrun("rerun", "sanrun-out", "--bisect")
    assert bisected.code == 1 and "fails after:\n  fixture::T.Sloppy\n" in bisected.stdout


def test_bisect_names_a_later_test_that_breaks_the_next_repetition(sanrun, one_scripted):
    binary = one_scripted({"S.Victim": "fail_if_poisoned", "S.Sloppy": "poison", "S.Fine": ""})
    run = sanrun.run("-j1", "--repeat", "2", binary)
    assert run.red == run_printed_command(sanrun, run, "S.Victim").red == {"S.Victim"}
    assert "fails after:\n  fixture::S.Sloppy\n" in sanrun("rerun", "sanrun-out", "--bisect").stdout


def test_googletests_flags_and_variables_map_to_sanruns(sanrun, one_scripted):
    binary = one_scripted(passing(8))
    seed = re.search(r"--shuffle=(\d+)", sanrun.run("-j1", "--repeat", "2", "--shuffle", binary).stdout)[1]
    flags = "--gtest_repeat=2", "--gtest_shuffle", f"--gtest_random_seed={seed}"
    assert sanrun.run("-j1", binary, "--", *flags).warnings == ""
    sanrun.run("-j1", binary, env={"GTEST_REPEAT": 2, "GTEST_SHUFFLE": 1, "GTEST_RANDOM_SEED": seed})
    assert binary.ran == binary.ran[:16] * 3
    for flag in "--shuffle=0", "--shuffle=x", "--repeat=0":
        assert sanrun.run(flag, binary).code == 2


def test_catch2_keeps_its_seed(sanrun, one_toolchain):
    run = sanrun.run("-v", "--retries", "1", "--filter", "fails", build(one_toolchain, "catch2-v3"))
    [seed, *others] = re.findall(r"--rng-seed (\d+)", run.stderr)
    assert set(others) == {seed} and f"--seed {seed}" in run.tests["fails"]["rerun"]
    assert f"--rng-seed {seed}" in printed(sanrun, "sanrun-out")


def test_catch2_is_shuffled_alike_in_every_batch(sanrun, one_toolchain):
    def order(*flags):
        run = sanrun.run("-j1", "--filter", "first:?dash:~#tilde:las?", *flags, build(one_toolchain, "catch2-v3"))
        assert run.verdicts == (0, {}) and run.warnings == ""
        return [end["other_order"] for end in run.events("process_end") if end["tests_started"]]

    [first, again] = order("--shuffle=3", "--repeat", "2")
    assert first == again != order()[0]


def test_gdb_repeats_until_the_test_fails(sanrun, one_scripted, tmp_path):
    def debugged(*flags):
        environment = clean_environment({"DEBUGINFOD_URLS": ""})
        command = [SANRUN, "rerun", "sanrun-out", "--gdb", *flags]
        return subprocess.run(command, input="", cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=100).stdout

    program = tmp_path / "counts.sh"
    program.write_text("echo >>count; [ $(($(wc -l <count) % 3)) != 1 ] || kill -SEGV $$")
    assert sanrun.run("/bin/sh", "--", program).code == 1
    assert "SIGSEGV" in debugged("--until-fail") and (tmp_path / "count").read_text() == "\n" * 4
    assert sanrun.run("--repeat", "9", one_scripted({"S.Rare": "every 5 fail"})).code == 1
    assert re.search(r"iteration 5\)(?!.*iteration 6).*SIGTRAP", debugged(), re.DOTALL)


def test_the_same_build_is_not_called_fixed(sanrun, one_scripted):
    assert sanrun.run(one_scripted({"S.Flaky": "once fail"})).code == 1
    again = rerun(sanrun, "sanrun-out")
    assert changes(again)[0] == "unknown fixture::S.Flaky (did not come back)" and "try --repeat" in again.stdout


def test_another_library_is_another_build(sanrun, tmp_path):
    def compile_library(answer):
        source = f"int answer(void) {{ return {answer}; }}"
        subprocess.run("cc -shared -xc - -o libanswer.so".split(), input=source, text=True, cwd=tmp_path, check=True)

    compile_library(1)
    words = ["cc", "-xc", "-", "-o", "asks", "-L.", "-lanswer", f"-Wl,-rpath,{tmp_path}"]
    subprocess.run(words, input="int answer(void); int main() { return answer(); }", text=True, cwd=tmp_path, check=True)
    assert sanrun.run("./asks").code == 1
    compile_library(0)
    assert [line.split()[0] for line in changes(rerun(sanrun, "sanrun-out"))] == ["fixed"]


def test_a_known_crash_in_a_later_repetition_hides_nothing_of_the_earlier_ones(sanrun, one_scripted):
    old = one_scripted(around("every 3 use_after_free"), name="old/fixture")
    flags = "-j1", "--repeat", "5"
    sanrun.run(*flags, old, out="base")
    assert sanrun.run(*flags, "--baseline", "base", old).verdicts == (0, {"S.Subject": "crashed"})
    for step, function in ("leak", "leak_workspace"), ("at_exit leak_handle", "leak_handle"):
        new = one_scripted(around(f"{step}; every 3 use_after_free"), name=f"{function}/fixture")
        run = sanrun.run(*flags, "--baseline", "base", new)
        assert run.verdicts == (1, {"S.Subject": "crashed"})
        assert [finding["function"] for finding in run.findings if finding["baseline"] == "new"] == [function]


def test_a_leak_is_as_large_as_in_one_repetition(sanrun, one_scripted):
    def leaks_until(crash):
        return one_scripted(around(f"leak; every {crash} abort"), name=f"{crash}/fixture")

    [once] = sanrun.run(leaks_until(99)).findings
    base = sanrun.run("-j1", "--repeat", "9", leaks_until(3), out="base")
    assert [leak["bytes"] for leak in base.findings] == [once["bytes"]] and "not asked for" not in base.warnings
    later = leaks_until(6)
    for flags in ["--repeat", "9"], ["--until-fail", "--repeat", "9"]:
        assert sanrun.run("-j1", *flags, "--baseline", "base", later).code == 0
    grown = one_scripted(around("leak; leak; every 6 abort"), name="grown/fixture")
    assert sanrun.run("-j1", "--repeat", "9", "--baseline", "base", grown).code == 1


def test_a_witness_of_repetitions_must_itself_get_to_its_end(sanrun, one_scripted):
    sanrun.run(one_scripted({"S.Subject": "abort"}, name="old/fixture"), out="base")
    run = sanrun.run("--repeat", "5", "--baseline", "base", one_scripted({"S.Subject": "leak; again abort"}))
    assert run.code == 3 and "no witness for the repetitions of fixture::S.Subject" in run.stdout
    assert len(run.launches("witness")) == 3


def test_fewer_repetitions_do_not_clear_a_crash(sanrun, one_scripted):
    binary = one_scripted({"S.Fails": "fail", "S.Rare": "every 3 abort"})
    sanrun.run("--filter", "S.Fails", binary, out="base")
    run = sanrun.run("-j1", "--repeat", "5", "--confirm", "0", "--baseline", "base", binary)
    assert run.verdicts == (1, {"S.Fails": "failed", "S.Rare": "crashed"}) and not run.tests["S.Rare"]["passes_alone"]


def test_repetitions_that_a_failure_ended_never_pass(sanrun, one_scripted):
    run = sanrun.run("--until-fail", "--repeat", "50", one_scripted(around("fail")))
    assert (run.code, run.results["problems"]) == (1, [])
    sanrun.run(one_scripted(around("fail"), name="old/fixture"), out="base")
    excused = sanrun("report", "sanrun-out", "--baseline", "base")
    assert excused.code == 3 and "a failure in fixture::S.Subject ended the repetitions" in excused.stdout
