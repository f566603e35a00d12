"""--fail-fast stops at the first red test, and changes no verdict."""

from support.scripted import passing


def test_fail_fast_still_blames_only_the_right_test(sanrun, scripted):
    tests = {"S.Clean": "", "S.Culprit": "poison; fail", "S.Victim": "fail_if_poisoned", "S.Waits": "hang"}
    binary = scripted(tests | {f"T.{name}": "" for name in "abc"})
    run = sanrun.run("-j1", "--fail-fast", binary)
    assert run.code == 1 and run.red == {"S.Culprit"} and "--fail-fast" in run.warnings
    assert run.statuses["S.Waits"] == run.statuses["T.c"] == "not-run" and "T.a" not in binary.ran


def test_fail_fast_changes_nothing_in_a_green_run(sanrun, one_scripted):
    assert sanrun.run("--fail-fast", one_scripted(passing(20))).verdicts == (0, {})


def test_known_and_baselined_failures_stop_nothing(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.Old": "abort", "S.Known": "abort", "S.Fine": "", "S.New": "abort", "S.Left": ""})
    (tmp_path / "suite.toml").write_text(
        f'format = 1\n[[test]]\nbinary = "{binary}"\n[[known]]\ntest = "S.Known"\nreason = "bug 1"\n'
    )
    assert sanrun.run("--suite", "suite.toml", "--filter", "S.Old", out="before").code == 1
    flags = "-j1", "--suite", "suite.toml", "--baseline", "before"
    run = sanrun.run(*flags, "--fail-fast")
    assert run.verdicts == (1, dict.fromkeys(["S.Old", "S.Known", "S.New"], "crashed") | {"S.Left": "not-run"})
    assert sanrun.run(*flags, "--until-fail", "--repeat", "3", "--filter", "-S.New:S.Left").code == 0
    assert binary.ran.count("S.Fine") >= 4


def test_a_timeout_is_printed_before_its_recheck(sanrun, one_scripted):
    binary = one_scripted({"S.Culprit": "poison; fail", "S.Victim": "if_poisoned hang"})
    run = sanrun.run("-j1", "--timeout", "0.5s", binary)
    assert run.red == {"S.Culprit"}
    assert run.stdout.index("timeout S.Victim") < run.stdout.index("passed S.Victim, on a later try")
