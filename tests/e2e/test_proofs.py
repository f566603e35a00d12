"""A run is green only where its journal proves it: a cause for each cleared test, and a witness for each pass."""

import json
import os
import re
import shlex
import signal

import pytest
from support.scripted import wait_until
from test_frameworks import FRAMEWORKS, build, spelt
from test_whole_processes import BOOST_HEAD, suite_with, titles


def known(folder, binary, *tests):
    return suite_with(folder, binary, f"test = {json.dumps(tests)}")


def printed_command(sanrun, run, name):
    return sanrun(*shlex.split(run.tests[name]["rerun"])[1:])


def test_suspected_leak_does_not_clear_the_crash_behind_it(sanrun, scripted):
    run = sanrun.run("-j1", scripted({"S.Fills": "fill_cache; poison", "S.Dies": "drop_cache; if_poisoned abort"}))
    assert run.verdicts == (1, {"S.Dies": "crashed"})
    assert run.tests["S.Dies"]["passes_alone"] and not run.tests["S.Dies"]["confirmed"]


@pytest.mark.parametrize("budget", ["0", "12"])
def test_known_test_excuses_only_its_own_victims(sanrun, one_scripted, tmp_path, mode, budget):
    def run(known_steps, green_steps):
        binary = one_scripted({"S.Known": known_steps, "S.Green": green_steps, "S.Victim": "fail_if_poisoned"}, name=f"with{green_steps}")
        return sanrun.run("-j1", *mode, "--confirm", budget, *known(tmp_path, binary, "S.Known"))

    assert run("fail", "poison").verdicts == (1, {"S.Known": "failed", "S.Victim": "failed"})
    cleared = run("poison; fail", "")
    assert cleared.verdicts == (0, {"S.Known": "failed"})
    assert "2 passed (1 cleared)" in cleared.stdout and "cleared: S.Victim" in cleared.stdout
    assert "  S.Victim: it failed after red tests in its process, the first being S.Known" in cleared.stdout
    assert cleared.results["cleared"] == 1 and "S.Known" in cleared.tests["S.Victim"]["reason"]


def test_crash_does_not_hide_a_pointer_that_was_dropped_before_it(sanrun, scripted):
    run = sanrun.run("-j1", scripted({"S.Fills": "fill_cache", "S.Drops": "drop_cache", "S.Dies": "abort"}))
    assert (run.verdicts, run.kinds) == ((1, {"S.Drops": "failed", "S.Dies": "crashed"}), ["memory-leak"])


@pytest.mark.parametrize("place", ["suite_setup", "suite_teardown"])
def test_pointer_that_a_fixture_drops_blames_no_test(sanrun, scripted, place):
    run = sanrun.run("-j1", scripted({"P.Fills": "fill_cache", "Q.Idle": "", "Q.AlsoIdle": ""}, **{place: {"Q": "drop_cache"}}))
    assert (run.verdicts, run.kinds) == ((1, {}), ["memory-leak"])


def test_report_that_only_a_search_meets_is_a_finding(sanrun, one_scripted):
    run = sanrun.run("-j1", one_scripted({"S.Fills": "fill_cache", "S.Drops": "drop_cache; again use_after_free"}))
    assert (run.verdicts, run.kinds) == ((1, {"S.Drops": "crashed"}), ["heap-use-after-free", "memory-leak"])


def test_failure_that_only_a_witness_meets_is_red(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.Shaky": "again fail", "S.Known": "abort"})
    assert sanrun.run("-j1", *known(tmp_path, binary, "S.Known")).verdicts == (1, {"S.Shaky": "failed", "S.Known": "crashed"})


def test_tear_downs_behind_two_known_crashes_are_each_seen(sanrun, one_scripted, tmp_path):
    tests = {"S.A": "poison", "S.B": "abort", "T.A": "if_poisoned abort", "T.B": "abort"}
    run = sanrun.run("-j1", *known(tmp_path, one_scripted(tests, suite_teardown={"T": "use_after_free"}), "*.B"))
    assert (run.code, run.kinds) == (1, ["heap-use-after-free"])


CUTS = {
    "crash": ("abort", {}),
    "hang": ("hang", {}),
    "UBSan": ("signed_overflow", {"sanitize": "address,undefined"}),
    "TSan": ("race", {"sanitize": "thread"}),
}


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("place", ["exit handler", "suite_teardown", "global_teardown"])
def test_bug_that_a_test_leaves_for_later_outlasts_a_known_cut(sanrun, one_scripted, tmp_path, cut, place):
    steps, settings = CUTS[cut]
    bug = "if_poisoned abort"
    left = {"exit handler": {"after_tests": f"at_exit {bug}"}, "suite_teardown": {place: {"S": bug}}}.get(place, {place: bug})
    limit = ("--timeout", "2s") if cut == "hang" else ()
    binary = one_scripted({"S.First": "", "S.Sloppy": "poison", "S.Known": steps, "S.Last": ""}, **left, **settings)
    run = sanrun.run("-j1", *limit, *known(tmp_path, binary, "S.Known"))
    assert (run.code, run.red) == (1, {"S.Known"}) and "SIGABRT" in titles(run)[0]


NESTED = BOOST_HEAD + """
static bool is_dirty;
static void set_up() {}
static void tear_down() { if (is_dirty && getenv("BUG")) leak(); }
BOOST_AUTO_TEST_SUITE(outer, *fixture(&set_up, &tear_down))
BOOST_AUTO_TEST_SUITE(first)
BOOST_AUTO_TEST_CASE(sloppy) { is_dirty = true; }
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(second)
BOOST_AUTO_TEST_CASE(known) { abort(); }
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_CASE(last) {}
"""


@pytest.mark.parametrize("env, code", [({}, 0), ({"BUG": 1}, 1)])
def test_known_crash_hides_no_bug_of_an_outer_boost_suite(sanrun, one_toolchain, tmp_path, env, code):
    binary = one_toolchain.build("nested", NESTED, link_flags=["-lboost_unit_test_framework"], gtest=False)
    assert sanrun.run("-j1", *known(tmp_path, binary, "*known"), env=env).code == code


OUT_OF_ORDER = BOOST_HEAD + """
static bool is_broken;
BOOST_AUTO_TEST_CASE(victim, *depends_on("first")) { BOOST_CHECK(!is_broken); }
BOOST_AUTO_TEST_CASE(first) {}
BOOST_AUTO_TEST_CASE(known) { is_broken = true; BOOST_CHECK(false); }
"""


def test_victim_that_is_listed_before_its_culprit_is_cleared(sanrun, one_toolchain, tmp_path):
    binary = one_toolchain.build("out-of-order", OUT_OF_ORDER, link_flags=["-lboost_unit_test_framework"], gtest=False)
    assert sanrun.run("-j1", *known(tmp_path, binary, "known")).verdicts == (0, {"known": "failed"})


def test_pass_in_other_company_supersedes_no_failure_that_was_left_open(sanrun, one_scripted):
    binary = one_scripted({"S.Poisons": "poison", "S.Dies": "if_poisoned abort"})
    sanrun.run("-j1", "--confirm", "0", binary, out="first")
    assert sanrun.run("--isolate", "test", binary, out="second").code == 0
    assert sanrun("merge", "first", "second", "--out", "whole").code == 1


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_known_crash_is_green_in_every_framework(sanrun, one_toolchain, tmp_path, framework):
    crash, first = spelt(framework, "aborts"), spelt(framework, "first")
    words = "-j1", *known(tmp_path, build(one_toolchain, framework), crash), "--filter"
    for selection in (crash, f"{first}:{crash}"):
        assert sanrun.run(*words, selection).verdicts == (0, {crash: "crashed"})


def test_leak_that_no_process_lives_to_prove_is_no_verdict(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.Fine": "", "T.Known": "abort"}, suite_setup={"T": "leak"})
    run = sanrun.run("-j1", *known(tmp_path, binary, "T.Known"))
    assert run.code == 3 and "seemed leaked" in titles(run)[0]


@pytest.mark.parametrize("bug, code", [("", 0), ("if_poisoned fail", 1)])
def test_red_run_that_a_later_baseline_excuses_asks_for_its_witnesses(sanrun, one_scripted, bug, code):
    tests = {"S.First": "", "S.Sloppy": "poison", "S.Dies": "abort", "S.Last": ""}
    sanrun.run("-j1", one_scripted(tests, name="old/fixture"), out="base")
    sanrun.run("-j1", one_scripted(tests, name="new/fixture", global_teardown=bug))
    merged = sanrun("merge", "sanrun-out", "--baseline", "base", "--out", "whole")
    assert merged.code == 3 and "no witness for 2 tests" in merged.stdout
    sanrun("rerun", "whole", "--out", "rest")
    assert sanrun("merge", "whole", "rest", "--baseline", "base", "--out", "all").code == code


def test_shards_bring_their_witnesses_to_a_merge_with_a_baseline(sanrun, one_scripted):
    binary = one_scripted({f"S.T{index}": "" for index in range(8)} | {"S.Dies": "abort"})
    sanrun.run(binary, out="base")
    for shard in (1, 2):
        sanrun.run("-j1", "--shard", f"{shard}/2", binary, out=f"shard-{shard}")
    assert sanrun("merge", "shard-1", "shard-2", "--baseline", "base", "--out", "whole").code == 0


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "stop"])
def test_kill_hides_no_bug_that_a_passed_test_left_for_its_tear_down(sanrun, one_scripted, number):
    tests = {"S.First": "", "S.Sloppy": "poison; sleep 2500", "S.Waits": "once hang"}
    binary = one_scripted(tests, suite_teardown={"S": "if_poisoned use_after_free"})
    process = sanrun.start("run", "-j1", binary)
    binary.wait_for("hanging")
    wait_until(lambda: re.search(r'"verdicts":\[+0', (sanrun.folder / "sanrun-out" / "journal.jsonl").read_text()))
    os.kill(process.pid, number)
    process.communicate()
    sanrun("rerun", "sanrun-out", "--test", "S.Waits", "--out", "too-little")
    assert sanrun("merge", "sanrun-out", "too-little", "--out", "whole").code == 3
    sanrun("rerun", "sanrun-out", "--out", "rest")
    assert sanrun("merge", "sanrun-out", "rest", "--out", "whole").code == 1


def test_rerun_and_merge_finish_a_run_that_was_stopped_in_its_listing(sanrun, one_scripted):
    binary = one_scripted({"S.A": ""}, listing="once hang")
    process = sanrun.start("run", binary)
    binary.wait_for("hanging")
    process.terminate()
    process.communicate()
    assert sanrun("rerun", "sanrun-out", "--out", "rest").code == 0
    merged = sanrun.finish(sanrun.start("merge", "sanrun-out", "rest", "--out", "whole"), sanrun.folder / "whole")
    assert (merged.code, merged.statuses) == (0, {"S.A": "passed"})


def test_verdict_that_the_attempts_do_not_bear_out_is_no_verdict(sanrun, one_scripted):
    run = sanrun.run("-j1", one_scripted({"S.Fine": "", "S.Fails": "fail"}))
    with open(run.out / "journal.jsonl", "a") as journal:
        journal.write(json.dumps({"event": "verdict", "test": 1, "verdict": {"status": "passed"}}) + "\n")
    report = sanrun.finish(sanrun.start("report", run.out), run.out)
    assert report.code == 3 and "fixture::S.Fails was red in process 2" in report.stdout


def test_collision_of_two_processes_is_named_and_shown_again(sanrun, one_scripted, tmp_path):
    (tmp_path / "hold").write_text(
        "mkdir held || { touch tried; exit 1; }\n"
        "timeout 1.5 sh -c 'until [ -e tried ]; do sleep 0.02; done'\n"
        "rm -rf held tried\n"
    )
    binary = one_scripted({"S.A": "system sh hold", "S.B": "system sh hold"})
    run = sanrun.run("-j2", binary)
    [name] = run.red
    test = run.tests[name]
    assert (run.code, test["confirmed"], test["passes_alone"], test["only_beside_others"]) == (1, False, True, True)
    assert "-j1" in test["reason"] and "-j1" in run.stdout
    assert printed_command(sanrun, run, name).code == 1
    assert sanrun.run("-j1", binary, out="serial").code == sanrun("rerun", "serial", "--shard", "1").code == 0


def test_printed_command_keeps_what_a_verdict_depends_on(sanrun, one_scripted):
    run = sanrun.run("-j1", "--isolate", "test", "--require", "asan", "--allow-skipped", one_scripted({"S.Fails": "fail"}))
    assert "-j 1 --require asan --allow-skipped --isolate test" in run.tests["S.Fails"]["rerun"]
    assert printed_command(sanrun, run, "S.Fails").code == 1
