#!/usr/bin/env python3
"""Runs $SANRUN on seeded suites whose tests share state, and judges each verdict by what really happened."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from support.builder import TOOLCHAINS, Toolchain  # noqa: E402
from support.stateful.generator import generate  # noqa: E402
from support.stateful.oracle import FALSE_GREEN, WRONGS, Oracle  # noqa: E402
from support.stateful.trial import Trial, build  # noqa: E402

BROKEN = "the trial broke off"


@dataclass(frozen=True)
class Result:
    seed: int
    labels: list[str]
    is_wrong: bool
    facts: list[str]  # for the tally


def try_seed(seed: int, fixture: Path, scratch: Path, keeps_all: bool) -> Result:
    case, folder = generate(seed), scratch / str(seed)
    try:
        history = Trial(case, fixture, folder).run()
        judgement = Oracle(case, history).judge()
    except Exception as error:  # one seed must not cost a long run its tally
        (folder / "description.txt").write_text(f"{case}\n{error!r}\n")
        return Result(seed, [BROKEN], True, [])
    if judgement.labels or keeps_all:
        (folder / "description.txt").write_text(f"{case}\n{history}\n{judgement}\n")
    else:
        shutil.rmtree(folder)
    # The plainest ground has the shortest name.
    ground = min((charge.ground for charge in judgement.unexcused), key=len, default="")
    labels = [f"{label}: {ground}" if label == FALSE_GREEN else label for label in judgement.labels]
    facts = [f"exit {history.commands[-1].code}"]
    facts += ["killed"] * history.commands[0].was_killed + ["with a baseline"] * bool(case.baseline)
    return Result(seed, labels, bool(judgement.wrongs), facts)


def print_tally(results: list[Result]) -> None:
    facts = Counter(fact for result in results for fact in result.facts)
    print(f"{len(results)} suites: " + ", ".join(f"{count} {fact}" for fact, count in sorted(facts.items())))
    seeds_by_label: defaultdict[str, list[int]] = defaultdict(list)
    for result in results:
        for label in result.labels:
            seeds_by_label[label].append(result.seed)
    for label, seeds in sorted(seeds_by_label.items()):
        weight = "WRONG" if label.startswith((*WRONGS, BROKEN)) else "note "
        print(f"{weight} {len(seeds):4} {label}; seeds {' '.join(map(str, seeds[:30]))}{' ...' * (len(seeds) > 30)}")


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=seed_range, nargs="*", default=[range(2000)], help="N or FIRST-LAST (default: 0-1999)")
    parser.add_argument("--jobs", type=int, default=2, help="suites at once")
    parser.add_argument("--toolchain", choices=TOOLCHAINS, default=TOOLCHAINS[0])
    parser.add_argument("--keep-all", action="store_true", help="also keep the folders of seeds that were right")
    options = parser.parse_args()
    seeds = sorted({seed for some in options.seeds for seed in some})
    if not seeds:
        parser.error("the range is empty")
    fixture = build(Toolchain(options.toolchain))
    scratch = Path(tempfile.mkdtemp(prefix="false-greens-")).resolve()

    began, cpu_before = time.monotonic(), cpu_seconds()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda seed: try_seed(seed, fixture, scratch, options.keep_all), seeds))
    print_tally(results)
    print(f"{time.monotonic() - began:.0f} s; {(cpu_seconds() - cpu_before) / len(seeds):.2f} CPU seconds a suite")
    if any(scratch.iterdir()):
        print(f"See {scratch}/SEED/description.txt")
    else:
        scratch.rmdir()
    return int(any(result.is_wrong for result in results))


if __name__ == "__main__":
    sys.exit(main())
