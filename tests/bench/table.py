"""Measures sides in turn, so that the machine's other load falls on all alike, and prints the figures."""

import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass

from runners import Outcome

Figure = Callable[[Outcome], float]


@dataclass(frozen=True)
class Side:
    run: Callable[[], Outcome]
    most_rounds: int = sys.maxsize


@dataclass(frozen=True)
class Measured:
    outcomes: dict[str, list[Outcome]]

    def each(self, side: str, figure: Figure) -> list[float]:
        return [figure(outcome) for outcome in self.outcomes[side]]

    def ratio(self, side: str, other: str, figure: Figure) -> list[float]:
        return [first / second for first, second in zip(self.each(side, figure), self.each(other, figure))]

    def time_ratio(self, side: str, other: str) -> list[float]:
        return self.ratio(side, other, lambda outcome: outcome.cost.seconds)

    def own_megabytes(self, side: str) -> list[float]:
        return self.each(side, lambda outcome: outcome.cost.own_megabytes)


def describe(name: str, measured: Measured) -> str:
    def median(figure: Figure) -> float:
        return statistics.median(measured.each(name, figure))

    words = [f"  {name:<16}{median(lambda outcome: outcome.cost.seconds):8.2f} s"]
    if "floor" in measured.outcomes:
        words.append(f"{statistics.median(measured.time_ratio(name, 'floor')):6.2f} x floor")
    if launches := median(lambda outcome: outcome.launches):
        words.append(f"{launches:5.0f} launches")
    if measured.outcomes[name][0].results is not None:
        words.append(f"{median(lambda outcome: outcome.results or 0):9,.0f} results")
    if culprits := measured.outcomes[name][0].culprits:
        named = measured.each(name, lambda outcome: len(outcome.red & outcome.culprits))
        words.append(f"{statistics.median(named):.0f} ({min(named)} to {max(named)}) of {len(culprits)} culprits named")
        words.append(f"{median(lambda outcome: len(outcome.red - outcome.culprits)):.0f} others blamed")
    return "  ".join(words)


@dataclass(frozen=True)
class Table:
    rounds: int

    def measure(self, sides: dict[str, Side]) -> Measured:
        measured = Measured({name: [] for name in sides})
        for done in range(self.rounds):
            for name, side in sides.items():
                if done < side.most_rounds:
                    measured.outcomes[name].append(side.run())
        for name in sides:
            print(describe(name, measured))
        return measured

    def at_most(self, what: str, values: list[float], limit: float) -> None:
        self.target(what, values, f"at most {limit:g}", statistics.median(values) <= limit)

    def at_least(self, what: str, values: list[float], limit: float) -> None:
        self.target(what, values, f"at least {limit:g}", statistics.median(values) >= limit)

    def target(self, what: str, values: list[float], target: str, is_met: bool) -> None:
        spread = f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"
        print(f"  {'met' if is_met else 'MISSED'}: {what} is {spread}; the target is {target}", flush=True)
