"""A machine that misbehaves: sanrun says so, is not green where something was lost, and does not hang."""

import contextlib
import signal
import subprocess
import sys

import pytest
from support.scripted import around, passing


def after(shell_command):
    """A wrapper for sanrun."""
    return ["sh", "-c", f'{shell_command} && exec "$@"', "sh"]


@pytest.fixture
def small_disk(tmp_path):
    """A wrapper under which the folder `disk` has 1 MiB."""
    (tmp_path / "disk").mkdir()
    wrapper = ["unshare", "--map-root-user", "--mount", *after(f"mount -t tmpfs -o size=1m none {tmp_path}/disk")]
    if subprocess.run([*wrapper, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs a mount namespace")
    return wrapper


FILLS_THE_DISK = "system cat /dev/zero >disk/filler 2>/dev/null || true"
MAKES_ROOM = "system rm disk/filler"


def test_full_result_disk(sanrun, one_scripted, small_disk):
    run = sanrun("run", "-j1", "--out", "disk/out", one_scripted(around(FILLS_THE_DISK)), wrapper=small_disk)
    assert run.code == 3 and "No space left on device; make room" in run.stderr and "PASSED" not in run.stdout


@pytest.mark.parametrize(
    "flags, steps",
    [
        ((), "child use_after_free"),
        ((), f"child use_after_free; {MAKES_ROOM}"),
        ((), f"signed_overflow; {MAKES_ROOM}"),
        (("--no-probe",), "signed_overflow"),
        (("--no-probe",), f"signed_overflow; system sh wait.sh; {MAKES_ROOM}"),
        (("--framework", "plain"), f"child use_after_free; {MAKES_ROOM}"),
    ],
    ids=str,
)
def test_report_that_a_full_scratch_disk_lost(sanrun, one_scripted, small_disk, tmp_path, flags, steps):
    # Until sanrun has tried the disk.
    (tmp_path / "wait.sh").write_text("timeout 20 sh -c 'until test -e ${SANRUN_PLACE%:*}/room; do sleep 0.02; done'\n")
    binary = one_scripted({"S.Bug": f"{FILLS_THE_DISK}; {steps}"}, sanitize="address,undefined")
    run = sanrun.run(*flags, binary, env={"TMPDIR": tmp_path / "disk"}, wrapper=small_disk)
    assert run.code == 3 and list(run.statuses.values()) == ["not-run"] and "report was lost" in run.console


def test_limit_on_file_size(sanrun, one_scripted):
    binary = one_scripted(around("print_forever some text"))
    run = sanrun.run("-j1", binary, wrapper=after("ulimit -f 400"))
    assert run.code == 3 and "File too large; raise ulimit -f" in run.console


@pytest.mark.plain_sanrun
def test_every_low_limit_on_open_files(sanrun, one_scripted, mode):
    binary = one_scripted({"S.Ok": "", "S.Child": "child use_after_free"})
    for limit in range(4, 40):
        run = sanrun.run("-j1", *mode, binary, out=f"out-{limit}", wrapper=after(f"ulimit -n {limit}"))
        if run.code == 1:
            break
        assert run.code in (2, 3) and "Too many open files" in run.console
    assert run.verdicts == (1, {"S.Child": "failed"})


def test_soft_limit_on_open_files_holds_for_the_tests_only(sanrun, one_scripted):
    binary = one_scripted(dict.fromkeys(passing(12), "system test $(ulimit -n) = 24"))
    assert sanrun.run("-j12", "--isolate", "test", binary, wrapper=after("ulimit -Sn 24")).verdicts == (0, {})


@pytest.mark.parametrize("streams", [">&-", "<&- >&- 2>&-", ">/dev/full"])
def test_stdout_that_cannot_be_written(sanrun, one_scripted, streams):
    binary = one_scripted(around("leak"))
    wrapper = after(f"exec {streams}")
    run = sanrun.run("-v", "-j1", binary, wrapper=wrapper)
    assert run.verdicts == (1, {"S.Subject": "failed"}) and ("stdout is closed" in run.stderr or "2>&-" in streams)
    assert sanrun("report", run.out).code == 1
    of_binary = [("list", binary), ("env", binary), ("plan", "--shards", "2", binary), ("doctor", "--json", binary)]
    for words in (*of_binary, ("rerun", run.out, "--print"), ("suppress", run.out), ("parse", "/dev/null")):
        assert sanrun(*words, wrapper=wrapper).code == 3, words


def test_stdout_whose_reader_has_left(sanrun, one_scripted, tmp_path):
    process = sanrun.start("run", "-j1", one_scripted(around("fail")))
    process.stdout.close()
    assert process.wait() == 1 and (tmp_path / "sanrun-out" / "junit.xml").exists()
    assert b"stdout is closed" in process.stderr.read()


def test_stdout_that_nobody_reads(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.Talks": "print_forever some text", "S.Hangs": "hang"})
    words = ("run", "-v", "-j1", "--stream", "--no-probe", "--timeout", "1s", binary)
    process = sanrun.start(*words, wrapper=after("exec 2>&1"))
    try:
        binary.wait_for("hanging")
    finally:
        process.terminate()
    assert process.wait(timeout=60) == 128 + signal.SIGTERM
    assert sanrun.finish(process, tmp_path / "sanrun-out").statuses["S.Talks"] == "timeout"


@pytest.mark.parametrize("place", ["listing", "after_tests"])
@pytest.mark.parametrize("command, word", [("rm fixture", "removed"), ("mv other fixture", "replaced")])
def test_binary_that_changes_during_the_run(sanrun, one_scripted, place, command, word):
    one_scripted(around(""), name="other", sanitize="address,undefined")
    binary = one_scripted(around(""), **{place: f"system {command}"})
    run = sanrun.run("-j1", binary, one_scripted({"T.Goes": ""}, name="steady"))
    assert run.code == 3 and f"fixture was {word} during the run" in run.console and run.statuses["T.Goes"] == "passed"
    assert run.statuses["S.Subject"] == ("not-run" if place == "listing" else "passed")


@pytest.mark.parametrize("damage", ["truncate -s 150", "cp /bin/true"])
def test_corrupt_framework_file(sanrun, one_scripted, damage):
    step = f"system {damage} ${{SANRUN_PLACE%:*}}/framework.xml"
    tests = {"S.Ok": "", "S.Fails": "fail", "S.Skips": "skip"}
    run = sanrun.run("-j1", "--no-probe", one_scripted(tests, after_tests=step))
    assert run.code == 1 and run.statuses["S.Fails"] == "failed" and run.statuses["S.Ok"] == "passed"
    assert "result file" in run.console
    listed = sanrun.run("-j1", one_scripted(tests, name="lists", end_of_main=step), out="listed")
    assert listed.code == 3 and "without listing its tests" in listed.console


@contextlib.contextmanager
def traced(pid):
    """A tracer that never collects its tracee keeps it from ending, as a driver can."""
    seize = f"import ctypes, sys; print(ctypes.CDLL(None).ptrace(0x4206, {pid}, 0, 0), flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", seize], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tracer:
        yield tracer.stdout.readline() == b"0\n"


def test_process_that_cannot_be_killed(sanrun, one_scripted, tmp_path):
    binary = one_scripted(around("hang"))
    process = sanrun.start("run", "-j1", "--no-probe", "--timeout", "1s", binary)
    binary.wait_for("hanging")
    [(pid, _)] = binary.log("hanging")
    with traced(pid) as is_held:
        run = sanrun.finish(process, tmp_path / "sanrun-out")
    if not is_held:
        pytest.skip("needs ptrace")
    assert run.verdicts == (1, {"S.Subject": "timeout"}) and f"process {pid} (fixture) has not ended" in run.warnings
