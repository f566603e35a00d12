"""The benchmark's rows. Each sets up its sides, has them measured in turn, and names its targets."""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import runners
from binary import Binary, install
from made_up_shards import write_shards
from support.builder import Toolchain
from table import Side, Table

SLOW_START = {"tests": 1000, "test_ms": 4}


@dataclass(frozen=True)
class Bench:
    toolchain: Toolchain
    folder: Path
    table: Table
    lit: Path
    peers: list[str]

    def binary(self, name: str, tests: int, bugs: dict[int, str] | None = None, **numbers: int) -> Binary:
        return install(self.toolchain, self.folder / name, tests, bugs, **numbers)

    def peers_on(self, *binaries: Binary) -> dict[str, Side]:
        sides = {
            "lit": Side(in_turn(partial(runners.lit, self.lit), *binaries)),
            "ctest": Side(in_turn(runners.ctest, *binaries), most_rounds=1),
        }
        return {name: sides[name] for name in self.peers}


def in_turn(runner: Callable[[Binary], runners.Outcome], *binaries: Binary) -> Callable[[], runners.Outcome]:
    """Each round takes the next binary."""
    turns = cycle(binaries)
    return lambda: runner(next(turns))


def ours(*binaries: Binary) -> Side:
    return Side(in_turn(runners.sanrun, *binaries))


def floor_of(binary: Binary) -> Side:
    return Side(in_turn(runners.floor, binary))


def clean(bench: Bench) -> None:
    """1,000 tests of 4 ms behind a start-up of 300 ms in main"""
    binary = bench.binary("clean", **SLOW_START, main_ms=300)
    on_ctest = Side(partial(runners.sanrun_on_ctest, binary))
    sides = {"floor": floor_of(binary), "sanrun": ours(binary), "sanrun --ctest": on_ctest} | bench.peers_on(binary)
    measured = bench.table.measure(sides)
    bench.table.at_most("sanrun / floor", measured.time_ratio("sanrun", "floor"), 1.10)
    if "ctest" in sides:
        bench.table.at_least("ctest / sanrun", measured.time_ratio("ctest", "sanrun"), 45)


def environment(bench: Bench) -> None:
    """The same with the start-up in an Environment, which a listing does not pay for"""
    binary = bench.binary("environment", **SLOW_START, environment_ms=300)
    measured = bench.table.measure({"floor": floor_of(binary), "sanrun": ours(binary)})
    bench.table.at_most("sanrun / floor", measured.time_ratio("sanrun", "floor"), 1.10)


def culprits(bench: Bench) -> None:
    """The first with 20 leaks, 5 crashes and 10 failed assertions, in other places each round"""
    kinds = ["leak"] * 20 + ["use-after-free", "use-after-free", "overflow", "null", "abort"] + ["fail"] * 10
    binaries = []
    for seed in range(1, bench.table.rounds + 1):
        bugs = dict(zip(random.Random(seed).sample(range(SLOW_START["tests"]), len(kinds)), kinds))
        binaries.append(bench.binary(f"culprits-{seed}", **SLOW_START, bugs=bugs, main_ms=300))
    sides = {"floor": floor_of(bench.binary("no-culprits", **SLOW_START, main_ms=300)), "sanrun": ours(*binaries)}
    measured = bench.table.measure(sides | bench.peers_on(*binaries))
    bench.table.at_most("sanrun / the clean floor", measured.time_ratio("sanrun", "floor"), 2.0)


def allocations(bench: Bench) -> None:
    """2,000 tests that each allocate 2,000 times"""
    binary = bench.binary("allocations", 2000, allocations=2000)
    measured = bench.table.measure({"floor": floor_of(binary), "sanrun": ours(binary)})
    time = measured.ratio("sanrun", "floor", lambda outcome: outcome.test_process_seconds)
    bench.table.at_most("the test processes' time / bare ones'", time, 1.05)
    memory = measured.ratio("sanrun", "floor", lambda outcome: outcome.cost.largest_megabytes)
    bench.table.at_most("a test process's memory / a bare one's", memory, 1.10)


def all_fail(bench: Bench) -> None:
    """1,000 tests that all fail an assertion"""
    measured = bench.table.measure({"sanrun": ours(bench.binary("all-fail", 1000, dict.fromkeys(range(1000), "fail")))})
    bench.table.at_most("launches", measured.each("sanrun", lambda outcome: outcome.launches), 20)


def many(bench: Bench) -> None:
    """500,000 empty tests with names of 80 characters, and 50,000"""
    large, small = (bench.binary(f"many-{count}", count, name_length=80) for count in (500_000, 50_000))
    measured = bench.table.measure({"floor": floor_of(large), "sanrun": ours(large), "sanrun, 50,000": ours(small)})
    bench.table.at_most("sanrun / floor", measured.time_ratio("sanrun", "floor"), 1.5)
    bench.table.at_most("the runner's MB", measured.own_megabytes("sanrun"), 400)
    bench.table.at_most("500,000 / 50,000", measured.time_ratio("sanrun", "sanrun, 50,000"), 12)


def flood(bench: Bench) -> None:
    """One test prints 1 GB, and fails"""
    binary = bench.binary("flood", 1, {0: "flood"})
    measured = bench.table.measure({"sanrun": ours(binary)})
    out = runners.out_of(binary)
    junit = (out / "junit.xml").read_text()
    if "the first line" not in junit or "the last line" not in junit:
        sys.exit("junit.xml lacks the head or the tail of the output")
    bench.table.at_most("the runner's MB", measured.own_megabytes("sanrun"), 100)
    bench.table.at_most("MB of logs", [sum(log.stat().st_size for log in (out / "logs").iterdir()) / 1e6], 2)


def merge(bench: Bench) -> None:
    """A merge of 64 shards with 1,000,000 tests in all, and with 100,000"""
    shards = {f"{count:,}": write_shards(bench.folder / f"merge-{count}", count) for count in (1_000_000, 100_000)}
    measured = bench.table.measure({name: Side(partial(runners.merge, folders)) for name, folders in shards.items()})
    bench.table.at_most("MB", measured.own_megabytes("1,000,000"), 1000)
    bench.table.at_most("1,000,000 / 100,000", measured.time_ratio("1,000,000", "100,000"), 12)


WORKLOADS: dict[str, Callable[[Bench], None]] = {
    row.__name__.replace("_", "-"): row
    for row in (clean, environment, culprits, allocations, all_fail, many, flood, merge)
}
