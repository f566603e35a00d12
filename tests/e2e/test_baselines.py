"""With a baseline, only what is new gates."""

import shutil

from support.runner import RED

BEFORE = {
    "S.Same": "leak",
    "S.Grows": "leak_handle",
    "S.Spreads": "",
    "S.AlsoFails": "leak",
    "S.OnlyFails": "leak",
    "S.Fails": "fail",
    "S.Crashes": "fail",
    "S.Mended": "leak_cycle",
    "S.Skips": "fail",
    "S.Gone": "use_after_free",
}
AFTER = BEFORE | {
    "S.Grows": "leak_handle; leak_handle",
    "S.Spreads": "leak",
    "S.AlsoFails": "leak; fail",
    "S.OnlyFails": "fail",
    "S.Crashes": "_exit 7",
    "S.Mended": "",
    "S.Skips": "skip",
}


def states(outcome):
    return {name: (test["baseline"], test["gates"]) for name, test in outcome.tests.items() if test["status"] in RED}


def command(sanrun, *words, out):
    return sanrun.finish(sanrun.start(*words), sanrun.folder / out)


def test_new_known_and_fixed(sanrun, one_scripted, tmp_path):
    sanrun.run("-j1", one_scripted(BEFORE, name="old/fixture"), out="base")
    run = sanrun.run("-j1", "--baseline", "base", "--filter", "-S.Gone", one_scripted(AFTER, name="new/fixture"))
    new = ("S.Grows", "S.Spreads", "S.AlsoFails", "S.OnlyFails", "S.Crashes")
    assert run.code == 1
    assert states(run) == {name: ("new", True) for name in new} | {name: ("known", False) for name in ("S.Same", "S.Fails")}
    assert {(finding["function"], finding["baseline"]) for finding in run.findings} == {
        ("leak_workspace", "new"),
        ("leak_handle", "new"),
    }
    assert [test["id"] for test in run.results["fixed_tests"]] == ["fixture::S.Mended"]
    assert {finding["function"] for finding in run.results["fixed_findings"]} == {"leak_cycle"}
    for text in (run.console, (run.out / "summary.md").read_text()):
        assert "new: 5 tests" in text and "known from base: 2 tests" in text and "fixed: 1 test (S.Mended)" in text

    shutil.rmtree(tmp_path / "base")
    assert command(sanrun, "report", "sanrun-out", out="sanrun-out").results == run.results


def test_red_suite_turns_green_on_run_merge_and_report(sanrun, one_scripted):
    binary = one_scripted(BEFORE, main="leak_handle")
    assert sanrun.run("-j1", binary).code == 1
    run = sanrun.run("-j1", "--baseline", "sanrun-out", binary)
    assert (run.code, run.results["verdict"]) == (0, "failed")
    assert {finding["baseline"] for finding in run.findings} == {"known"}
    assert "known: in the baseline" in run.junit_text("S.Same")

    assert [sanrun.run("-j1", "--shard", f"{shard}/2", binary, out=f"s{shard}").code for shard in (1, 2)] == [1, 1]
    merge = ("merge", "s1", "s2", "--out", "merged")
    assert command(sanrun, *merge, "--baseline", "sanrun-out", out="merged").code == 0
    assert command(sanrun, "merge", "s1", "--out", "half", "--baseline", "merged", out="half").code == 3
    assert command(sanrun, "report", "s1", "--baseline", "merged", out="s1").code == 0
    assert "not all compared with one baseline" in command(sanrun, *merge, out="merged").warnings
    assert command(sanrun, "report", "s2", "--baseline", "merged", out="s2").code == 0
    assert command(sanrun, *merge, out="merged").code == 0

    other_gpu = sanrun.run("-j1", "--arch", "gfx942", "--baseline", "merged", "--filter", "S.Fails", binary, out="gpu")
    assert states(other_gpu) == {"S.Fails": ("new", True)} and "did not run the tests on gfx942" in other_gpu.warnings


def test_missing_baseline_is_exit_2_and_changes_nothing(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.A": ""})
    journal = sanrun.run(binary).out / "journal.jsonl"
    before = journal.read_bytes()
    (tmp_path / "blank").mkdir()
    (tmp_path / "blank" / "journal.jsonl").touch()
    for words in (["run", binary], ["report", "sanrun-out"], ["merge", "other", "--out", "sanrun-out"]):
        for baseline in ("absent", ".", "blank"):
            refused = sanrun(*words, "--baseline", baseline)
            assert refused.code == 2 and "--baseline" in refused.stderr
    assert journal.read_bytes() == before and binary.ran == ["S.A"]


def test_slurm_plan_gives_the_baseline_to_its_merge_job(sanrun, one_scripted):
    script = sanrun("plan", "--shards=2", "--format=slurm", "--baseline", "nightly", one_scripted({"S.A": ""})).stdout
    [merge] = [line for line in script.splitlines() if line.startswith("merge()")]
    assert "--baseline nightly" in merge


def test_known_finding_excuses_nothing_beside_it(sanrun, one_scripted):
    before = {"S.Leaks": "leak", "T.Dies": "use_after_free"}
    sanrun.run("-j1", one_scripted(before, name="old/fixture"), out="base")
    asserts = one_scripted(before | {"T.Dies": "fail; use_after_free"}, name="asserts/fixture")
    assert states(sanrun.run("--baseline", "base", asserts)) == {"S.Leaks": ("known", False), "T.Dies": ("new", True)}
    returns = one_scripted(before, after_tests="return_failure", name="returns/fixture")
    run = sanrun.run("--baseline", "base", "--filter", "S.*", returns)
    assert run.code == 1 and "exited with code 5" in run.console


def test_a_leak_that_spread_leads_with_its_new_test(sanrun, one_scripted):
    old = {f"S.Old{number}": "leak" for number in range(9)}
    sanrun.run("-j1", one_scripted(old, name="old/fixture"), out="base")
    run = sanrun.run("-j1", "--baseline", "base", one_scripted(old | {"S.Old0": "leak; fail", "S.New": "leak"}, name="new/fixture"))
    [leak] = run.findings
    assert leak["rerun"] == run.tests["S.New"]["rerun"] and "in S.New, S.Old0 (known), " in run.console


def test_known_failures_in_an_incomplete_run_are_not_said_to_let_it_pass(sanrun, one_scripted):
    binary = one_scripted({f"S.Fails{number}": "fail" for number in range(9)})
    sanrun.run(binary, out="base")
    sanrun.run("--shard", "1/2", binary, out="s1")
    half = sanrun("merge", "s1", "--baseline", "base", "--out", "half")
    assert half.code == 3 and "note: every failure is a known one, but results are missing\nINCOMPLETE" in half.stdout
