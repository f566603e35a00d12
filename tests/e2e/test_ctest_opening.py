"""Which of CTest's entries are opened into tests, and what becomes of those that cannot be."""

import json
import subprocess

import pytest
from support.builder import Toolchain
from support.ctest import add_test, ctest_folder, ctest_statuses, discovered, shell_test
from support.runner import clean_environment
from support.scripted import around, passing
from test_frameworks import AWKWARD, ITS_OWN, PLANTED, build

NAMED_BY_PATTERNS = ["catch2-v2", "catch2-v3", "doctest"]


def discovered_in(framework, binary, names):
    """What catch_discover_tests and doctest_discover_tests write."""
    if framework == "doctest":
        return "".join(add_test(f"unit.{name}", binary, "--test-case=" + name.replace(",", "\\,")) for name in names)
    escapes = str.maketrans({letter: "\\" + letter for letter in "\\,[]"})
    return "".join(add_test(f"unit.{name}", binary, name.translate(escapes), SKIP_RETURN_CODE=4) for name in names)


def ids_of(run):
    return {test["id"]: test["status"] for test in run.results["tests"]}


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def run_again(run, name, folder):
    return subprocess.run(run.tests[name]["rerun"], shell=True, cwd=folder, env=clean_environment(), capture_output=True, text=True)


@pytest.mark.parametrize("framework", NAMED_BY_PATTERNS)
def test_discovered_tests_are_batched(sanrun, one_toolchain, tmp_path, framework):
    binary = build(one_toolchain, framework)
    wanted = {name: PLANTED[name] for name in ["first", "leaks", "fails", "twin", "TWIN", AWKWARD, "las*", "last"]} | ITS_OWN[framework]
    entries = discovered_in(framework, binary, [name.removesuffix(" #2") for name in wanted])
    run = sanrun.run("-j1", "--ctest", ctest_folder(tmp_path / "b", entries))
    assert ids_of(run) == {f"planted::{name}": status for name, status in wanted.items()}
    assert "answer == 42" in run.junit_text("fails")
    assert run_again(run, AWKWARD, tmp_path).returncode == 1

    green = ctest_folder(tmp_path / "green", discovered_in(framework, binary, ["first", "last", "may fail"]))
    run = sanrun.run("-j1", "--ctest", green)
    assert (run.verdicts, run.results["processes"], run.results["warnings"]) == ((0, {}), 2, [])


def test_name_that_is_not_listed_is_run_as_ctest_would(sanrun, one_toolchain, tmp_path):
    entries = discovered_in("catch2-v2", build(one_toolchain, "catch2-v2"), ["first", "hidden"])
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", entries, shell_test("later", "true", DEPENDS="unit.hidden")))
    assert ids_of(run) == {"planted::first": "passed", "unit.hidden::unit.hidden": "failed", "later::later": "passed"}
    again = run_again(run, "unit.hidden", tmp_path)
    assert again.returncode == 1 and "run of 1 test" in again.stdout


def test_entry_with_a_selection_is_opened_and_one_that_only_lists_is_not(sanrun, one_toolchain, tmp_path):
    binary = build(one_toolchain, "doctest")
    folder = ctest_folder(tmp_path / "b", add_test("some", binary, "--test-case=f*"), add_test("lists", binary, "--list-test-cases"))
    assert ids_of(sanrun.run("--ctest", folder)) == {"some::first": "passed", "some::fails": "failed", "lists::lists": "passed"}


def test_skip_pattern_applies_to_each_test_and_hides_no_failure(sanrun, one_scripted, tmp_path, mode):
    binary = one_scripted({"S.Quiet": "", "S.Says": "print no fit device", "S.After": "", "S.Fails": "print no fit device; fail"})
    folder = ctest_folder(tmp_path / "b", add_test("all", binary, SKIP_REGULAR_EXPRESSION="other;no [a-z]+ device"))
    assert ctest_statuses(folder) == {"all": "skipped"}
    run = sanrun.run(*mode, "--ctest", folder)
    assert run.verdicts == (1, {"S.Says": "skipped", "S.Fails": "failed"}) and len(run.tests) == 4


def test_program_that_skips_before_it_lists_is_skipped(sanrun, one_scripted, tmp_path):
    binary = one_scripted(around(""), start_of_main="print no device; exit 1")
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", add_test("all", binary, SKIP_REGULAR_EXPRESSION="no device")))
    assert run.verdicts == (0, {"all": "skipped"}) and "exited with code 1 without listing" in run.warnings


@pytest.mark.parametrize("kind", ["env", "cmake", "script"])
def test_entry_with_a_launcher_is_opened(sanrun, one_scripted, tmp_path, kind):
    binary = one_scripted({"S.Sees": "log_variable LAUNCHED", "S.Leaks": "leak", "T.Blocked": ""}, suite_setup={"T": "fail"})
    launcher = {
        "env": ["env", "LAUNCHED=yes"],
        "cmake": ["cmake", "-E", "env", "LAUNCHED=yes"],
        "script": [script(tmp_path / "launch", 'LAUNCHED=yes "$@"')],
    }[kind]
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", add_test("all", *launcher, binary)))
    assert run.verdicts == (1, {"S.Leaks": "failed", "T.Blocked": "not-run"}) and run.results["warnings"] == []
    seen = binary.details("LAUNCHED")
    assert seen and all("yes" in value for value in seen)
    assert sanrun("rerun", "sanrun-out", "--test", "S.Leaks").code == 1
    if kind == "script":
        assert str(launcher[0]) in sanrun("rerun", "sanrun-out", "--test", "S.Leaks", "--print").stdout


def test_program_that_is_only_given_a_binary_is_no_launcher(sanrun, one_scripted, tmp_path):
    reader = script(tmp_path / "reader", "echo $# >>calls")
    folder = ctest_folder(tmp_path / "b", add_test("reads", reader, one_scripted(around("fail"))))
    assert sanrun.run("--ctest", folder).statuses == {"reads": "passed"}
    assert (folder / "calls").read_text() == "1\n"


def test_launcher_that_starts_several_processes_runs_as_one_test(sanrun, one_scripted, tmp_path):
    twice = script(tmp_path / "twice", '"$@" && "$@"')
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", add_test("ranks", twice, one_scripted(around("leak")))))
    assert run.verdicts == (1, {"ranks": "failed"}) and run.kinds == ["memory-leak"]


def test_each_entry_takes_the_shard_that_googletest_would(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.A": "", "S.DISABLED_B": "", "S.C": "fail", "S.D": "", "S.E": ""})
    entries = [add_test(f"s{index}", binary, ENVIRONMENT=f"GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX={index}") for index in (0, 1)]
    folder = ctest_folder(tmp_path / "b", *entries)
    assert ctest_statuses(folder) == {"s0": "passed", "s1": "red"}
    run = sanrun.run("--ctest", folder)
    assert set(ids_of(run)) == {"s0::S.A", "s0::S.DISABLED_B", "s1::S.C", "s0::S.D", "s1::S.E"}
    assert run_again(run, "S.C", tmp_path).returncode == 1


@pytest.mark.parametrize(("framework", "name"), [("gtest", "S.first"), ("catch2-v3", "first")])
def test_entry_that_selects_by_a_variable_of_bazels_runs_as_ctest_would(sanrun, one_toolchain, tmp_path, framework, name):
    entry = add_test("one", build(one_toolchain, framework), ENVIRONMENT=f"BAZEL_TEST=1;TESTBRIDGE_TEST_ONLY={name}")
    assert ids_of(sanrun.run("--ctest", ctest_folder(tmp_path / "b", entry))) == {"one::one": "passed"}


def test_script_keeps_the_shard_of_its_entry(sanrun, tmp_path):
    entry = shell_test("s", 'test "$GTEST_SHARD_INDEX" = 1', ENVIRONMENT="GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=1")
    assert sanrun.run("--ctest", ctest_folder(tmp_path / "b", entry)).verdicts == (0, {})


IGNORES_ARGUMENTS = """
#include <gtest/gtest.h>
TEST(S, A) {}
TEST(S, B) {}
int main() {
  testing::InitGoogleTest();
  return RUN_ALL_TESTS();
}
"""


def test_binary_that_ignores_its_arguments(sanrun, one_toolchain, tmp_path, mode):
    binary = one_toolchain.build("deaf", IGNORES_ARGUMENTS)
    refused = sanrun("list", *mode, binary)
    assert refused.code == 3 and "ignores its arguments" in refused.stderr

    run = sanrun.run(*mode, "--ctest", ctest_folder(tmp_path / "b", add_test("all", binary), discovered(binary, ["S.A", "S.B"])))
    assert ids_of(run) == {"all::all": "passed", "S.A::S.A": "passed", "S.B::S.B": "passed"}
    assert run.warnings.count("ignores its arguments") == 1


@pytest.fixture
def before_and_after(one_toolchain, one_scripted, tmp_path):
    """A build folder, and a suite that runs each of its entries as one test."""
    whole = one_scripted(passing(3) | {"S.Leaks": "leak"})
    doctest = build(one_toolchain, "doctest")
    entries = [add_test("whole", whole, SKIP_REGULAR_EXPRESSION="absent"), discovered_in("doctest", doctest, ["first", "fails"])]
    shut = [entry.replace("PROPERTIES", "PROPERTIES FAIL_REGULAR_EXPRESSION absent") for entry in entries]
    shut.append("set_tests_properties(unit.first unit.fails PROPERTIES FAIL_REGULAR_EXPRESSION absent)\n")
    return ctest_folder(tmp_path / "before", *shut), ctest_folder(tmp_path / "after", *entries)


def test_former_ids_match_in_a_baseline_and_in_timings(sanrun, before_and_after, tmp_path):
    before, after = before_and_after
    assert sanrun.run("--ctest", before, out="old").red == {"whole", "unit.fails"}
    run = sanrun.run("--ctest", after, "--baseline", "old")
    assert (run.code, run.red) == (0, {"S.Leaks", "fails"})
    plan = sanrun("plan", "--ctest", after, "--shards", "2", "--timings", "old", "--format", "json")
    assert json.loads(plan.stdout)["estimated_tests"] == 0


@pytest.mark.parametrize(("names", "code"), [(["whole::whole", "unit.fails"], 0), (["whole", "unit.f*"], 0), (["who*", "unit.fails"], 1)])
def test_former_ids_match_known_failures(sanrun, before_and_after, tmp_path, names, code):
    suite = f'format = 1\n[[test]]\nctest = "after"\n[[known]]\ntest = {json.dumps(names)}\nreason = "planted"\n'
    (tmp_path / "suite.toml").write_text(suite)
    assert sanrun.run("--suite", "suite.toml").code == code


def test_discovery_under_ctest_finds_a_shared_runtime(sanrun, tmp_path):
    binary = Toolchain("clang-shared").build("found", "#include <gtest/gtest.h>\nTEST(S, A) {}\n")
    discovery = f"execute_process(COMMAND {binary} --gtest_list_tests OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)\n"
    folder = ctest_folder(tmp_path / "b", discovery, discovered(binary, ["S.A"]))
    assert subprocess.run(["ctest", "-N"], cwd=folder, env=clean_environment(), capture_output=True).returncode != 0
    assert sanrun.run("--ctest", folder).statuses == {"S.A": "passed"}


@pytest.mark.parametrize("framework", NAMED_BY_PATTERNS)
def test_large_batch_is_selected_by_prefixes_and_brings_no_other_test(sanrun, one_toolchain, framework):
    header = {"catch2-v2": "catch2/catch.hpp", "catch2-v3": "catch2/catch_test_macros.hpp", "doctest": "doctest/doctest.h"}[framework]
    names = [f"Map<a, [b]> {number}" for number in range(130)]
    hidden = '"Map<a, [b]> 15 hidden"' + (" * doctest::skip()" if framework == "doctest" else ', "[.]"')
    source = f"#include <{header}>\nTEST_CASE({hidden}) {{ __builtin_trap(); }}\n"
    source += 'TEST_CASE("map<a, [b]> 77 left out") { __builtin_trap(); }\n' + "".join(f'TEST_CASE("{name}") {{}}\n' for name in names)
    run = sanrun.run(build(one_toolchain, framework, source=source), "-j1", "--filter", "-*hidden:*left out")
    assert run.statuses == dict.fromkeys(names, "passed") and (run.code, run.results["processes"]) == (0, 2)


def test_flag_of_a_single_test_beats_the_variable(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.A": "", "S.Fails": "fail"})
    folder = ctest_folder(tmp_path / "b", discovered(binary, ["S.A", "S.Fails"], ENVIRONMENT="GTEST_FILTER=S.A"))
    assert sanrun.run("--ctest", folder).verdicts == (1, {"S.Fails": "failed"})
    run = sanrun.run("--ctest", folder, env={"GTEST_FILTER": "S.A"})
    assert run.statuses == {"S.A": "passed"} and "which ctest would run" in run.warnings


@pytest.mark.parametrize(("index", "code"), [(0, 1), (1, 0)])
def test_single_test_runs_only_in_its_shard(sanrun, one_scripted, tmp_path, index, code):
    entry = discovered(one_scripted({"S.Fails": "fail"}), ["S.Fails"], ENVIRONMENT=f"GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX={index}")
    assert sanrun.run("--ctest", ctest_folder(tmp_path / "b", entry, shell_test("other", "true"))).code == code


def test_disabled_entry_leaves_its_twin_enabled(sanrun, one_scripted, tmp_path):
    command = [one_scripted({"S.Fails": "fail"}), "--gtest_filter=S.Fails"]
    folder = ctest_folder(tmp_path / "b", add_test("old", *command, DISABLED="ON"), add_test("new", *command))
    assert sanrun.run("--ctest", folder).statuses == {"old": "skipped", "S.Fails": "failed"}


@pytest.mark.parametrize("selection", [[], ["--gtest_filter=S.A"]])
def test_entry_that_repeats_lists_or_writes_for_another_is_one_test(sanrun, one_scripted, tmp_path, selection):
    command = [one_scripted({"S.A": ""}), *selection]
    entries = [
        add_test("repeats", *command, "--gtest_repeat=2"),
        add_test("variable", *command, ENVIRONMENT="GTEST_REPEAT=2"),
        add_test("lists", *command, "--gtest_list_tests"),
        add_test("writes", *command, "--gtest_output=xml:r.xml"),
        shell_test("reads", "test -f r.xml", DEPENDS="writes"),
    ]
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", *entries))
    assert run.statuses == dict.fromkeys(["repeats", "variable", "lists", "writes", "reads"], "passed")


@pytest.mark.parametrize(("framework", "words"), [("doctest", ["--test-case=first", "--case-sensitive=true"]), ("catch2-v2", ["first", "-e"])])
def test_single_test_with_an_argument_that_selects_is_not_folded(sanrun, one_toolchain, tmp_path, framework, words):
    folder = ctest_folder(tmp_path / "b", add_test("one", build(one_toolchain, framework), *words))
    assert ids_of(sanrun.run("--ctest", folder)) == {"one::one": "passed"}


def test_name_that_matches_other_tests_runs_as_ctest_would(sanrun, one_toolchain, tmp_path):
    folder = ctest_folder(tmp_path / "b", discovered_in("doctest", build(one_toolchain, "doctest"), ["las*"]))
    assert set(ids_of(sanrun.run("--ctest", folder))) == {"unit.las*::unit.las*"}


@pytest.mark.parametrize(
    ("text", "is_opened"),
    [
        ('set -eu\n# why\ncd "$(dirname "$0")"; ulimit -c 0\nexport A="b c" D=$PWD\nexec nice -n 1 "$@"', True),
        ('"$@" >out; grep -q PASSED out', False),
        ('mkdir work\ncd work\nexec "$@"', False),
        ('"$@" || "$@"', False),
        ('A="$(mktemp -p .)"\n"$@"', False),
        ('exec env -i "$@"', False),
        ('GTEST_REPEAT=2 "$@"', False),
    ],
)
def test_script_is_a_launcher_only_if_it_just_passes_on(sanrun, one_scripted, tmp_path, text, is_opened):
    command = [script(tmp_path / "launch", text), one_scripted({"S.A": ""})]
    for selection in [[], ["--gtest_filter=S.A"]]:
        entry = add_test("all", *command, *selection)
        run = sanrun.run("--ctest", ctest_folder(tmp_path / f"b{len(selection)}", entry))
        assert run.statuses == {"S.A" if is_opened else "all": "passed"}


def test_emptied_environment_is_no_launcher(sanrun, one_scripted, tmp_path):
    folder = ctest_folder(tmp_path / "b", add_test("all", "env", "-i", one_scripted({"S.A": ""})))
    assert sanrun.run("--ctest", folder).statuses == {"all": "passed"}
