"""Writes the comparison as a Markdown table, followed by the differences and the notes."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from builds import FLAGS, Build
from runs import CTestRun, Difference, SanrunRun, differences

ALLOWED_FACTOR = 1.1
ALLOWED_EXTRA_SECONDS = 0.3


@dataclass(frozen=True)
class Comparison:
    build: Build
    pairs: list[tuple[CTestRun, SanrunRun]]

    @property
    def runs_with(self) -> Counter[Difference]:
        return Counter(difference for pair in self.pairs for difference in differences(*pair))


def code(name: str) -> str:
    """A code span that is safe in a table's cell."""
    text = " ".join(name.split()).replace("|", "\\|")
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"


def spread(counts: Iterable[int]) -> str:
    ordered = sorted(counts)
    return str(ordered[0]) if ordered[0] == ordered[-1] else f"{ordered[0]} to {ordered[-1]}"


def table(rows: list[dict[str, str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [rows[0].keys(), *(row.values() for row in rows)]]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def project_row(comparison: Comparison) -> dict[str, str]:
    project = comparison.build.project
    ctest = [run for run, _ in comparison.pairs]
    sanrun = [run for _, run in comparison.pairs]
    ctest_seconds = statistics.median(run.seconds for run in ctest)
    sanrun_seconds = statistics.median(run.seconds for run in sanrun)
    is_in_time = sanrun_seconds <= ALLOWED_FACTOR * ctest_seconds + ALLOWED_EXTRA_SECONDS
    return {
        "Project": f"{project.name} {comparison.build.version}",
        "Framework": project.framework,
        "CTest's entries": spread(len(run.statuses) for run in ctest),
        "sanrun's tests": spread(len(run.tests) for run in sanrun),
        "Red under ctest": spread(run.red for run in ctest),
        "Red under sanrun": spread(run.red for run in sanrun),
        "Differences": str(len(comparison.runs_with)),
        "ctest": f"{ctest_seconds:.2f} s",
        "sanrun": f"{sanrun_seconds:.2f} s",
        f"Within {ALLOWED_FACTOR} × ctest + {ALLOWED_EXTRA_SECONDS} s": "Yes" if is_in_time else "**No**",
    }


def difference_rows(comparison: Comparison) -> list[dict[str, str]]:
    return [
        {
            "Project": comparison.build.project.name,
            "Difference": code(difference.name),
            "Under ctest": difference.under_ctest,
            "Under sanrun": difference.under_sanrun,
            "Runs": f"{runs} of {len(comparison.pairs)}",
        }
        for difference, runs in sorted(comparison.runs_with.items())
    ]


def report(comparisons: list[Comparison], runs: int, jobs: int) -> str:
    parts = [
        f"Built with GCC and `{FLAGS}`, and run at `-j{jobs}`. Times are whole wall times, the median of {runs}.",
        table([project_row(comparison) for comparison in comparisons]),
    ]
    if rows := [row for comparison in comparisons for row in difference_rows(comparison)]:
        parts.append(table(rows))
    projects = [comparison.build.project for comparison in comparisons]
    if notes := [f"- {project.name}: {note}." for project in projects for note in project.notes]:
        parts.append("\n".join(notes))
    return "\n\n".join(parts)
