"""Selecting with ctest's flags, and with the names and ids that sanrun prints."""

import shlex

import pytest
from support.ctest import add_test, ctest_folder, ctest_statuses, shell_test


@pytest.fixture
def labelled(tmp_path):
    return ctest_folder(
        tmp_path / "b",
        shell_test("set-up", "true", FIXTURES_SETUP="f"),
        shell_test("test-roll", "false", LABELS="quick;gpu", FIXTURES_REQUIRED="f"),
        shell_test("test_roll", "true", LABELS="quick"),
        shell_test("shape{2}", "true", LABELS="gpu"),
    )


@pytest.mark.parametrize(
    "flags", ["-R test-roll", "-R e{2}", "-E roll", "-L quick -L gpu", "-LE gpu", "-LE quick -LE gpu", "-R roll -LE gpu", "--label-exclude gpu"]
)
def test_flags_of_ctest_select_what_they_select_there(sanrun, labelled, flags):
    listed = sanrun("list", "--ctest", labelled, *flags.split())
    assert sorted(listed.stdout.splitlines()) == sorted(ctest_statuses(labelled, *flags.split())) != []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--filter", "test-roll"], "give such a name to --test"),
        (["--filter", "a::b"], "give an id to --test"),
        (["--filter", "^test"], "no regular expression"),
        (["--test", "roll"], "try '*roll*'"),
        (["--test", "set-up", "--test", "test-rlol"], "did you mean 'test-roll'"),
        (["-R", "test-rlol"], "did you mean 'test-roll'"),
        (["-L", "slow"], "its labels are: gpu, quick"),
    ],
)
def test_empty_selection_names_the_cause(sanrun, labelled, words, cause):
    refused = sanrun("list", "--ctest", labelled, *words)
    assert refused.code == 2 and cause in refused.stderr


def test_flag_of_ctest_needs_a_folder(sanrun):
    refused = sanrun("list", "/bin/true", "-LE", "slow")
    assert refused.code == 2 and "-LE is for CTest's tests" in refused.stderr


def test_printed_command_has_the_plain_name_and_no_more(sanrun, labelled):
    words = shlex.split(sanrun.run("--ctest", labelled, "-L", "quick").tests["test-roll"]["rerun"])
    assert words[1:] == ["run", "--out", "sanrun-rerun", "--ctest", str(labelled), "--test", "test-roll"]
    assert sanrun.run(*words[4:]).statuses == {"set-up": "passed", "test-roll": "failed"}


def test_ids_are_listed_and_select(sanrun, one_scripted, tmp_path):
    first = one_scripted({"S.a-b": "fail", "S.a*": "", "S.ab": ""}, name="first")
    second = one_scripted({"S.a-b": ""}, name="second")

    def listed(*words):
        return sanrun("list", first, second, *words).stdout.splitlines()

    assert listed() == ["first::S.a-b", "first::S.a*", "first::S.ab", "second::S.a-b"]
    assert listed("--test", "S.a-b") == ["first::S.a-b", "second::S.a-b"]
    assert listed("--test", "S.a*") == ["first::S.a*"]
    assert listed("--test", "*::S.?b", "--test", "second") == ["first::S.ab", "second::S.a-b"]
    (tmp_path / "ids").write_text("second::S.a-b\n")
    assert listed("--replay", "ids") == ["second::S.a-b"]

    folder = ctest_folder(tmp_path / "b", add_test("one", first), add_test("two", second))
    [red] = [test for test in sanrun.run("--ctest", folder).results["tests"] if test["status"] == "failed"]
    assert red["rerun"].endswith(" --test one::S.a-b")
    launches = second.launches
    assert sanrun.run(*shlex.split(red["rerun"])[4:]).statuses == {"S.a-b": "failed"} and second.launches == launches


def test_parallel_level_of_ctest_counts(sanrun, tmp_path):
    """Each test waits until all have started."""
    meet = 'touch "$0.here"; until [ "$(ls *.here | wc -l)" = 17 ]; do sleep 0.5; done'
    folder = ctest_folder(tmp_path / "b", *(add_test(index, "/bin/sh", "-c", meet, index, TIMEOUT=60) for index in range(17)))
    assert sanrun.run("--ctest", folder, env={"CTEST_PARALLEL_LEVEL": 17}).verdicts == (0, {})
    refused = sanrun("list", "--ctest", folder, env={"CTEST_PARALLEL_LEVEL": "many"})
    assert refused.code == 2 and "CTEST_PARALLEL_LEVEL" in refused.stderr
    for words, level in [(["-j1"], "many"), ([], "0")]:
        assert sanrun("list", "--ctest", folder, *words, env={"CTEST_PARALLEL_LEVEL": level}).code == 0
