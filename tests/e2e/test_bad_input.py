"""Bad input gets one clear message and the documented exit code, and costs no earlier result."""

import signal

import pytest
from support.scripted import around


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def refused(sanrun, one_scripted):
    """Checks that `sanrun run` refuses, names the cause, and leaves an earlier run's folder as it was."""
    earlier = sanrun.run(one_scripted(around(""), name="good"))
    assert earlier.code == 0
    before = contents(earlier.out)

    def check(code, cause, *words, **how):
        run = sanrun("run", *words, **how)
        assert run.code == code
        assert cause in run.stderr and len(run.stderr.splitlines()) <= 20
        assert contents(earlier.out) == before

    return check


def test_binary_that_cannot_be_run(refused, tmp_path):
    (tmp_path / "no-permission").write_bytes((tmp_path / "good").read_bytes())
    (tmp_path / "folder").mkdir()
    for name in ["missing", "no-permission", "folder"]:
        refused(2, name, "./good", f"./{name}")


def test_file_that_is_no_program(refused, tmp_path):
    (tmp_path / "notes").write_text("not a program\n")
    (tmp_path / "notes").chmod(0o755)
    refused(2, "notes", "./notes")


@pytest.mark.parametrize("steps", ["exit 1", "abort", "exit 0"])
def test_listing_that_fails(refused, one_scripted, steps):
    refused(3, "broken", "./good", one_scripted(around(""), name="broken", listing=steps))


def test_failed_listing_shows_what_the_binary_said(refused, one_scripted):
    refused(3, "no device found", one_scripted(around(""), listing="print no device found; exit 1"))


def test_listing_that_hangs(refused, one_scripted):
    refused(3, "--startup-timeout", "--startup-timeout", "0.5s", one_scripted(around(""), listing="hang"))


def test_selection_of_nothing(refused, one_scripted):
    refused(2, "Nothing.*", "--filter", "Nothing.*", "./good")
    refused(2, "Nothing.*", "--shard", "1/2", "./good", env={"GTEST_FILTER": "Nothing.*"})
    refused(2, "hollow", one_scripted({}, name="hollow"))


def test_shard_that_does_not_exist(refused):
    refused(2, "5/4", "--shard", "5/4", "./good")
    refused(2, "SHARD_INDEX", "./good", env={"SHARD_INDEX": 0, "TOTAL_SHARDS": 4})


def test_bad_flags(refused):
    refused(2, "twice", "--filter", "S.*", "--filter", "T.*", "./good")
    for flag, value in [
        ("--timeout", "soon"),
        ("--retries", "-1"),
        ("--isolate", "suite"),
        ("--confirm", "most"),
        ("--require", "luck"),
        ("--env", "NO_VALUE"),
    ]:
        refused(2, flag, f"{flag}={value}", "./good")
    refused(2, "-j", "-j0", "./good")
    refused(2, "--no-such-flag", "--no-such-flag", "./good")
    refused(2, "missing.supp", "--suppressions", "missing.supp", "./good")
    refused(2, "missing.txt", "--replay", "missing.txt", "./good")


def test_folder_that_cannot_be_written(refused, tmp_path):
    # Permissions do not stop root; a file in the way stops everyone.
    (tmp_path / "a-file").write_text("kept")
    refused(2, "a-file", "--out", "a-file", "./good")
    refused(2, "a-file", "--out", "a-file/out", "./good")
    assert (tmp_path / "a-file").read_text() == "kept"


def test_folder_that_is_someone_elses(refused, tmp_path):
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis" / "junit.xml").write_text("kept")
    refused(2, "thesis", "--out", "thesis", "./good")
    assert list(contents(tmp_path / "thesis").values()) == [b"kept"]


def test_folder_that_a_live_run_holds(sanrun, one_scripted, tmp_path):
    slow = one_scripted({"S.Hangs": "hang"}, name="slow")
    first = sanrun.start("run", slow)
    try:
        slow.wait_for("hanging")
        second = sanrun("run", one_scripted(around("")))
    finally:
        first.send_signal(signal.SIGINT)
    assert list(sanrun.finish(first, tmp_path / "sanrun-out").tests) == ["S.Hangs"]
    assert second.code == 2 and "sanrun-out" in second.stderr


def test_report_of_a_folder_without_results(sanrun, tmp_path):
    (tmp_path / "empty").mkdir()
    for name in ["empty", "missing"]:
        report = sanrun("report", name)
        assert report.code == 2 and name in report.stderr
