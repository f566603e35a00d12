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
