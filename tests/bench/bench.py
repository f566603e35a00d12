"""Runs sanrun beside bare processes, CTest and LLVM's lit, and prints times, launches and culprits named."""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from support.builder import Toolchain  # noqa: E402
from table import Table  # noqa: E402
from workloads import WORKLOADS, Bench  # noqa: E402

PEERS = ["lit", "ctest"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", action="append", choices=WORKLOADS, help="default: all")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="default: all; ctest takes minutes")
    parser.add_argument("--lit", type=Path, required=True, help="lit's script; ./dev bench gives the distribution's")
    parser.add_argument("--toolchain", choices=["gcc-shared", "clang-static"], default="gcc-shared")
    parser.add_argument("--rounds", type=int, default=5, help="the medians of this many are printed")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for name in options.workload or WORKLOADS:
        print(f"{name}: {WORKLOADS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            toolchain, table = Toolchain(options.toolchain), Table(options.rounds)
            WORKLOADS[name](Bench(toolchain, Path(folder), table, options.lit, options.peers))


if __name__ == "__main__":
    main()
