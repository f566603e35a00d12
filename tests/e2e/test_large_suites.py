"""The ways in which sanrun saves time on large or uneven suites. None may change a verdict."""

import json
from collections import Counter

import pytest
from support.scripted import passing

TOO_MANY_FOR_A_FILE = 10_001


def waiting_for_the_last(tests, folder):
    """At -j2 the first and the last of these are dealt to one process, and the first ends only after the last."""
    assert len(tests) % 2 == 1
    (folder / "wait").write_text("until [ -e go ]; do sleep 0.02; done\n")
    first, *_, last = tests
    return tests | {first: f"{tests[first]}; system sh wait", last: f"{tests[last]}; system touch go"}


def processes_of(binary):
    return {name: pid for pid, name in reversed(binary.log("test"))}


@pytest.mark.parametrize("count", [9, 1001], ids=["filter", "stride"])
def test_idle_worker_takes_over_from_a_busy_process(sanrun, scripted, tmp_path, count):
    tests = waiting_for_the_last(passing(count - 1) | {"Last.Test": ""}, tmp_path)
    binary = scripted(tests, suite_setup={"Last": "log_variable SET_UP"}, global_teardown="log_variable TORN_DOWN")
    run = sanrun.run("-j2", "--timeout", "60", binary)
    assert (run.verdicts, run.warnings) == ((0, {}), "")
    assert sorted(binary.ran) == sorted(tests)
    assert [pid for pid, _ in binary.log("SET_UP")] == [processes_of(binary)["Last.Test"]]
    assert len(binary.log("TORN_DOWN")) == binary.launches - 1


def test_process_that_has_handed_over_keeps_its_own_bugs(sanrun, scripted, tmp_path):
    tests = passing(9) | {"Suite0.Test0": "leak; fail; at_exit leak_handle", "Suite0.Test8": "leak_cycle"}
    run = sanrun.run("-j2", "--timeout", "60", scripted(waiting_for_the_last(tests, tmp_path)))
    assert run.verdicts == (1, {"Suite0.Test0": "failed", "Suite0.Test8": "failed"})
    blamed = sorted([test.split("::")[1] for test in finding["tests"]] for finding in run.findings)
    assert blamed == [[], ["Suite0.Test0"], ["Suite0.Test8"]]


def test_rerun_of_a_shard_repeats_the_batches_as_they_ran(sanrun, one_scripted, tmp_path):
    binary = one_scripted(waiting_for_the_last(passing(9), tmp_path))
    assert sanrun.run("-j2", "--timeout", "60", binary).code == 0
    assert sanrun("rerun", "sanrun-out", "--shard", "1").code == 0

    def batches(rows):
        return sorted([name for pid, name in rows if pid == process] for process in {pid for pid, _ in rows})

    assert batches(binary.log("test")[9:]) == batches(binary.log("test")[:9])


def test_stripped_binary_goes_out_in_waves(sanrun, one_scripted):
    binary = one_scripted(passing(2000), link_flags=["-s"])
    assert sanrun.run("-j2", binary).verdicts == (0, {})
    assert sorted(binary.ran) == sorted(passing(2000))


def test_googletests_own_shards_reach_no_test_and_no_child(sanrun, scripted):
    looks = "log_variable GTEST_TOTAL_SHARDS; system ! printenv GTEST_SHARD_INDEX; threadsafe; expect_death abort"
    tests = {"A.DISABLED_Off": "fail", "A.Looks": looks} | passing(1500) | {"Z.Leaks": "leak"}
    binary = scripted(tests)
    run = sanrun.run("-j3", binary)
    assert (run.verdicts, run.warnings) == ((1, {"A.DISABLED_Off": "skipped", "Z.Leaks": "failed"}), "")
    assert set(binary.details("GTEST_TOTAL_SHARDS")) == {"(unset)"}
    assert {name for name, times in Counter(binary.ran).items() if times > 1} == {"A.Looks", "Z.Leaks"}


def test_shard_that_selects_other_tests_is_given_up(sanrun, one_scripted):
    tests = {"A.DISABLED_On": "poison"} | passing(1500) | {"Z.Leaks": "leak", "Z.Victim": "fail_if_poisoned"}
    run = sanrun.run("-j2", one_scripted(tests, main="run_disabled_tests"))
    assert (run.verdicts, run.warnings) == ((1, {"A.DISABLED_On": "skipped", "Z.Leaks": "failed"}), "")


@pytest.mark.parametrize(
    ("places", "launches"),
    [
        ({}, 1),
        ({"listing": "print Stray.; print_file stray"}, 1),
        ({"listing": "print_unended Loading..."}, 1),
        ({"end_of_main": "print_file stray"}, 2),
        ({"end_of_main": "_exit 0"}, 2),
    ],
    ids=["clean", "look-alike-before", "unended-line", "look-alike-after", "no-count"],
)
def test_large_listing_is_read_from_print_only_if_its_count_agrees(sanrun, one_scripted, tmp_path, places, launches):
    (tmp_path / "stray").write_text("Stray.\n  Test\n")
    tests = passing(TOO_MANY_FOR_A_FILE) | {"Off.DISABLED_Test": ""}
    binary = one_scripted(tests, **places)
    assert sanrun("list", binary).stdout.splitlines() == list(tests)
    assert binary.launches == launches


def test_large_listing_as_json_has_its_source_lines(sanrun, one_scripted):
    listed = json.loads(sanrun("list", "--json", one_scripted(passing(TOO_MANY_FOR_A_FILE))).stdout)["tests"]
    assert len(listed) == TOO_MANY_FOR_A_FILE and listed[-1]["file"].endswith("scripted.cpp")


def test_leak_is_pinned_after_many_objects_that_live_on(sanrun, scripted):
    tests = {"S.Leaks": "leak", "S.Hoards": "hoard 150000", "S.Later": "leak_handle", "S.Frees": "thread drop_hoard"}
    run = sanrun.run("-j1", scripted(tests))
    assert run.verdicts == (1, {"S.Leaks": "failed", "S.Later": "failed"})
    assert [len(finding["tests"]) for finding in run.findings] == [1, 1]
