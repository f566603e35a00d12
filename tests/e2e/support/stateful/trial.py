"""Runs sanrun on a case, with its baseline, its kill, and the rerun and merge after that."""

import json
import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from ..builder import Toolchain
from ..kills import processes_in
from ..runner import RED, SANRUN, TIME_LIMIT, clean_environment, stop
from .generator import Case, Kill
from .process import Process, read_log
from .script import Script


def build(toolchain: Toolchain) -> Path:
    """Without debug information, which each report would have to read."""
    objects = [toolchain.compile("stateful.cpp", flags=["-g0"])]
    return toolchain.link("stateful", objects, flags=["-lgtest", "-rdynamic", "-pie"])


@dataclass(frozen=True)
class Command:
    words: list[str]
    code: int
    was_killed: bool
    processes: list[Process]
    statuses: dict[str, str]  # empty if it wrote no reports

    @property
    def red(self) -> set[str]:
        return {test for test, status in self.statuses.items() if status in RED}

    def __str__(self) -> str:
        not_passed = [f"{test} {status}" for test, status in self.statuses.items() if status != "passed"]
        end = f"  {'killed, ' * self.was_killed}exit {self.code}: {', '.join(not_passed)}".rstrip(": ")
        return "\n".join([f"$ sanrun {' '.join(self.words)}", *(f"  {process}" for process in self.processes), end])


@dataclass(frozen=True)
class History:
    baseline: Command | None
    commands: list[Command]  # the last one gives the verdict

    def __str__(self) -> str:
        return "\n".join(map(str, filter(None, [self.baseline, *self.commands])))


class Trial:
    """In a new folder. What a command printed is kept beside its result folder."""

    def __init__(self, case: Case, fixture: Path, folder: Path) -> None:
        self.case, self.folder = case, folder
        (folder / "tmp").mkdir(parents=True)
        try:
            os.link(fixture, folder / "fixture")
        except OSError:
            shutil.copy(fixture, folder / "fixture")
        known = "".join(f'[[known]]\ntest = "{test}"\nreason = "tracked"\n' for test in case.known)
        (folder / "suite.toml").write_text(f'format = 1\n[[test]]\nbinary = "fixture"\n{known}')

    def run(self) -> History:
        case, baseline = self.case, None
        run_words = ["run", "--suite", "suite.toml", *case.flags]
        compared = ["--baseline", "baseline"] if case.baseline else []
        if case.baseline:
            baseline = self.call(run_words, "baseline", case.baseline)
            for marker in self.folder.glob("fixture.once-*"):
                marker.unlink()
        first = self.call([*run_words, *compared], "first", case.script, case.kill)
        if not first.was_killed:
            return History(baseline, [first])
        rest = self.call(["rerun", "first", f"-j{case.jobs}"], "rest", case.script)
        if rest.code == 2 and not first.processes:  # it was killed before its first test, and may be refused
            return History(baseline, [first, rest, self.call([*run_words, *compared], "again", case.script)])
        return History(baseline, [first, rest, self.call(["merge", "first", "rest", *compared], "whole", case.script)])

    def call(self, words: list[str], out: str, script: Script, kill: Kill | None = None) -> Command:
        words = [*words, "--out", out]
        (self.folder / "fixture.script").write_text(script.text(kill.at_place if kill else -1))
        log = self.folder / "fixture.log"
        log.touch()
        with open(self.folder / f"{out}.txt", "wb") as console:
            sanrun = subprocess.Popen(
                [SANRUN, *words, "--reports", "json"],
                cwd=self.folder,
                env=clean_environment({"TMPDIR": self.folder / "tmp"}),
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                start_new_session=True,
            )
        try:
            was_killed = kill is not None and self.kill_at_hold(sanrun, kill)
            sanrun.wait(TIME_LIMIT)
        finally:
            stop(sanrun)
        if was_killed:  # a straggler would write to the next command's log
            assert processes_in(self.folder) == [], "processes were left behind"
        processes = read_log(script, log.rename(self.folder / f"{out}.log").read_text())
        results = self.folder / out / "results.json"
        tests = json.loads(results.read_bytes())["tests"] if results.exists() else []
        return Command(words, sanrun.returncode, was_killed, processes, {test["name"]: test["status"] for test in tests})

    def kill_at_hold(self, sanrun: subprocess.Popen[bytes], kill: Kill) -> bool:
        """False if the run ends before that moment."""
        deadline = time.monotonic() + TIME_LIMIT
        while sanrun.poll() is None:
            if (self.folder / "fixture.held").exists():
                time.sleep(0.01)  # so that sanrun has mostly read what came before
                sanrun.send_signal(kill.signal)
                return True
            assert time.monotonic() < deadline, "sanrun hangs"
            time.sleep(0.005)
        return False
