"""Installs workload.cpp, built with ASan, with the file that says what its tests do."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from support.builder import Toolchain

SOURCE = Path(__file__).with_name("workload.cpp")
TESTS_PER_SUITE = 1000


def name_of(index: int) -> str:
    """As workload.cpp names it, where no name_length is set."""
    return f"Suite{index // TESTS_PER_SUITE}.Test{index}"


@dataclass(frozen=True)
class Binary:
    path: Path
    tests: int
    culprits: frozenset[str]

    def take_launches(self) -> int:
        log = Path(f"{self.path}.launches")
        count = log.stat().st_size
        log.unlink()
        return count


def install(toolchain: Toolchain, folder: Path, tests: int, bugs: dict[int, str] | None = None, **numbers: int) -> Binary:
    bugs = bugs or {}
    folder.mkdir(parents=True)
    path = folder / "workload-test"
    shutil.copy(toolchain.build(path.name, str(SOURCE), flags=["-O1", "-g"]), path)
    lines = [f"{key} {number}\n" for key, number in {"tests": tests, **numbers}.items()]
    lines += [f"bug:{bug} {index}\n" for index, bug in bugs.items()]
    Path(f"{path}.workload").write_text("".join(lines))
    return Binary(path, tests, frozenset(map(name_of, bugs)))
