#!/usr/bin/env python3
"""Writes result folders with $SANRUN into a new folder, such as tests/released/COMMIT. Later versions must read them."""

import argparse
import shutil
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from support import released  # noqa: E402
from support.builder import ROOT, Toolchain  # noqa: E402
from support.runner import SANRUN  # noqa: E402
from support.scripted import install, wait_until  # noqa: E402
from support.trees import OPTIMISED, tree_tests  # noqa: E402

BUILD = Path("/tmp/ci/build")
NEUTRAL_PATHS = {str(SANRUN.parents[1]): "/opt/sanrun", str(ROOT): "/tmp/ci/source"}
KEPT_FILES = ("journal.jsonl", "results.json", "timings.json")
SUITE = 'format = 1\nname = "io"\n\n[[test]]\nbinary = "known-test"\n\n[[known]]\ntest = "Io.Aborts"\nreason = "tracked"\n'


def start(*words: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen([SANRUN, *words], cwd=BUILD, env={"PATH": "/usr/bin:/bin"})


def call(expected_code: int, *words: str) -> None:
    assert start(*words).wait() == expected_code


def run_all() -> None:
    toolchain = Toolchain("gcc-shared")
    for script in (released.RED, released.GREEN, released.KNOWN):
        install(toolchain, BUILD, **script)
    (BUILD / "suite.toml").write_text(SUITE)
    call(1, "run", "-j1", "red-test", "--out", "red")
    call(0, "run", "-j1", "--suite", "suite.toml", "--out", "known")
    for shard in (1, 2):
        call(0, "run", "-j1", "green-test", "--shard", f"{shard}/2", "--out", f"shard-{shard}")
    call(0, "merge", "shard-1", "shard-2", "--out", "merged")

    for folder, flags in (("trees", []), ("optimised-trees", OPTIMISED)):
        shutil.copy(tree_tests(toolchain, flags), BUILD)
        call(1, "run", "-j1", "tree-test", "--out", folder)

    binary = install(toolchain, BUILD, **released.KILLED)
    with start("run", "-j1", "long-test", "--out", "killed") as run:
        try:
            wait_until(lambda: "Long.Hangs" in binary.ran)
            time.sleep(1)
        finally:
            run.kill()
    call(3, "report", "killed")


def copy_without_own_paths(target: Path) -> None:
    for path in [BUILD / "suite.toml", *(path for name in KEPT_FILES for path in BUILD.glob(f"*/{name}"))]:
        text = path.read_text(encoding="utf-8")
        for own, neutral in NEUTRAL_PATHS.items():
            text = text.replace(own, neutral)
        copy = target / path.relative_to(BUILD)
        copy.parent.mkdir(exist_ok=True)
        copy.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    target = parser.parse_args().folder
    target.mkdir()
    BUILD.mkdir(parents=True)
    try:
        run_all()
        copy_without_own_paths(target)
    finally:
        shutil.rmtree(BUILD)


if __name__ == "__main__":
    main()
