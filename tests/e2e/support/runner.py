"""Runs the real sanrun in a scratch folder, and checks on every run what must hold for all of them."""

import functools
import json
import os
import re
import shlex
import subprocess
import xml.etree.ElementTree as ElementTree
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .builder import ROOT

SANRUN = Path(os.environ.get("SANRUN", ROOT / "build" / "bin" / "sanrun")).absolute()
RED = ("failed", "crashed", "timeout")
TIME_LIMIT = 120

STEERING_VARIABLE = re.compile(
    r"SHARD|^GTEST_|SAN_|^SANRUN_|^TEST|^XML_OUTPUT_FILE$|^LD_PRELOAD$|^GITHUB_|^CI$|^CI_NODE_|^JOB_COMPLETION|^SLURM_"
    r"|^CTEST_|^ROCM_|^THEROCK_|^AMDGPU_|^HSA_|_VISIBLE_DEVICES$"
)
REPORT_IN_SANRUN = re.compile(r"#\d+ .* in sanrun::|^SUMMARY: UndefinedBehaviorSanitizer", re.MULTILINE)


@functools.cache
def sanrun_is_sanitized():
    return b"__asan_report_load4" in SANRUN.read_bytes()


def clean_environment(extra=None):
    """The inherited environment without what steers sanrun or a sanitizer, plus `extra`."""
    kept = {name: value for name, value in os.environ.items() if not STEERING_VARIABLE.search(name)}
    kept["PATH"] = f"{SANRUN.parent}{os.pathsep}{kept.get('PATH', os.defpath)}"
    return kept | {name: str(value) for name, value in (extra or {}).items()}


@dataclass
class Outcome:
    """What one command printed, and what the result folder held when it ended."""

    code: int
    stdout: str
    stderr: str
    out: Path = None
    results: dict = None
    junit: ElementTree.Element = None

    def __repr__(self):
        return f"<exit {self.code}>"

    @property
    def console(self):
        return self.stdout + self.stderr

    @functools.cached_property
    def tests(self):
        """By name. With several binaries, use `results` and the ids."""
        return {test["name"]: test for test in self.results["tests"]}

    @property
    def statuses(self):
        return {name: test["status"] for name, test in self.tests.items()}

    @property
    def not_passed(self):
        return {name: status for name, status in self.statuses.items() if status != "passed"}

    @property
    def verdicts(self):
        """The exit code, and the status of every test that did not pass."""
        return self.code, self.not_passed

    @property
    def red(self):
        return {name for name, status in self.statuses.items() if status in RED}

    @property
    def findings(self):
        return self.results["findings"]

    @property
    def kinds(self):
        return sorted(finding["kind"] for finding in self.findings)

    @property
    def death_reports(self):
        tests = self.results["tests"]
        return [(test["name"], report["kind"]) for test in tests for report in test.get("death_reports", [])]

    @property
    def warnings(self):
        return "\n".join(self.results["warnings"])

    def events(self, kind):
        lines = (self.out / "journal.jsonl").read_bytes().splitlines()
        return [event for event in map(json.loads, lines) if event.get("event") == kind]

    def launches(self, *purposes):
        """The binary's name and the journal's event for each process, in the order of their starts."""
        names = [binary["name"] for binary in self.events("binary")]
        return [(names[one["binary"]], one) for one in self.events("process") if one["purpose"] in purposes]

    def junit_text(self, name):
        """Everything that JUnit holds about the test called `name`."""
        [case] = [case for case in self.junit.iter("testcase") if junit_names(case, name)]
        return "\n".join([*case.itertext(), *(child.get("message", "") for child in case)])


def junit_names(case, name):
    return name == case.get("name") or f".{case.get('classname')}.{case.get('name')}".endswith(
        (f".{name}", f":{name}")
    )


def check_reports(outcome):
    """JUnit is red exactly when the exit code is, and both reports hold every test once."""
    tests = outcome.results["tests"]
    assert [id for id, count in Counter((test["id"], test["arch"]) for test in tests).items() if count > 1] == []

    cases = list(outcome.junit.iter("testcase"))
    red_cases = [case for case in cases if case.find("failure") is not None or case.find("error") is not None]
    if all(run["gating"] for run in outcome.results.get("runs", [outcome.results])):
        assert bool(red_cases) == (outcome.code != 0), f"{len(red_cases)} red in JUnit, exit {outcome.code}"
    assert (outcome.results["gate"] == "passed") == (outcome.code == 0)

    assert len({(case.get("classname"), case.get("name")) for case in cases}) == len(cases)
    # The only further cases belong to no test: errors, known findings and problems, a skipped suite.
    known = [one for one in (*outcome.findings, *outcome.results["problems"]) if "excuse" in one]
    assert len(cases) - len(red_cases) - len(known) - bool(outcome.results["skip_reason"]) <= len(tests) <= len(cases)
    green_tests = [test for test in tests if test["status"] in ("passed", "skipped")]
    assert len(green_tests) <= len(cases) - len(red_cases)
    red_tests = [test for test in tests if test["status"] in RED]
    assert sum(test.get("excuse", {}).get("kind") != "known" for test in red_tests) <= len(red_cases)


class Sanrun:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *words, env=None, cwd=None, wrapper=()):
        """Starts sanrun, in a process group of its own, with `wrapper` in front of it."""
        command = [str(word) for word in (*wrapper, SANRUN, *words)]
        print("$", shlex.join(command)[:2000])
        return subprocess.Popen(
            command,
            cwd=cwd or self.folder,
            env=clean_environment(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def finish(self, process, out=None, limit=TIME_LIMIT):
        """Waits for sanrun, then reads and checks the result folder `out`, if one is given."""
        try:
            streams = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            stop(process)
            raise
        outcome = Outcome(process.returncode, *(stream.decode(errors="replace") for stream in streams))
        print(outcome.console[-6000:])  # pytest shows this when a test fails
        assert outcome.code >= 0, f"sanrun died of signal {-outcome.code}"
        assert not REPORT_IN_SANRUN.search(outcome.stderr), "a sanitizer reported on sanrun itself"
        if out and outcome.code != 2 and (outcome.code != 3 or (out / "results.json").exists()):
            outcome.out = out
            outcome.results = json.loads((out / "results.json").read_text(encoding="utf-8"))
            outcome.junit = ElementTree.parse(out / "junit.xml").getroot()
            check_reports(outcome)
        return outcome

    def __call__(self, *words, limit=TIME_LIMIT, **how):
        """Any command. No result folder is read."""
        return self.finish(self.start(*words, **how), limit=limit)

    def run(self, *words, out=None, limit=TIME_LIMIT, **how):
        """`sanrun run`, with its result folder read and checked."""
        process = self.start("run", *(["--out", out] if out else []), *words, **how)
        return self.finish(process, Path(how.get("cwd") or self.folder) / (out or "sanrun-out"), limit)


def stop(process):
    """Lets sanrun end the tests' processes before it is killed."""
    process.terminate()
    try:
        process.wait(timeout=15)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
