"""Fetches Debian's source packages and builds them with ASan. The system's apt settings and lists stay as they are."""

import functools
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from projects import Project

FLAGS = "-O0 -g1 -fsanitize=address"
LOG_LINES_SHOWN = 20


class Failure(Exception):
    """Why a project could not be compared."""


def call(words: list[str], log: Path, folder: Path | None = None) -> None:
    with log.open("w") as output:
        code = subprocess.call(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    if code != 0:
        raise failure(words, code, log)


def failure(words: list[str], code: int, log: Path) -> Failure:
    end = log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
    return Failure("\n".join([f"{shlex.join(words)} exited with code {code}. The end of {log}:", *end]))


def archives(line: str, *conditions: str) -> list[str]:
    """That line of a sources.list, for wherever this system gets Debian's binary packages."""
    query = ["--format", line, "Identifier: Packages", "Origin: Debian", *conditions]
    lines = subprocess.check_output(["apt-get", "indextargets", *query], text=True).splitlines()
    if not lines:
        raise Failure("apt knows no archive of Debian's. This needs a Debian system on which apt-get update has run.")
    return lines


def private_apt(folder: Path, lines: list[str]) -> list[str]:
    for part in ["lists/partial", "parts", "cache/archives/partial"]:
        (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "sources.list").write_text("\n".join(sorted(set(lines))) + "\n")
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts", "State::Lists": "lists", "Cache": "cache"}
    apt = ["apt-get", *(f"-oDir::{key}={folder / name}" for key, name in places.items())]
    call([*apt, "update"], folder / "update.log")
    return apt


@functools.cache
def apt_for_sources(folder: Path) -> list[str]:
    return private_apt(folder, archives("deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"))


def disable_boost_test(file: Path, name: str) -> None:
    before, found, after = file.read_text().partition(f"BOOST_AUTO_TEST_CASE({name})")
    if not found:
        raise Failure(f"{file.name} has no test {name}. The projects are set up for Debian 12's versions.")
    file.write_text(f"{before}BOOST_AUTO_TEST_CASE({name}, *boost::unit_test::disabled()){after}")


def fetch(project: Project, source: Path, apt: list[str]) -> None:
    log = source.parent / "fetch.log"
    with tempfile.TemporaryDirectory(dir=source.parent) as name:
        download = Path(name)
        call([*apt, "source", "--download-only", "--only-source", project.name], log, download)
        call(["dpkg-source", "--extract", str(next(download.glob("*.dsc"))), "unpacked"], log, download)
        for file, test in project.slow_boost_tests:
            disable_boost_test(download / "unpacked" / file, test)
        (download / "unpacked").rename(source)


def cmake_options(project: Project) -> list[str]:
    options = ["CMAKE_BUILD_TYPE=None", "CMAKE_C_COMPILER=gcc", "CMAKE_CXX_COMPILER=g++", *project.options]
    options += [f"CMAKE_C_FLAGS={FLAGS}", f"CMAKE_CXX_FLAGS={FLAGS}"]
    if project.discover_in:
        options += ["CMAKE_PROJECT_INCLUDE=../discover.cmake", f"DISCOVER_IN={project.discover_in}"]
    return [f"-D{option}" for option in options]


@dataclass(frozen=True)
class Build:
    project: Project
    folder: Path

    @property
    def source(self) -> Path:
        return self.folder / "source"

    @property
    def binaries(self) -> Path:
        return self.folder / "build"

    @property
    def tests(self) -> Path:
        return self.binaries / self.project.test_folder

    @property
    def version(self) -> str:
        return subprocess.check_output(["dpkg-parsechangelog", "-SVersion"], cwd=self.source, text=True).strip()


def built(project: Project, root: Path, jobs: int) -> Build:
    """A finished build with the same options is used as it is."""
    build = Build(project, root / project.name)
    options = cmake_options(project)
    finished = build.binaries / "finished-with-options"
    if finished.exists():
        if finished.read_text() == shlex.join(options):
            return build
        shutil.rmtree(build.binaries)
    print(f"{project.name}: building in {build.folder}", file=sys.stderr)
    build.folder.mkdir(parents=True, exist_ok=True)
    if not build.source.exists():
        fetch(project, build.source, apt_for_sources(root / "apt"))
    if project.discover_in:
        shutil.copy(Path(__file__).with_name("discover.cmake"), build.folder)
    call(["cmake", "-GNinja", f"-S{build.source}", f"-B{build.binaries}", *options], build.folder / "configure.log")
    call(["cmake", "--build", str(build.binaries), f"-j{jobs}"], build.folder / "build.log")
    finished.write_text(shlex.join(options))
    return build
