"""--ctest, beside the real ctest."""

import json
import shutil
import subprocess

import pytest
from support.ctest import add_test, ctest_folder, ctest_statuses, discovered, shell_test
from support.runner import RED, clean_environment
from support.scripted import around, passing


def as_ctest_sees(run):
    return {name: "red" if status in RED else status for name, status in run.statuses.items()}


def exclusive(name, lock, **properties):
    """Fails if another test is inside `lock` at the same time."""
    return shell_test(name, f"mkdir {lock} && sleep 0.05 && rmdir {lock}", **properties)


def test_every_property_is_judged_as_ctest_judges_it(sanrun, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/marker").touch()
    modifications = "A=string_append:z;B=unset:;C=set:x;C=reset:;D=path_list_prepend:/a;E=cmake_list_append:e"
    folder = ctest_folder(
        tmp_path / "a build",
        shell_test("passes", "true"),
        shell_test("fails", "exit 3"),
        shell_test("folder", "test -f marker", WORKING_DIRECTORY=tmp_path / "elsewhere"),
        shell_test("default folder", "test -f CTestTestfile.cmake"),
        shell_test(
            "environment",
            'test "$A ${B-none} $C $D $E $CTEST_INTERACTIVE_DEBUG_MODE" = "az none c /a:/d e 1"',
            ENVIRONMENT="A=a;B=b;C=c;D=/d",
            ENVIRONMENT_MODIFICATION=modifications,
        ),
        shell_test("pass pattern", "echo all good; exit 1", PASS_REGULAR_EXPRESSION="nothing;all go+d"),
        shell_test("missed pass pattern", "echo hm", PASS_REGULAR_EXPRESSION="good"),
        shell_test("fail pattern", "echo good bad", PASS_REGULAR_EXPRESSION="good", FAIL_REGULAR_EXPRESSION="bad"),
        shell_test("skip pattern", "echo no gpu; exit 1", SKIP_REGULAR_EXPRESSION="no gpu"),
        shell_test("skip code", "exit 77", SKIP_RETURN_CODE=77),
        shell_test("will fail", "exit 1", WILL_FAIL="TRUE"),
        shell_test("should have failed", "true", WILL_FAIL="TRUE"),
        shell_test("will fail by a signal", "kill -KILL $$", WILL_FAIL="TRUE"),
        shell_test("timeout", "exec sleep 60", TIMEOUT=1),
        shell_test("timeout after match", "echo go; exec sleep 60", TIMEOUT=100, TIMEOUT_AFTER_MATCH="1;go"),
        shell_test("disabled", "false", DISABLED="TRUE"),
        shell_test("missing file", "true", REQUIRED_FILES="absent"),
        add_test("missing executable", tmp_path / "absent"),
        shell_test("uses", "test -f made", FIXTURES_REQUIRED="good", REQUIRED_FILES="made"),
        shell_test("cleans", "rm made", FIXTURES_CLEANUP="good"),
        shell_test("makes", "sleep 0.1; touch made", FIXTURES_SETUP="good"),
        shell_test("cannot make", "false", FIXTURES_SETUP="bad"),
        shell_test("cannot use", "true", FIXTURES_REQUIRED="bad"),
        shell_test("cleans anyway", "true", FIXTURES_CLEANUP="bad"),
        shell_test("second", "rm first", DEPENDS="first"),
        shell_test("first", "sleep 0.1; touch first; false"),
        *(exclusive(f"locked {index}", "lock", RESOURCE_LOCK="gpu") for index in range(4)),
    )
    run = sanrun.run("-j4", "--ctest", folder)
    assert run.code == 1
    assert as_ctest_sees(run) == ctest_statuses(folder, "-j4")
    assert set(run.statuses.values()) == {"passed", "failed", "crashed", "timeout", "skipped", "not-run"}


@pytest.mark.parametrize("properties", [{"RUN_SERIAL": "TRUE"}, {"PROCESSORS": 3}, {"PROCESSORS": 9}])
def test_test_that_takes_the_machine_runs_alone(sanrun, tmp_path, properties):
    small = [shell_test(f"small {index}", "test ! -d big && sleep 0.05 && test ! -d big") for index in range(6)]
    folder = ctest_folder(tmp_path / "b", *small[:3], exclusive("big", "big", **properties), *small[3:])
    assert sanrun.run("-j3", "--ctest", folder).verdicts == (0, {})


def test_costly_tests_start_first(sanrun, tmp_path):
    folder = ctest_folder(tmp_path / "b", *(shell_test(f"t{cost}", f"echo {cost} >>order", COST=cost) for cost in (1, 9, 5)))
    assert sanrun.run("-j1", "--ctest", folder).code == 0
    assert (folder / "order").read_text().split() == ["9", "5", "1"]


def test_entries_that_were_slow_under_ctest_start_first_unless_one_runs_at_a_time(sanrun, one_scripted, tmp_path):
    binary = one_scripted({f"S.T{index}": "" for index in range(3)})
    folder = ctest_folder(tmp_path / "b", add_test("quick", "true"), add_test("many", binary), add_test("very slow", "true"))
    (folder / "Testing/Temporary").mkdir(parents=True)
    (folder / "Testing/Temporary/CTestCostData.txt").write_text("quick 1 0.1\r\nmany 2 nan\n\nvery slow 3 7.5\n---\nquick 1 9\n")

    def order(jobs):
        run = sanrun.run(jobs, "--ctest", folder)
        return [name for name, _ in run.launches("batch")]

    assert order("-j2") == ["very slow", "quick", "many"]
    assert order("-j1") == ["quick", "many", "very slow"]


def test_resource_groups(sanrun, tmp_path):
    spec = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}, {"id": "1"}]}]}
    (tmp_path / "spec.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(spec).encode())
    ones = [exclusive(f"one {index}", "$CTEST_RESOURCE_GROUP_0_GPUS", RESOURCE_GROUPS="gpus:1") for index in range(6)]
    both = 'test "$CTEST_RESOURCE_GROUP_COUNT $CTEST_RESOURCE_GROUP_1 $(echo id:*)" = "2 gpus id:*"'
    folder = ctest_folder(
        tmp_path / "b",
        *ones,
        shell_test("both", both, RESOURCE_GROUPS="2,gpus:1"),
        shell_test("too many", "true", RESOURCE_GROUPS="3,gpus:1"),
    )
    run = sanrun.run("-j4", "--ctest", folder, "--resource-spec-file", "spec.json")
    assert run.verdicts == (1, {"too many": "not-run"})


def test_labels_and_configurations(sanrun, tmp_path):
    release = f'if(CTEST_CONFIGURATION_TYPE MATCHES "Release")\n{shell_test("release", "true", LABELS="quick")}endif()\n'
    folder = ctest_folder(
        tmp_path / "b",
        shell_test("set up", "true", FIXTURES_SETUP="f"),
        shell_test("quick", "true", LABELS="quick", FIXTURES_REQUIRED="f"),
        shell_test("excluded", "true", LABELS="quick;broken"),
        shell_test("slow", "true", LABELS="full"),
        release,
    )
    listed = sanrun("list", "--ctest", folder, "--config", "Release", "--label", "^quick$", "--exclude-label", "broken")
    assert listed.stdout.splitlines() == ["set up", "quick", "release"]
    refused = sanrun("list", "--ctest", folder, "--label", "qiuck")
    assert refused.code == 2 and "broken, full, quick" in refused.stderr
    assert sanrun("list", "--ctest", tmp_path).code == 2


def test_shards_and_filters_keep_fixtures_whole(sanrun, tmp_path):
    tests = []
    for fixture in "abcdef":
        tests += [shell_test(f"{fixture} {role}", "true", **{f"FIXTURES_{role}": fixture}) for role in ("SETUP", "REQUIRED", "CLEANUP")]
    folder = ctest_folder(tmp_path / "b", *tests)
    shards = [sanrun("list", "--ctest", folder, "--shard", f"{index}/3").stdout.splitlines() for index in (1, 2, 3)]
    assert sum(map(len, shards)) == 18 and sum(len({name[0] for name in shard}) for shard in shards) == 6
    assert max(map(len, shards)) < 18
    listed = sanrun("list", "--ctest", folder, "--filter", "c REQUIRED")
    assert listed.stdout.splitlines() == ["c SETUP", "c REQUIRED", "c CLEANUP"]


def test_discovered_tests_share_processes(sanrun, scripted, tmp_path):
    tests = passing(60) | {"S.Leaks": "leak", "S.Dies": "abort", "S.Skips": "skip", "S.DISABLED_Off": "fail"}
    binary = scripted(tests | {"S.Unregistered": "fail"})
    folder = ctest_folder(tmp_path / "b", discovered(binary, list(tests)[:-1]), discovered(binary, ["S.DISABLED_Off"], DISABLED="TRUE"))
    run = sanrun.run("-j2", "--ctest", folder)
    assert run.verdicts == (1, {"S.Leaks": "failed", "S.Dies": "crashed", "S.Skips": "skipped", "S.DISABLED_Off": "skipped"})
    assert set(run.tests) == set(tests) and binary.launches <= 8

    command = run.tests["S.Leaks"]["rerun"]
    again = subprocess.run(command, shell=True, cwd=folder, env=clean_environment(), capture_output=True, text=True)
    assert again.returncode == 1 and "run of 1 test" in again.stdout


def test_what_cmake_itself_discovers_is_folded(sanrun, one_scripted, tmp_path):
    binary = one_scripted(passing(20))
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nenable_testing()\ninclude(GoogleTest)\n"
        f"add_executable(t IMPORTED)\nset_target_properties(t PROPERTIES IMPORTED_LOCATION {binary})\n"
        "gtest_discover_tests(t DISCOVERY_MODE PRE_TEST TEST_PREFIX prefix. XML_OUTPUT_DIR xml)\n"
    )
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "b"], check=True, capture_output=True)
    run = sanrun.run("-j1", "--ctest", "b")
    assert run.verdicts == (0, {}) and set(run.tests) == set(passing(20)) and run.results["processes"] == 2


def test_skip_pattern_of_discovery_hides_no_failed_set_up(sanrun, one_scripted, tmp_path):
    folder = ctest_folder(tmp_path / "b", discovered(one_scripted({"S.A": ""}, suite_setup={"S": "fail"}), ["S.A"]))
    assert ctest_statuses(folder) == {"S.A": "skipped"}
    assert sanrun.run("--ctest", folder).verdicts == (1, {"S.A": "not-run"})


def test_discovered_test_that_the_binary_has_lost_does_not_pass(sanrun, one_scripted, tmp_path):
    folder = ctest_folder(tmp_path / "b", discovered(one_scripted({"S.A": ""}), ["S.A", "S.Gone"]))
    assert sanrun.run("--ctest", folder).verdicts == (3, {"S.Gone": "not-run"})


def test_entry_that_runs_a_whole_binary_is_opened(sanrun, one_scripted, tmp_path):
    small = one_scripted(around("leak") | {"T.Out": "fail"}, name="small")
    large = one_scripted(passing(200), name="large")
    folder = ctest_folder(tmp_path / "b", add_test("few", small, "--gtest_filter=S.*"), add_test("many", large))
    runs = [sanrun.run("--ctest", folder, "--shard", f"{index}/2") for index in (1, 2)]
    assert {name: status for run in runs for name, status in run.not_passed.items()} == {"S.Subject": "failed"}
    counts = [sum(test["binary"] == name for test in run.results["tests"]) for name in ("few", "many") for run in runs]
    assert sorted(counts[:2]) == [0, 3] and sum(counts[2:]) == 200 and min(counts[2:]) > 0


@pytest.mark.parametrize(
    "properties",
    [{"PASS_REGULAR_EXPRESSION": "PASSED"}, {"SKIP_REGULAR_EXPRESSION": "PASSED"}, {"WILL_FAIL": "TRUE"}, {"SKIP_RETURN_CODE": 1}],
    ids=lambda properties: next(iter(properties)),
)
def test_no_property_hides_a_finding(sanrun, one_scripted, tmp_path, properties):
    folder = ctest_folder(tmp_path / "b", add_test("hidden", one_scripted(around("leak")), **properties))
    assert ctest_statuses(folder)["hidden"] != "red"
    run = sanrun.run("--ctest", folder)
    red = "S.Subject" if "SKIP_REGULAR_EXPRESSION" in properties else "hidden"
    assert run.verdicts == (1, {red: "failed"}) and run.kinds == ["memory-leak"]


def test_sanitizer_options_of_an_entry_start_in_its_folder(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.A": "leak"})
    folder = ctest_folder(
        tmp_path / "b", add_test("own", binary, ENVIRONMENT="LSAN_OPTIONS=suppressions=own.supp"), add_test("other", binary)
    )
    (folder / "own.supp").write_text("leak:leak_workspace\n")
    run = sanrun.run("--ctest", folder)
    assert {test["id"]: test["status"] for test in run.results["tests"]} == {"own::S.A": "passed", "other::S.A": "failed"}


@pytest.mark.parametrize("line", ['add_test(runs "{}/passes")', 'include("{}/more.cmake")', 'subdirs("below")'])
def test_a_build_that_was_moved_or_copied_says_where_it_belongs(sanrun, tmp_path, line):
    old = tmp_path / "old place"
    runs = add_test("runs", old / "passes")
    ctest_folder(old, f"# Build directory: {old}\n", line.format(old) + "\n")
    ctest_folder(old / "below", runs)
    (old / "more.cmake").write_text(runs)
    shutil.copy("/bin/true", old / "passes")
    (tmp_path / "link").symlink_to(old)
    assert "configured" not in sanrun.run("--ctest", "link").warnings

    remedy = f"was configured as {old}, and CTest's files still name that folder"
    shutil.copytree(old, tmp_path / "copy")
    assert remedy in sanrun.run("--ctest", "copy").warnings
    shutil.rmtree(old)
    moved = sanrun("run", "--ctest", "copy")
    assert moved.code != 0 and remedy in moved.stdout + moved.stderr


def test_a_moved_build_with_relative_paths_gives_no_warning(sanrun, tmp_path):
    folder = ctest_folder(tmp_path / "new", "# Build directory: /old\n", shell_test("runs", "echo /older/file /not/old/file"))
    run = sanrun.run("--ctest", folder)
    assert run.code == 0 and "configured" not in run.warnings
