"""Runs commands, and measures their time and memory."""

import os
import select
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from support.runner import clean_environment

SECONDS_BETWEEN_LOOKS = 0.02


@dataclass(frozen=True)
class Cost:
    seconds: float
    exit_code: int
    own_megabytes: float  # the peak of the command's own process, as last seen
    largest_megabytes: float  # that of the largest process, among it and those that it started

    def then(self, later: "Cost") -> "Cost":
        return Cost(
            self.seconds + later.seconds,
            self.exit_code or later.exit_code,
            max(self.own_megabytes, later.own_megabytes),
            max(self.largest_megabytes, later.largest_megabytes),
        )


def megabytes(kibibytes: int) -> float:
    return kibibytes * 1024 / 1e6


def peak_kibibytes(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) for line in lines if line.startswith("VmHWM:")), 0)


def wait_for(process: subprocess.Popen[bytes]) -> Cost:
    """The kernel's own figure is that of the largest descendant, so the process's peak is read while it lives."""
    own = 0
    with open(os.pidfd_open(process.pid), "rb") as ended:
        while not select.select([ended], [], [], SECONDS_BETWEEN_LOOKS)[0]:
            own = max(own, peak_kibibytes(process.pid))
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Cost(0, process.returncode, megabytes(own), megabytes(usage.ru_maxrss))


def run(words: list[str | Path], *variables_of_each: dict[str, str]) -> Cost:
    """Runs the command once, or once for each set of variables at the same time. The output is thrown away."""
    started = time.perf_counter()
    processes = [
        subprocess.Popen(words, env=clean_environment(variables), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for variables in variables_of_each or [{}]
    ]
    costs = [wait_for(process) for process in processes]
    total = Cost(time.perf_counter() - started, 0, 0, 0)
    for cost in costs:
        total = total.then(cost)
    return total
