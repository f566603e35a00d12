"""Runs clang-tidy on all of the project's C++.

Most of clang-tidy's time goes to library headers, so each module is checked as one unity file. Those
lie in the build folder, where clang-tidy would not find the module's own .clang-tidy: it is named here.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OUTSIDE_THE_BUILD = ("tests/bench", "tests/fixtures", "examples")


@dataclass(frozen=True)
class Unit:
    name: str
    arguments: list[str]


def config_for(source: Path) -> Path:
    return next(folder / ".clang-tidy" for folder in source.parents if (folder / ".clang-tidy").exists())


def built_unit(path: Path, build: Path) -> Unit:
    is_unity = path.parent.name == "Unity"
    source = Path(re.findall(r'#include "(.*)"', path.read_text())[0]) if is_unity else path
    name = (source.parent if is_unity else source).resolve().relative_to(ROOT)
    return Unit(str(name), ["-p", str(build), f"--config-file={config_for(source)}", str(path)])


def all_units(build: Path) -> list[Unit]:
    commands = json.loads((build / "compile_commands.json").read_text())
    units = [built_unit(Path(command["file"]), build) for command in commands]
    for folder in OUTSIDE_THE_BUILD:
        for source in sorted((ROOT / folder).rglob("*.cpp")):
            units.append(Unit(str(source.relative_to(ROOT)), [str(source), "--", "-std=c++17"]))
    return units


def is_clean(clang_tidy: str, unit: Unit) -> bool:
    started = time.monotonic()
    done = subprocess.run([clang_tidy, "--quiet", *unit.arguments], capture_output=True, text=True)
    complaints = "" if done.returncode == 0 else done.stdout + done.stderr
    print(f"{time.monotonic() - started:5.0f} s  {unit.name}\n{complaints}", end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", default="clang-tidy")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path, help="a configured unity build folder")
    parser.add_argument("folders", nargs="*", help="check only these, such as runner/text")
    options = parser.parse_args()

    prefixes = tuple(folder.rstrip("/") for folder in options.folders) or ("",)
    units = [unit for unit in all_units(options.build) if unit.name.startswith(prefixes)]
    if not units:
        parser.error(f"no C++ in {' '.join(options.folders)}")
    with ThreadPoolExecutor(options.jobs) as pool:
        clean = list(pool.map(lambda unit: is_clean(options.clang_tidy, unit), units))
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
