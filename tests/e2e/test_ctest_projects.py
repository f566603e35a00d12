"""What ctest takes from a build folder besides its list of tests, and entries that cannot start."""

import json
import os
import subprocess

import pytest
from support.ctest import add_test, ctest_folder, ctest_statuses, discovered, shell_test


def configured(tmp_path, text, *flags):
    (tmp_path / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nenable_testing()\n{text}")
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "b", *flags], check=True, capture_output=True)
    return tmp_path / "b"


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_build_with_several_configurations_loses_no_test(sanrun, tmp_path):
    (tmp_path / "below").mkdir()
    (tmp_path / "below/CMakeLists.txt").write_text('add_test(NAME red COMMAND sh -c "test $CMAKE_CONFIG_TYPE != Debug")\n')
    folder = configured(tmp_path, "add_test(green true)\nadd_subdirectory(below)\n", "-G", "Ninja Multi-Config")
    for flags, cause in [((), "1 test cannot run without one"), (("-C", "Debgu"), "1 test cannot run in 'Debgu'")]:
        refused = sanrun.run("--ctest", folder, *flags)
        assert refused.code == 2 and cause in refused.stderr
    assert sanrun.run("--ctest", folder, "-C", "Debug").verdicts == (1, {"red": "failed"})
    assert sanrun.run("--ctest", folder, "-C", "Release").verdicts == (0, {})


def test_will_fail_passes_no_test_that_never_started(sanrun, tmp_path):
    folder = ctest_folder(
        tmp_path / "b",
        shell_test("no folder", "true", WORKING_DIRECTORY=tmp_path / "absent", WILL_FAIL="ON"),
        add_test("no interpreter", script(tmp_path / "lost", "#!/absent/sh\n"), WILL_FAIL="ON"),
        shell_test("makes", "mkdir made", FIXTURES_SETUP="f"),
        shell_test("made folder", "exit 127", WORKING_DIRECTORY=tmp_path / "b/made", FIXTURES_REQUIRED="f", WILL_FAIL="ON"),
    )
    run = sanrun.run("--ctest", folder)
    assert run.verdicts == (1, {"no folder": "not-run", "no interpreter": "failed"})
    assert "working directory" in run.junit_text("no folder")


def test_relative_working_directory_starts_where_ctest_runs(sanrun, tmp_path):
    folder = ctest_folder(tmp_path / "b", 'subdirs("below")\n', shell_test("from the top", "test -f here", WORKING_DIRECTORY="data"))
    ctest_folder(folder / "below", shell_test("from below", "test -f here", WORKING_DIRECTORY="data"))
    (folder / "data").mkdir()
    (folder / "data/here").touch()
    assert sanrun.run("--ctest", "b").statuses == ctest_statuses(folder) == {"from the top": "passed", "from below": "passed"}


def test_odd_entry_stops_no_other(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.A": ""})
    lost_file = {"ENVIRONMENT": "LSAN_OPTIONS=suppressions=/absent.supp"}
    folder = ctest_folder(
        tmp_path / "b",
        add_test("bare script", script(tmp_path / "bare", 'test "$1" = word\n'), "word"),
        add_test("off", binary, DISABLED="ON", ENVIRONMENT_MODIFICATION="A=unknown:1", **lost_file),
        add_test("lost file", binary, **lost_file),
        add_test("sound", binary),
    )
    run = sanrun.run("--ctest", folder)
    assert run.verdicts == (1, {"off": "skipped", "lost file": "not-run"}) and len(run.tests) == 4
    assert "/absent.supp" in run.junit_text("lost file")
    assert sanrun.run("--ctest", folder, "-E", "lost").code == 0
    assert sanrun.run("--ctest", folder, "-R", "lost").code == 2


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [
        ({"ENVIRONMENT_MODIFICATION": "A=unknown:1"}, "'A=unknown:1' is malformed"),
        ({"ENVIRONMENT_MODIFICATION": "A=set"}, "'A=set' is malformed"),
        ({"ENVIRONMENT": "LSAN_OPTIONS=suppressions=/absent.supp"}, "/absent.supp"),
    ],
    ids=["operation", "colon", "options"],
)
def test_entry_whose_environment_cannot_be_made_is_not_run(sanrun, one_scripted, tmp_path, flaw, cause):
    binary = one_scripted({"S.A": "", "S.B": "", "S.Off": "", "S.Sound": ""})
    folder = ctest_folder(
        tmp_path / "b",
        shell_test("odd", "true", WILL_FAIL="ON", **flaw),
        discovered(binary, ["S.A", "S.B"], **flaw),
        discovered(binary, ["S.Off"], DISABLED="ON", **flaw),
        discovered(binary, ["S.Sound"]),
    )
    unfit = ["odd", "S.A", "S.B"]
    run = sanrun.run("--ctest", folder)
    assert (run.code, run.statuses) == (1, dict.fromkeys(unfit, "not-run") | {"S.Off": "skipped", "S.Sound": "passed"})
    assert all(cause in run.junit_text(name) for name in unfit)
    again = sanrun("rerun", "sanrun-out")
    assert again.code != 0 and cause in again.console
    if "ENVIRONMENT_MODIFICATION" in flaw:
        assert ctest_statuses(folder)["S.A"] == "red"


@pytest.mark.parametrize(
    ("starts", "uses"), [({"FIXTURES_SETUP": "f"}, {"FIXTURES_REQUIRED": "f"}), ({}, {"DEPENDS": "starts"})], ids=["fixture", "depends"]
)
def test_server_lives_until_the_run_ends(sanrun, tmp_path, starts, uses):
    server = "read word <request; head -c 3000000 /dev/zero && echo $word >answer; exec sleep 600"
    folder = ctest_folder(
        tmp_path / "b",
        shell_test("starts", f"mkfifo request answer; ({server}) & echo $! >pid", **starts),
        shell_test("uses", 'echo hello >request; test "$(cat answer)" = hello', TIMEOUT=20, **uses),
    )
    run = sanrun.run("--ctest", folder)
    assert run.verdicts == (0, {}) and "behind" not in run.warnings
    with pytest.raises(ProcessLookupError):
        os.kill(int((folder / "pid").read_text()), 0)


def test_report_of_a_server_is_a_finding(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.A": "leak"})
    folder = ctest_folder(
        tmp_path / "b",
        shell_test("starts", f"mkfifo request answer; (read word <request; {binary}; echo >answer) &", FIXTURES_SETUP="f"),
        shell_test("uses", "echo >request; cat answer; rm request answer", FIXTURES_REQUIRED="f", TIMEOUT=60),
    )
    run = sanrun.run("--ctest", folder)
    [finding] = run.findings
    assert (run.verdicts, run.results["problems"]) == ((1, {}), [])
    assert (finding["id"], finding["binary"]) == (sanrun.run(binary, out="alone").findings[0]["id"], "starts")
    assert "in a process that it left running" in run.console
    assert sanrun.run("--ctest", folder, "--baseline", "sanrun-out", out="next").code == 0
    (tmp_path / "suite.toml").write_text(f'format = 1\n[[test]]\nctest = "b"\n[[known]]\nfinding = "{finding["id"]}"\nreason = "planted"\n')
    assert sanrun.run("--suite", "suite.toml").code == 0


FORKS_A_SERVER = """
#include <unistd.h>
#include <cstdio>
int main() {
  if (fork() != 0) return 0;
  FILE* const request = std::fopen("request", "w");
  int* const block = new int;
  delete block;
  return std::fprintf(request, "%d", *block);
}
"""


def test_report_of_a_forked_server_is_a_finding(sanrun, one_toolchain, tmp_path, mode):
    program = one_toolchain.link("server", [one_toolchain.compile(FORKS_A_SERVER)])
    folder = ctest_folder(
        tmp_path / "b", add_test("starts", program, FIXTURES_SETUP="f"), shell_test("uses", "cat request", FIXTURES_REQUIRED="f", TIMEOUT=60)
    )
    os.mkfifo(folder / "request")
    run = sanrun.run(*mode, "--ctest", folder)
    assert (run.verdicts, run.kinds) == ((1, {}), ["heap-use-after-free"])


def test_report_from_before_a_set_up_ends_is_not_its_servers(sanrun, one_scripted, tmp_path):
    starts = shell_test("starts", f"{one_scripted({'S.A': 'leak'})}; sleep 600 &", FIXTURES_SETUP="f")
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", starts))
    assert (run.verdicts, run.kinds) == ((1, {"starts": "failed"}), ["memory-leak"]) and "left running" not in run.console


def test_custom_commands_surround_the_tests(sanrun, tmp_path):
    folder = ctest_folder(tmp_path / "b", shell_test("uses", 'test -f "up/a b" && test $MODE = fast'), shell_test("ignored", "false"))
    (folder / "CTestCustom.cmake").write_text(
        """set(CTEST_CUSTOM_PRE_TEST "mkdir up" "touch 'up/a b'")
        set(CTEST_CUSTOM_POST_TEST "rm -r up" "echo bye")
        set(CTEST_CUSTOM_TESTS_IGNORE ignored)
        set(ENV{MODE} fast)"""
    )
    assert ctest_statuses(folder) == {"uses": "passed"}
    for words in [(), ("--test", "uses")]:
        run = sanrun.run("--ctest", folder, *words)
        assert run.verdicts == (0, {}) and len(run.tests) == 5 and not (folder / "up").exists()


@pytest.mark.parametrize(("text", "warnings"), [("if(ON)\n  SET (ENV{MODE} fast)\nendif()\n", 1), ("# set(ENV{MODE} fast)\nset(a $ENV{MODE})\n", 0)])
def test_included_script_that_sets_a_variable_gets_a_warning(sanrun, tmp_path, text, warnings):
    (tmp_path / "below").mkdir()
    (tmp_path / "below/mode.cmake").write_text(text)
    (tmp_path / "below/CMakeLists.txt").write_text("set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/mode.cmake)\n")
    run = sanrun.run("--ctest", configured(tmp_path, "add_test(green true)\nadd_subdirectory(below)\n"))
    assert (run.code, run.warnings.count("below/mode.cmake does with set(ENV{...})")) == (0, warnings)


def test_project_names_its_resources(sanrun, tmp_path):
    for name in ("own", "other"):
        (tmp_path / f"{name}.json").write_text(json.dumps({"version": {"major": 1, "minor": 0}, "local": [{"ports": [{"id": name}]}]}))
    folder = configured(
        tmp_path,
        "set(CTEST_RESOURCE_SPEC_FILE ${CMAKE_SOURCE_DIR}/own.json)\n"
        'add_test(NAME uses COMMAND sh -c "test $CTEST_RESOURCE_GROUP_0_PORTS = id:own,slots:1")\n'
        "set_tests_properties(uses PROPERTIES RESOURCE_GROUPS ports:1)\n",
    )
    assert sanrun.run("--ctest", folder).verdicts == (0, {})
    assert sanrun.run("--ctest", folder, "--resource-spec-file", "other.json").verdicts == (1, {"uses": "failed"})


def test_project_sets_the_default_timeout(sanrun, tmp_path):
    folder = configured(tmp_path, "include(CTest)\nadd_test(hangs sleep 600)\n", "-DDART_TESTING_TIMEOUT=1")
    assert sanrun.run("--ctest", folder).verdicts == (1, {"hangs": "timeout"})


def test_property_that_is_not_applied_gets_one_warning(sanrun, tmp_path):
    folder = ctest_folder(tmp_path / "b", *(shell_test(name, "true", PROCESSOR_AFFINITY="ON") for name in "abc"))
    run = sanrun.run("--ctest", folder)
    assert run.code == 0 and run.warnings.count("PROCESSOR_AFFINITY") == 1
    assert "sanrun does not apply CTest's property PROCESSOR_AFFINITY, which is set for a and 2 more" in run.warnings


def test_output_of_a_child_counts_after_the_program_has_exited(sanrun, tmp_path):
    late = "(sleep 0.3; echo late) &"
    entries = [shell_test("red", late, FAIL_REGULAR_EXPRESSION="late"), shell_test("green", late, PASS_REGULAR_EXPRESSION="late")]
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", *entries, shell_test("daemon", "sleep 600 &")))
    assert run.statuses == {"red": "failed", "green": "passed", "daemon": "passed"}


def test_bytes_that_ctest_garbles_get_a_warning(sanrun, tmp_path):
    folder = ctest_folder(tmp_path / "b")
    (folder / "CTestTestfile.cmake").write_bytes(b'add_test([=[latin]=] "true" "caf\xe9")\nadd_test(fine "true" "caf\xc3\xa9")\n')
    assert "is wrong for latin;" in sanrun.run("--ctest", folder).warnings


def test_custom_commands_do_not_run_for_the_listing(sanrun, tmp_path):
    folder = ctest_folder(tmp_path / "b", shell_test("uses", "test -d once"))
    (folder / "CTestCustom.cmake").write_text('set(CTEST_CUSTOM_PRE_TEST "mkdir once")\nset(CTEST_CUSTOM_POST_TEST false)\n')
    assert sanrun.run("--ctest", folder).verdicts == (1, {"CTEST_CUSTOM_POST_TEST": "failed"})


def test_custom_command_may_build_the_tests(sanrun, tmp_path):
    folder = ctest_folder(tmp_path / "b", add_test("built", tmp_path / "b/program"))
    (folder / "CTestCustom.cmake").write_text('set(CTEST_CUSTOM_PRE_TEST "cp /bin/false program")\n')
    assert sanrun.run("--ctest", folder).verdicts == (1, {"built": "failed"})


def test_cycle_is_named(sanrun, tmp_path):
    entries = [shell_test(name, "true", DEPENDS=other) for name, other in ["ab", "bc", "cb"]]
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", *entries))
    assert run.code != 0 and "none can start: b -> c -> b;" in run.warnings


def test_output_on_failure_is_accepted(sanrun, tmp_path):
    run = sanrun.run("--ctest", ctest_folder(tmp_path / "b", shell_test("red", "echo the cause; false")), "--output-on-failure")
    assert run.code == 1 and "the cause" in run.console
