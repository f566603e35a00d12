"""Installs the scripted fixture (tests/fixtures/script.hpp): a real binary whose tests do as they are told."""

import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

SUITE_PLACES = ("suite_setup", "suite_teardown")
PROGRAM_PLACES = (
    "as_cases",  # any value: a program with no framework, whose cases end in a line
    "before_main",
    "start_of_main",
    "main",
    "listing",
    "before_tests",
    "global_setup",
    "global_teardown",
    "end_of_main",
    "after_tests",
)


def around(steps):
    """`S.Subject`, between two tests that do nothing."""
    return {"S.Before": "", "S.Subject": steps, "S.After": ""}


def passing(count):
    return {f"Suite{index // 50}.Test{index}": "" for index in range(count)}


def wait_until(is_so, limit=60):
    deadline = time.monotonic() + limit
    while not is_so():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)


@dataclass
class Scripted:
    path: Path

    def __str__(self):
        return str(self.path)

    def log(self, event):
        """The process id and detail of each `event` that the binary itself has logged."""
        log = Path(f"{self.path}.log")
        lines = log.read_text(encoding="utf-8").split("\n")[:-1] if log.exists() else []
        rows = [line.split("\t", 2) for line in lines]
        return [(int(pid), detail) for name, pid, detail in rows if name == event]

    def details(self, event):
        return [detail for _, detail in self.log(event)]

    @property
    def launches(self):
        return len(self.log("launch"))

    @property
    def ran(self):
        return self.details("test")

    def wait_for(self, event, limit=60):
        wait_until(lambda: self.log(event), limit)

    def survivors(self, limit=5):
        """The ids of this binary's processes that are still alive after `limit` seconds."""
        pids = [pid for event in ("launch", "left") for pid, _ in self.log(event)]
        deadline = time.monotonic() + limit
        while (pids := [pid for pid in pids if self.is_run_by(pid)]) and time.monotonic() < deadline:
            time.sleep(0.02)
        return pids

    def is_run_by(self, pid):
        try:
            return os.readlink(f"/proc/{pid}/exe") == str(self.path)
        except OSError:
            return False


def script_line(place, name, steps):
    return "\t".join([place, name, *filter(None, (step.strip() for step in steps.split(";")))]) + "\n"


def script_text(tests, places):
    lines = [script_line("test", name, steps) for name, steps in tests.items()]
    for place, value in places.items():
        assert place in SUITE_PLACES + PROGRAM_PLACES
        by_suite = value if place in SUITE_PLACES else {"": value}
        lines += [script_line(place, suite, steps) for suite, steps in by_suite.items()]
    return "".join(lines)


def build(toolchain, sanitize="address", flags=(), link_sanitize=None, link_flags=(), sources=(), googletest=None):
    """`googletest` is the prefix of another installation than the system's."""
    if googletest:
        link_flags = [*link_flags, f"-L{googletest}/lib", f"-Wl,-rpath,{googletest}/lib"]
    objects = [toolchain.compile("scripted.cpp", None, [f"-I{googletest}/include"] if googletest else ())]
    objects += [toolchain.compile(source, sanitize, flags) for source in ("bugs.cpp", "mischief.cpp", *sources)]
    return toolchain.link("scripted", objects, link_sanitize or sanitize, [*link_flags, "-lgtest"])


def install(toolchain, folder, tests, name="fixture", **settings):
    """`tests` maps names to steps, joined by ";". `settings` are places with their steps, and those of `build`."""
    places = {place: settings.pop(place) for place in SUITE_PLACES + PROGRAM_PLACES if place in settings}
    built = build(toolchain, **settings)
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(built, path)
    except OSError:
        shutil.copy(built, path)
    Path(f"{path}.script").write_text(script_text(tests, places), encoding="utf-8")
    return Scripted(path)
