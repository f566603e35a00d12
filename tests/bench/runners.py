"""sanrun and what it is compared with. Each runs one binary at -j2, and says what that cost and what it found."""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import timing
from binary import Binary, name_of
from support.ctest import ctest_folder, discovered, statuses_in_junit
from support.runner import SANRUN

JOBS = 2
LIT_CONFIG = """import lit.formats
config.name = "bench"
config.test_format = lit.formats.GoogleTest(".", "-test")
"""


@dataclass(frozen=True)
class Outcome:
    cost: timing.Cost
    launches: int = 0
    results: int | None = None  # tests that have one
    red: frozenset[str] = frozenset()
    culprits: frozenset[str] = frozenset()
    test_process_seconds: float = 0  # from the first one's start to the last one's end


def out_of(binary: Binary) -> Path:
    return binary.path.parent / "out"


def listed_tests(results: Path) -> Iterator[dict[str, str]]:
    """One at a time, as a large benchmark process would count towards the peak of those that it starts."""
    with results.open() as lines:
        next(line for line in lines if line.startswith('  "tests": ['))
        yield from (json.loads(line.rstrip(",\n")) for line in lines if line.startswith("    {"))


def test_process_seconds(journal: Path) -> float:
    with journal.open() as lines:
        records = [json.loads(line) for line in lines if '"event":"process' in line]
    began = min(record["at_seconds"] for record in records if record.get("purpose") == "batch")
    return max(record["at_seconds"] for record in records) - began


def sanrun(binary: Binary, source: list[str | Path] | None = None) -> Outcome:
    out = out_of(binary)
    shutil.rmtree(out, ignore_errors=True)
    cost = timing.run([SANRUN, "run", f"-j{JOBS}", "--out", out, *(source or [binary.path])])
    results, red = 0, set()
    for test in listed_tests(out / "results.json"):
        results += test["status"] != "not-run"
        if test["status"] not in ("passed", "not-run"):
            red.add(test["name"])
    if (cost.exit_code, results, red) != (1 if binary.culprits else 0, binary.tests, binary.culprits):
        sys.exit(f"sanrun exited {cost.exit_code} with {results} results, and is wrong on {sorted(red ^ binary.culprits)}")
    return Outcome(cost, binary.take_launches(), results, frozenset(red), binary.culprits, test_process_seconds(out / "journal.jsonl"))


def floor(binary: Binary) -> Outcome:
    """The least that any runner does: one listing, then bare processes under GoogleTest's own sharding."""
    shards = [{"GTEST_TOTAL_SHARDS": str(JOBS), "GTEST_SHARD_INDEX": str(index)} for index in range(JOBS)]
    listing, tests = timing.run([binary.path, "--gtest_list_tests"]), timing.run([binary.path], *shards)
    cost = listing.then(tests)
    if cost.exit_code != 0:
        sys.exit(f"the bare {binary.path.name} exited {cost.exit_code}")
    return Outcome(cost, binary.take_launches(), test_process_seconds=tests.seconds)


def discovered_folder(binary: Binary) -> Path:
    """An entry for each test, as gtest_discover_tests makes them while the project is built."""
    return ctest_folder(binary.path.parent / "build", discovered(binary.path, map(name_of, range(binary.tests))))


def sanrun_on_ctest(binary: Binary) -> Outcome:
    return sanrun(binary, ["--ctest", discovered_folder(binary)])


def ctest(binary: Binary) -> Outcome:
    folder = discovered_folder(binary)
    junit = folder / "ctest.xml"
    cost = timing.run(["ctest", "--test-dir", folder, f"-j{JOBS}", "--output-junit", junit])
    statuses = statuses_in_junit(junit)
    red = frozenset(name for name, status in statuses.items() if status == "red")
    return Outcome(cost, binary.take_launches(), len(statuses), red, binary.culprits)


def lit(script: Path, binary: Binary) -> Outcome:
    folder = binary.path.parent
    (folder / "lit.cfg").write_text(LIT_CONFIG)
    report = folder / "lit.json"
    cost = timing.run([sys.executable, script, f"-j{JOBS}", "-o", report, folder])
    # A test is named ./BINARY/SUITE/TEST, and a whole shard ./BINARY/INDEX/COUNT.
    codes = {".".join(test["name"].split("/")[-2:]): test["code"] for test in json.loads(report.read_bytes())["tests"]}
    codes = {name: code for name, code in codes.items() if name.startswith("Suite")}
    red = frozenset(name for name, code in codes.items() if code != "PASS")
    return Outcome(cost, binary.take_launches(), len(codes), red, binary.culprits)


def merge(folders: list[Path]) -> Outcome:
    out = folders[0].with_name("merged")
    shutil.rmtree(out, ignore_errors=True)
    cost = timing.run([SANRUN, "merge", *folders, "--out", out])
    if cost.exit_code != 1:
        sys.exit("the merge did not report the leak")
    return Outcome(cost, results=sum(test["status"] != "not-run" for test in listed_tests(out / "results.json")))
