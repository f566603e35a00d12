"""Runs one build's tests under ctest or sanrun, and finds where the two disagree."""

import json
import shutil
import subprocess
import time
import xml.etree.ElementTree as ElementTree
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from builds import Build, failure
from support.runner import RED, SANRUN, clean_environment

CTEST_VERDICT_CODES = (0, 8)
SANRUN_VERDICT_CODES = (0, 1, 3)


@dataclass(frozen=True)
class CTestRun:
    seconds: float
    exit_code: int
    statuses: dict[str, str]  # each entry is passed, skipped or failed

    @property
    def red(self) -> int:
        return sum(status == "failed" for status in self.statuses.values())


@dataclass(frozen=True)
class Verdict:
    binary: str
    name: str
    status: str


@dataclass(frozen=True)
class SanrunRun:
    seconds: float
    exit_code: int
    tests: list[Verdict]
    outside_tests: list[Verdict]  # problems, and findings that gate with no test to blame

    @property
    def red(self) -> int:
        return sum(test.status in RED for test in self.tests)


def timed(build: Build, words: list[str], log: Path, verdict_codes: tuple[int, ...]) -> tuple[float, int]:
    variables = clean_environment(dict(variable.split("=", 1) for variable in build.project.variables))
    with log.open("w") as output:
        started = time.perf_counter()
        code = subprocess.call(
            words, cwd=build.folder, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        seconds = time.perf_counter() - started
    if code not in verdict_codes:
        raise failure(words, code, log)
    return seconds, code


def run_ctest(build: Build, out: Path, jobs: int) -> CTestRun:
    junit, log = out / "ctest.xml", out / "ctest.log"
    failed_list = build.tests / "Testing/Temporary/LastTestsFailed.log"  # JUnit has a missing program as skipped
    failed_list.unlink(missing_ok=True)
    words = ["ctest", "--test-dir", str(build.tests), f"-j{jobs}", "--output-on-failure", "--no-tests=error"]
    words += ["--output-junit", str(junit)]
    seconds, code = timed(build, words, log, CTEST_VERDICT_CODES)
    cases = list(ElementTree.parse(junit).iter("testcase")) if junit.exists() else []
    if not cases:
        raise failure(words, code, log)
    statuses = {case.attrib["name"]: "passed" if case.attrib["status"] == "run" else "skipped" for case in cases}
    if failed_list.exists():
        statuses |= {line.partition(":")[2]: "failed" for line in failed_list.read_text().splitlines()}
    return CTestRun(seconds, code, statuses)


def run_sanrun(build: Build, out: Path, jobs: int) -> SanrunRun:
    words = [str(SANRUN), "run", "--ctest", str(build.tests), f"-j{jobs}", "--out", str(out / "sanrun")]
    seconds, code = timed(build, words, out / "sanrun.log", SANRUN_VERDICT_CODES)
    results = json.loads((out / "sanrun/results.json").read_text())
    tests = [Verdict(test["binary"], test["name"], test["status"]) for test in results["tests"]]
    outside_tests = [
        Verdict(problem["binary"], problem["title"], "failed" if problem["kind"] == "failure" else "not-run")
        for problem in results["problems"]
    ] + [
        Verdict(finding["binary"], f"{finding['kind']} in {finding['function']}", "failed")
        for finding in results["findings"]
        if finding["gates"] and not finding["tests"]
    ]
    return SanrunRun(seconds, code, tests, outside_tests)


def run_both(build: Build, runs: int, jobs: int) -> list[tuple[CTestRun, SanrunRun]]:
    """The runners take turns, so that the machine's other load falls on both alike."""
    ignored = " ".join(build.project.slow_entries)
    (build.tests / "CTestCustom.cmake").write_text(f"set(CTEST_CUSTOM_TESTS_IGNORE {ignored})\n")
    outputs = build.folder / "runs"
    if outputs.exists():
        shutil.rmtree(outputs)
    pairs = []
    for number in range(1, runs + 1):
        out = outputs / str(number)
        out.mkdir(parents=True)
        pairs.append((run_ctest(build, out, jobs), run_sanrun(build, out, jobs)))
    return pairs


@dataclass(frozen=True, order=True)
class Difference:
    name: str
    under_ctest: str
    under_sanrun: str


def entry_differences(entry: str, under_ctest: str, verdicts: list[Verdict]) -> list[Difference]:
    """ctest has one verdict for an entry, where sanrun may have one for each test in it."""
    if not verdicts:
        return [Difference(entry, under_ctest, "absent")]
    if under_ctest == "failed" and any(verdict.status in RED for verdict in verdicts):
        return []
    if troubled := [verdict for verdict in verdicts if verdict.status not in ("passed", "skipped")]:
        return [
            Difference(entry if verdict.name == entry else f"{entry}::{verdict.name}", under_ctest, verdict.status)
            for verdict in troubled
        ]
    under_sanrun = "passed" if any(verdict.status == "passed" for verdict in verdicts) else "skipped"
    return [] if under_sanrun == under_ctest else [Difference(entry, under_ctest, under_sanrun)]


def differences(ctest: CTestRun, sanrun: SanrunRun) -> set[Difference]:
    by_entry: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in sanrun.tests + sanrun.outside_tests:
        is_discovered = verdict.name in ctest.statuses and verdict.binary not in ctest.statuses
        by_entry[verdict.name if is_discovered else verdict.binary].append(verdict)
    found = {
        difference
        for entry in ctest.statuses.keys() | by_entry.keys()
        for difference in entry_differences(entry, ctest.statuses.get(entry, "absent"), by_entry[entry])
    }
    if not found and (ctest.exit_code == 0) != (sanrun.exit_code == 0):
        found.add(Difference("exit code", str(ctest.exit_code), str(sanrun.exit_code)))
    return found
