"""Stops the runner at a random moment, and judges what is left by what was planted, announced and logged."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .builder import Toolchain
from .runner import RED, SANRUN, TIME_LIMIT, clean_environment
from .scripted import install

# It keeps nothing that tells where it came from: no group, session, variable or descriptor.
DAEMON = "system env -i setsid sleep 300 </dev/null >/dev/null 2>&1 &"
CLEAN = {"Idle": "", "Sleeps": "sleep 20", "Prints": "print text", "Forks": "child sleep 20"}
LEAVING = {"Leaves": "leave_process attached", "Detaches": "leave_process detached", "Daemon": DAEMON}
BUGGY = {
    "Leaks": ("leak", "failed"),
    "Fails": ("fail", "failed"),
    "Aborts": ("abort", "crashed"),
    "Frees": ("use_after_free", "crashed"),
    "ChildFrees": ("child use_after_free", "failed"),
}
# The probe then checks for leaks between two tests, and those before pass while their process still runs.
LONG = {"Long.Waits": "sleep 2100", "Long.WaitsAgain": "sleep 600"}
MARKS_THE_END = "log_variable END"


@dataclass(frozen=True)
class Scenario:
    flags: tuple[str, ...]
    has_bugs: bool = True
    is_long: bool = False
    padding: int = 0  # further tests, so that the reports take a while

    def plant(self) -> dict[str, dict[str, tuple[str, str]]]:
        """By binary and test: its steps, and the status that it deserves."""
        green = {f"Green.{name}": (steps, "passed") for name, steps in (CLEAN | LEAVING).items()}
        bugs = {f"Bugs.{name}": bug for name, bug in BUGGY.items() if self.has_bugs}
        long = {name: (steps, "passed") for name, steps in LONG.items() if self.is_long}
        green |= {f"Many.T{index}": ("", "passed") for index in range(self.padding)}
        return {"calm": green | {"Green.Skips": ("skip", "skipped")}, "wild": bugs | long | {"Last.Idle": ("", "passed")}}


@dataclass(frozen=True)
class Span:
    """Of a whole run."""

    seconds: float
    launches: int


def processes_in(folder: Path, limit: float = 10) -> list[int]:
    """Those that still have it as their working folder after `limit` seconds."""

    def is_in_folder(process: Path) -> bool:
        try:
            return os.readlink(process / "cwd") == str(folder)
        except OSError:
            return False

    deadline = time.monotonic() + limit
    while (left := [int(path.name) for path in Path("/proc").glob("[0-9]*") if is_in_folder(path)]) and time.monotonic() < deadline:
        time.sleep(0.02)
    return left


def assert_nothing_is_left(folder: Path) -> None:
    """Of a run in `folder`, whose TMPDIR was its tmp/."""
    left = processes_in(folder)
    for pid in left:
        os.kill(pid, signal.SIGKILL)
    assert left == [], "processes were left behind"
    assert list((folder / "tmp").iterdir()) == [], "scratch folders were left behind"


def statuses_in(folder: Path) -> dict[str, str]:
    return {test["id"]: test["status"] for test in json.loads((folder / "results.json").read_bytes())["tests"]}


class Trial:
    """One run of a scenario, in a new folder."""

    def __init__(self, toolchain: Toolchain, scenario: Scenario, folder: Path) -> None:
        self.scenario, self.folder, self.out = scenario, folder, folder / "out"
        (folder / "tmp").mkdir(parents=True)
        planted = scenario.plant()
        self.truth = {f"{name}::{test}": status for name, tests in planted.items() for test, (_, status) in tests.items()}
        self.binaries = [
            install(toolchain, folder, {test: steps for test, (steps, _) in tests.items()}, name,
                    listing="leave_process detached; sleep 50", after_tests=MARKS_THE_END)
            for name, tests in planted.items()
        ]
        self.run_words = ["run", "--out", "out", *scenario.flags, *map(str, self.binaries)]
        self.console = ""

    def start(self, *words: str) -> subprocess.Popen[str]:
        variables = clean_environment({"TMPDIR": self.folder / "tmp"})
        return subprocess.Popen([SANRUN, *words], cwd=self.folder, env=variables, text=True, start_new_session=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def call(self, *words: str) -> int:
        process = self.start(*words)
        self.console += f"$ {' '.join(words)}\n{process.communicate(timeout=TIME_LIMIT)[0]}"
        return process.returncode

    def run_to_its_end(self) -> Span:
        began = time.monotonic()
        code = self.call(*self.run_words)
        assert (code, statuses_in(self.out)) == (int(self.scenario.has_bugs), self.truth), self.console
        return Span(time.monotonic() - began, sum(binary.launches for binary in self.binaries))

    def stop(self, chance: random.Random, span: Span, number: int) -> tuple[int, float]:
        """Returns sanrun's exit status, and how long after the signal it came."""
        process = self.start(*self.run_words)
        launch = chance.randint(1, span.launches)
        # The clock alone would seldom meet the short stages.
        has_come, then = chance.choice([
            (lambda: True, span.seconds),
            (lambda: sum(binary.launches for binary in self.binaries) >= launch, 2 * span.seconds / span.launches),
            (self.is_writing_reports, 0) if self.scenario.padding else (lambda: True, span.seconds),
        ])
        while process.poll() is None and not has_come():
            time.sleep(0.001)
        time.sleep(chance.uniform(0, then))
        signalled = time.monotonic()
        if process.poll() is None:
            chance.choice([os.kill, os.killpg])(process.pid, number)
        self.console = process.communicate(timeout=TIME_LIMIT)[0]
        return process.returncode, time.monotonic() - signalled

    def ran(self) -> Counter[str]:
        return Counter(f"{binary.path.name}::{test}" for binary in self.binaries for test in binary.ran)

    def is_writing_reports(self) -> bool:
        return any(self.out.glob("junit.xml")) or any(self.out.glob("*.partial"))

    def stage(self) -> str:
        """How far the run had got."""
        if self.is_writing_reports():
            return "reports"
        if ran := self.ran():
            return "rechecks" if set(ran) == set(self.truth) and max(ran.values()) > 1 else "tests"
        return "listing" if any(binary.launches for binary in self.binaries) else "start"

    def surely_passed(self) -> set[str]:
        """With one job, a process has been judged and journalled before the next but one starts."""
        if "-j1" not in self.scenario.flags:
            return set()
        passed = set()
        for binary in self.binaries:
            for pid, _ in binary.log("launch")[:-2]:
                tests = {f"{binary.path.name}::{test}" for ran_in, test in binary.log("test") if ran_in == pid}
                has_splits = "--no-probe" in self.scenario.flags and any(self.truth[test] in RED for test in tests)
                if pid in dict(binary.log("END")) and not has_splits:
                    passed |= {test for test in tests if self.truth[test] == "passed"}
        return passed

    def judge_report(self) -> tuple[int, int]:
        """Returns the exit code of `report`, and how many verdicts were known to be final."""
        announced = set(re.findall(rf"^ *(?:{'|'.join(RED)}) (\S+::\S+): ", self.console, re.MULTILINE))
        ran, final = self.ran(), announced | self.surely_passed()
        ends = [dict(binary.log("test")).keys() <= dict(binary.log("END")).keys() for binary in self.binaries]
        code = self.call("report", "out")
        if code == 2:
            assert not ran, "there is no report, though tests had run"
            return code, 0
        statuses = statuses_in(self.out)
        assert statuses.keys() == self.truth.keys() or not ran
        decided = {test: status for test, status in statuses.items() if status != "not-run"}
        # An interrupt can come between a report and the crash.
        stopped_early = {(test, "failed") for test, status in self.truth.items() if status == "crashed" and code > 128}
        wrong = decided.items() - self.truth.items() - stopped_early
        assert not wrong, f"wrong verdicts: {wrong}"
        assert decided.keys() <= ran.keys(), "a test that never ran has a verdict"
        assert final <= decided.keys(), f"lost verdicts: {final - decided.keys()}"
        assert code != 0 or (not self.scenario.has_bugs and decided == self.truth and all(ends)), "falsely green"
        return code, len(final)

    def finish_the_job(self, report_code: int) -> None:
        if report_code == 0:
            return
        if report_code == 2 or not self.ran():
            self.run_to_its_end()
            return
        rerun_code = self.call("rerun", "out", "--out", "again")
        merge_code = self.call("merge", "out", "again", "--out", "whole")
        assert rerun_code == merge_code == int(self.scenario.has_bugs)
        assert statuses_in(self.folder / "whole") == self.truth


@dataclass(frozen=True)
class Stop:
    stage: str
    final_verdicts: int
    seconds_to_exit: float


def stop_once(toolchain: Toolchain, scenario: Scenario, span: Span, folder: Path, chance: random.Random, number: int) -> Stop:
    """Tries until the signal comes before the run's end. A failure leaves the folder."""
    while True:
        trial = Trial(toolchain, scenario, folder)
        try:
            code, seconds = trial.stop(chance, span, number)
            stage = trial.stage() if number == signal.SIGKILL else signal.Signals(number).name
            assert_nothing_is_left(folder)
            if number != signal.SIGKILL and trial.ran():
                assert statuses_in(trial.out).keys() == trial.truth.keys(), "the reports were not written"
            report_code, final_verdicts = trial.judge_report()
            trial.finish_the_job(report_code)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{scenario} in {folder}\n{trial.console}") from error
        shutil.rmtree(folder)
        if code in (-number, 128 + number):
            return Stop(stage, final_verdicts, seconds)
