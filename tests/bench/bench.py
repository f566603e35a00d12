"""Times sanrun side by side with a baseline that does the same work, and prints the ratio.

Both sides run in turn, several times, so that the machine's other load falls on both alike.
To add a workload, write a function that returns its two sides, and list it in WORKLOADS.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from support.builder import Toolchain  # noqa: E402
from support.ctest import ctest_folder, discovered  # noqa: E402
from support.runner import SANRUN, clean_environment  # noqa: E402
from support.scripted import install, passing  # noqa: E402

Side = Callable[[], None]


@dataclass(frozen=True)
class Workload:
    prepare: Callable[[Toolchain, Path], tuple[Side, Side]]  # gives sanrun's side, then the baseline
    target: float  # the most that sanrun may take, as a multiple of the baseline
    most_rounds: int = sys.maxsize


def run_together(*commands: tuple[list[str], dict[str, str]]) -> None:
    processes = [
        subprocess.Popen(words, env=clean_environment(variables), stdout=subprocess.DEVNULL)
        for words, variables in commands
    ]
    if any([process.wait() for process in processes]):
        sys.exit(f"failed: {[process.args for process in processes if process.returncode]}")


def run_sanrun(source: Path, jobs: int, test_count: int) -> None:
    """`source` is a binary, or a folder for --ctest."""
    out = source.parent / "out"
    words = ["--ctest", str(source)] if source.is_dir() else [str(source)]
    run_together(([str(SANRUN), "run", f"-j{jobs}", "--out", str(out), *words], {}))
    statuses = [test["status"] for test in json.loads((out / "results.json").read_bytes())["tests"]]
    if statuses != ["passed"] * test_count:
        sys.exit(f"sanrun passed {statuses.count('passed')} of {test_count} tests")


def run_floor(binary: Path, jobs: int) -> None:
    """The least that any runner does: one listing, then bare processes under GoogleTest's own sharding."""
    run_together(([str(binary), "--gtest_list_tests"], {}))
    shards = [{"GTEST_TOTAL_SHARDS": str(jobs), "GTEST_SHARD_INDEX": str(index)} for index in range(jobs)]
    run_together(*(([str(binary)], variables) for variables in shards))


def slow_start(place: str, toolchain: Toolchain, folder: Path) -> tuple[Side, Side]:
    """1,000 tests of 4 ms behind a start-up of 300 ms. A listing pays for main, but not for an Environment."""
    tests = dict.fromkeys(passing(1000), "sleep 4")
    binary = install(toolchain, folder, tests, **{place: "sleep 300"}).path
    return partial(run_sanrun, binary, 2, len(tests)), partial(run_floor, binary, 2)


def beside_ctest(toolchain: Toolchain, folder: Path) -> tuple[Side, Side]:
    """The same tests, each an entry as gtest_discover_tests makes them."""
    tests = dict.fromkeys(passing(1000), "sleep 4")
    build = ctest_folder(folder / "build", discovered(install(toolchain, folder, tests, main="sleep 300"), tests))
    ctest = ["ctest", "--test-dir", str(build), "-j2"]
    return partial(run_sanrun, build, 2, len(tests)), partial(run_together, (ctest, {}))


WORKLOADS = {
    "start-up-in-main": Workload(partial(slow_start, "main"), target=1.25),
    "start-up-in-environment": Workload(partial(slow_start, "global_setup"), target=1.25),
    "ctest": Workload(beside_ctest, target=1 / 35, most_rounds=1),
}


def seconds_of(side: Side) -> float:
    started = time.perf_counter()
    side()
    return time.perf_counter() - started


def measure(name: str, toolchain: Toolchain, rounds: int) -> None:
    workload = WORKLOADS[name]
    with tempfile.TemporaryDirectory() as folder:
        ours, baseline = workload.prepare(toolchain, Path(folder))
        pairs = [(seconds_of(ours), seconds_of(baseline)) for _ in range(min(rounds, workload.most_rounds))]
    ours_seconds, baseline_seconds = (statistics.median(side) for side in zip(*pairs))
    ratios = [first / second for first, second in pairs]
    ratio = statistics.median(ratios)
    print(
        f"{name:<26}{ours_seconds:8.2f} s{baseline_seconds:8.2f} s{ratio:8.3f}"
        f"  {min(ratios):.2f} to {max(ratios):.2f}"
        f"  {workload.target:.3f}, {'met' if ratio <= workload.target else 'missed'}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workload", action="append", choices=WORKLOADS, help="default: all")
    parser.add_argument("--toolchain", choices=["gcc-shared", "clang-static"], default="gcc-shared")
    parser.add_argument("--rounds", type=int, default=5, help="the medians of this many are printed")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    print(f"{'workload':<26}{'sanrun':>10}{'baseline':>10}{'ratio':>8}  {'range':<12}  target")
    for name in options.workload or WORKLOADS:
        measure(name, Toolchain(options.toolchain), options.rounds)


if __name__ == "__main__":
    main()
