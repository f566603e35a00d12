"""Builds Debian's source packages with ASan, runs their tests under ctest and sanrun, and prints a Markdown table."""

import argparse
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from builds import Failure, built  # noqa: E402
from projects import PROJECTS  # noqa: E402
from report import Comparison, report  # noqa: E402
from rocblas import NAME as ROCBLAS, compare_rocblas  # noqa: E402
from runs import run_both  # noqa: E402
from support.builder import ROOT  # noqa: E402
from support.runner import SANRUN  # noqa: E402

NAMES = [*PROJECTS, ROCBLAS]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev compare",
        description=__doc__,
        epilog="SANRUN names the executable (default: build/bin/sanrun). Each run's output is in DIR/PROJECT/runs. "
        "The exit code is 1 if a project could not be compared; a difference may be a real fault, and does not count.",
    )
    parser.add_argument("projects", nargs="*", metavar="PROJECT", help=f"default: all of {', '.join(NAMES)}")
    parser.add_argument(
        "--folder", type=Path, default=ROOT / "build/compare", metavar="DIR", help="default: build/compare"
    )
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="under each runner (default: 3)")
    parser.add_argument(
        "-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N", help="default: one for each CPU"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.projects if name not in NAMES]:
        parser.error(f"there is no project '{unknown[0]}'. Choose from: {', '.join(NAMES)}")
    if options.runs < 1 or options.jobs < 1:
        parser.error("--runs and --jobs must be at least 1")
    if not (SANRUN.is_file() and os.access(SANRUN, os.X_OK)):
        parser.error(f"{SANRUN} is not an executable. Run ./dev build, or set SANRUN")
    return options


def main() -> int:
    options = parse_options()
    names = options.projects or NAMES
    comparisons = []
    tables = []
    for name in names:
        try:
            if name == ROCBLAS:
                tables.append(compare_rocblas(options.folder.resolve(), options.jobs))
                continue
            build = built(PROJECTS[name], options.folder.resolve(), options.jobs)
            print(f"{name}: running", file=sys.stderr)
            comparisons.append(Comparison(build, run_both(build, options.runs, options.jobs)))
        except (Failure, OSError) as error:
            print(f"{name} was not compared: {error}", file=sys.stderr)
    if comparisons:
        print(report(comparisons, options.runs, options.jobs))
    for table in tables:
        print(f"\n{table}")
    return 0 if len(comparisons) + len(tables) == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
