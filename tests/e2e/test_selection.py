"""Listing and selecting tests, whatever their names and whatever their main does."""

import json

import pytest
from support.scripted import around, passing

BANNER = "print Banner v1.; print Device.; print_unended   0: gfx90a"
AWKWARD = ["a-b", "a:b", "a*b", "a?b", "a_b", "a b", "a&name=c", "a%20b", "größe✓", "a'\"$(b)", "a<b>", "a.b"]
DECLARED = [
    "LateDeathTest.Aborts",
    "Plain.Passes",
    "Plain.DISABLED_Fails",
    "DISABLED_Suite.Fails",
    "Typed/0.Allocates",
    "Typed/1.Allocates",
    "Last.Passes",
    "Texts/Valued.Checks/0",
    "Texts/Valued.Checks/1",
    "Texts/Valued.Checks/2",
]


def test_list_prints_only_names(sanrun, scripted):
    binary = scripted(around("fail"), main=BANNER, end_of_main="print Done.; print Bye")
    listing = sanrun("list", binary)
    assert (listing.code, listing.stdout) == (0, "S.Before\nS.Subject\nS.After\n")
    assert binary.ran == []
    assert not (sanrun.folder / "sanrun-out").exists()


def test_list_as_json(sanrun, one_scripted):
    listing = sanrun("list", "--json", "--filter", "S.*-*After", one_scripted(around(""), main=BANNER))
    tests = json.loads(listing.stdout)["tests"]
    assert [(test["id"], test["name"], test["binary"]) for test in tests] == [
        ("fixture::S.Before", "S.Before", "fixture"),
        ("fixture::S.Subject", "S.Subject", "fixture"),
    ]


def test_every_kind_of_declared_test(sanrun, toolchain, mode):
    binary = toolchain.build("declared", "declared.cpp")
    assert sanrun("list", binary).stdout.splitlines() == DECLARED
    run = sanrun.run("-j2", *mode, binary)
    assert sorted(run.tests) == sorted(DECLARED)
    assert run.not_passed == {
        "Plain.DISABLED_Fails": "skipped",
        "DISABLED_Suite.Fails": "skipped",
        "Typed/1.Allocates": "failed",
        "Texts/Valued.Checks/1": "failed",
    }


def test_disabled_tests_run_on_request(sanrun, one_toolchain):
    binary = one_toolchain.build("declared", "declared.cpp")
    run = sanrun.run("--filter", "Plain.*", binary, env={"GTEST_ALSO_RUN_DISABLED_TESTS": 1})
    assert run.verdicts == (1, {"Plain.DISABLED_Fails": "failed"})


@pytest.mark.parametrize("habit", [BANNER, "remove_printer", "reapply_filter"], ids=["banner", "quiet", "filter"])
def test_habits_of_main(sanrun, scripted, habit):
    tests = {"S.Skips": "skip", "S.Out": "fail", "S.Leaks": "leak", "S.Dies": "abort", "S.Fails": "fail", "S.Ok": ""}
    binary = scripted(tests, main=habit)
    run = sanrun.run("-j1", "--filter", "-S.Out", binary)
    assert run.not_passed == {"S.Skips": "skipped", "S.Leaks": "failed", "S.Dies": "crashed", "S.Fails": "failed"}
    assert run.statuses["S.Ok"] == "passed" and "S.Out" not in binary.ran


def test_awkward_names_keep_their_own_verdicts(sanrun, scripted, mode):
    tests = {f"S.{name}": "fail" if index % 2 else "" for index, name in enumerate(AWKWARD)}
    binary = scripted(tests | {"S.a+b": "leak"})
    assert sanrun("list", binary).stdout.splitlines() == [*tests, "S.a+b"]
    run = sanrun.run("-j2", *mode, binary)
    assert run.not_passed == {name: "failed" for name, steps in tests.items() if steps} | {"S.a+b": "failed"}
    assert len(run.tests) == len(tests) + 1


def test_awkward_names_are_selected_exactly(sanrun, one_scripted):
    # No GoogleTest filter tells "a-b" from a name that has one of the filter's own signs in that place.
    names = [f"S.{name}" for name in AWKWARD if name not in ("a:b", "a*b", "a?b")]
    binary = one_scripted(dict.fromkeys(names, ""))
    assert sanrun.run("-j2", "--isolate", "test", binary).verdicts == (0, {})
    assert sorted(binary.ran) == sorted(names)


def test_stripped_binary_tells_skips_from_failures(sanrun, scripted, mode):
    tests = {"S.Skips": "skip", "S.Fails": "fail", "S.Both": "fail; skip", "S.Ok": "succeed", "S.Leaks": "leak"}
    binary = scripted(tests, main="remove_printer", link_flags=["-s"])
    run = sanrun.run("-j1", *mode, binary)
    assert run.not_passed == {"S.Skips": "skipped", "S.Fails": "failed", "S.Both": "failed", "S.Leaks": "failed"}
    assert "planted skip" in run.junit_text("S.Skips")


def test_failure_with_no_message_is_no_skip(sanrun, scripted, mode):
    binary = scripted({"S.Skips": "silent_skip", "S.Fails": "silent_fail", "S.Ok": ""}, link_flags=["-s"])
    assert sanrun.run("-j1", *mode, binary).verdicts == (1, {"S.Skips": "skipped", "S.Fails": "failed"})


@pytest.mark.parametrize("habit", ["", "reapply_filter"], ids=["plain", "filter"])
def test_selection_too_long_for_one_argument(sanrun, scripted, mode, habit):
    tests = {f"S.{'long_name_' * 10}{index}_{'in' if index % 2 else 'out'}": "" for index in range(3000)}
    tests |= {"T.Dies_in": "threadsafe; expect_death abort", "T.Survives_in": "threadsafe; expect_death sleep 0"}
    selected = [name for name in tests if name.endswith("_in")]
    assert len(":".join(selected)) > 128 * 1024
    binary = scripted(tests, main=habit)
    run = sanrun.run("-j1", *mode, "--filter", "*_in", binary)
    assert run.verdicts == (1, {"T.Survives_in": "failed"})
    assert set(run.tests) == set(binary.ran) == set(selected)


def test_arguments_and_variables_reach_every_launch(sanrun, one_scripted):
    binary = one_scripted({"S.A": ""}, main="log_variable GREETING")
    run = sanrun.run("--env", "GREETING=a b=c", binary, "--", "--size", "two words", env={"GREETING": "inherited"})
    assert run.verdicts == (0, {})
    assert binary.details("GREETING") == ["a b=c"] * binary.launches
    assert binary.details("argument") == ["--size", "two words"] * binary.launches


def test_several_binaries_with_one_base_name(sanrun, scripted):
    binaries = [
        scripted({"S.Test": "leak"}, name="a/unit"),
        scripted({"S.Test": ""}, name="b/unit"),
        scripted({"S.Test": "leak", "S.Other": "skip"}, name="b/other"),
    ]
    run = sanrun.run("-j2", *binaries)
    tests = run.results["tests"]
    assert [test["status"] for test in tests] == ["failed", "passed", "failed", "skipped"]
    assert len({test["binary"] for test in tests}) == 3
    assert [sorted(finding["tests"]) for finding in run.findings] == [sorted([tests[0]["id"], tests[2]["id"]])]


def test_filter_may_miss_some_of_the_binaries(sanrun, one_scripted):
    binaries = [one_scripted({"A.Test": "fail"}, name="a"), one_scripted({"B.Test": ""}, name="b")]
    run = sanrun.run("--filter", "B.*", *binaries)
    assert (run.code, run.statuses) == (0, {"B.Test": "passed"})


def test_paths_with_spaces_and_separators(sanrun, scripted, tmp_path, mode):
    binary = scripted(around("leak_handle; child use_after_free"), name="my build/gemm test")
    (tmp_path / "my rules, v2.supp").write_text("leak:leak_handle\n")
    (tmp_path / "my tmp").mkdir()
    words = ["-j1", *mode, "--suppressions", "my rules, v2.supp", "my build/gemm test"]
    run = sanrun.run(*words, out="it's out: 100%p, ü", env={"TMPDIR": tmp_path / "my tmp"})
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert run.kinds == ["heap-use-after-free"] and binary.ran


@pytest.mark.parametrize("count", [50, 3000])
def test_test_that_reads_the_filter_finds_itself_selected(sanrun, scripted, tmp_path, count):
    binary = scripted(passing(count) | {"S.Reads": "log_filter", "S.Out": "fail"})
    (tmp_path / "names").write_text("\n".join([*passing(count), "S.Reads"]))
    assert sanrun.run("--replay", "names", binary).verdicts == (0, {})
    [seen] = binary.details("filter")
    assert {"*", "S.Reads"} & set(seen.split(":"))


def test_batch_of_every_test_runs_with_no_filter(sanrun, one_scripted):
    binary = one_scripted(around("log_filter") | {"S.DISABLED_Off": ""})
    assert sanrun.run("-j1", binary).code == 0
    assert binary.details("filter") == ["*"]
