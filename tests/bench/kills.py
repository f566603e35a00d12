#!/usr/bin/env python3
"""Kills sanrun at random moments and checks what is left, then times its exit after SIGINT and SIGTERM."""

import argparse
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from support.builder import TOOLCHAINS, Toolchain  # noqa: E402
from support.kills import Scenario, Stop, Trial, assert_nothing_is_left, statuses_in, stop_once  # noqa: E402
from support.runner import SANRUN, clean_environment  # noqa: E402
from support.scripted import install  # noqa: E402

SCENARIOS = [
    Scenario(("-j1",)),
    Scenario(("-j2",), padding=3000),
    Scenario(("-j1",), has_bugs=False, padding=3000),
    Scenario(("-j1", "--no-probe")),
    Scenario(("-j1", "--isolate", "test")),
    Scenario(("-j2", "--wrap", "timeout 300")),
    Scenario(("-j1",), is_long=True),
    Scenario(("-j1", "--isolate", "test"), has_bugs=False),
    Scenario(("-j2",), has_bugs=False, is_long=True),
]
STUBBORN = {
    "ignores the signals": "hang",
    "prints without pause": f"print_forever {'x' * 1000}",
    "is stopped, and answers no signal": "system kill -STOP $PPID",
}


def seconds_to_stop(toolchain: Toolchain, folder: Path, steps: str, flags: list[str], number: int) -> float:
    """With four such tests running."""
    (folder / "tmp").mkdir(parents=True)
    binary = install(toolchain, folder, {f"S.T{index}": steps for index in range(4)})
    words = [str(SANRUN), "run", "-j4", "--isolate", "test", *flags, str(binary)]
    with subprocess.Popen(words, cwd=folder, env=clean_environment({"TMPDIR": folder / "tmp"}), stdout=subprocess.DEVNULL) as run:
        while len(binary.ran) < 4 and run.poll() is None:
            time.sleep(0.1)
        time.sleep(0.5)
        signalled = time.monotonic()
        run.send_signal(number)
    seconds = time.monotonic() - signalled
    assert run.returncode == 128 + number and set(statuses_in(folder / "sanrun-out").values()) == {"not-run"}
    assert_nothing_is_left(folder)
    shutil.rmtree(folder)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--interrupts", type=int, default=40, help="further stops, by SIGINT and SIGTERM")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2, help="runs at once")
    parser.add_argument("--toolchain", choices=TOOLCHAINS, default=TOOLCHAINS[0])
    options = parser.parse_args()
    toolchain = Toolchain(options.toolchain)
    scratch = Path(tempfile.mkdtemp(prefix="kills-")).resolve()  # it stays after a failure
    spans = [Trial(toolchain, one, scratch / f"whole-{index}").run_to_its_end() for index, one in enumerate(SCENARIOS)]

    def stop(index: int, number: int) -> Stop:
        chance = random.Random(f"{options.seed} {index} {number}")
        which = chance.randrange(len(SCENARIOS))
        return stop_once(toolchain, SCENARIOS[which], spans[which], scratch / f"{number}-{index}", chance, number)

    with ThreadPoolExecutor(options.jobs) as pool:
        kills = list(pool.map(stop, range(options.kills), [signal.SIGKILL] * options.kills))
        stages = ", ".join(f"{count} in {stage}" for stage, count in Counter(kill.stage for kill in kills).most_common())
        print(f"{len(kills)} kills ({stages}): no process left, no wrong verdict, each job finished")
        print(f"{sum(kill.final_verdicts for kill in kills)} verdicts were known to be final, and none was lost", flush=True)
        stops = list(pool.map(stop, range(options.interrupts), [signal.SIGINT, signal.SIGTERM] * options.interrupts))

    print(f"worst time from SIGINT or SIGTERM to exit\n  at {len(stops)} random moments:", end=" ")
    print(f"{max((one.seconds_to_exit for one in stops), default=0):.1f} s", flush=True)
    for what, steps in STUBBORN.items():
        worst = max(
            seconds_to_stop(toolchain, scratch / "stubborn", steps, flags, number)
            for flags in ([], ["--no-probe"])
            for number in (signal.SIGINT, signal.SIGTERM)
        )
        print(f"  each test {what}: {worst:.1f} s", flush=True)
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
