"""What the stateful fixture (tests/fixtures/stateful.cpp) is told to do."""

from dataclasses import dataclass
from itertools import groupby

GLOBAL_TEAR_DOWN = "global-tear-down"
EXIT_HANDLER = "exit-handler"

CRASHES = ("abort", "kill", "exit", "_exit")  # these leave no report
FATAL = (*CRASHES, "use_after_free")
LEAKS = ("leak", "drop")
STATE_CHANGES = ("set", "clear", "fill", "drop")


def is_test(place: str) -> bool:
    return "." in place


def suite_of(place: str) -> str:
    return place.replace(":", ".").split(".")[0]


def set_up(suite: str) -> str:
    return f"{suite}:set-up"


def tear_down(suite: str) -> str:
    return f"{suite}:tear-down"


def places_of(tests: list[str]) -> list[str]:
    """All that a process enters if it runs these tests to its end."""
    places = [place for suite, group in groupby(tests, suite_of) for place in (set_up(suite), *group, tear_down(suite))]
    return [*places, GLOBAL_TEAR_DOWN, EXIT_HANDLER] if tests else []


@dataclass(frozen=True)
class Step:
    place: str
    action: str
    number: int = 0  # the flag, cache, site or exit code that the action takes
    guard: str = "always"  # or "once" in all processes, "if" or "unless"
    flag: int = 0  # of "if" and "unless"

    @property
    def is_once(self) -> bool:
        return self.guard == "once"

    def __str__(self) -> str:
        guard = {"always": "", "once": "once "}.get(self.guard, f"{self.guard} flag {self.flag}: ")
        unit = {"set": "flag ", "clear": "flag ", "fill": "cache ", "drop": "cache ", "exit": "", "_exit": ""}
        return guard + self.action + (f" {unit[self.action]}{self.number}" if self.action in unit else "")


@dataclass(frozen=True)
class Script:
    tests: list[str]
    steps: list[Step]

    def steps_at(self, place: str) -> list[Step]:
        return [step for step in self.steps if step.place == place]

    def text(self, hold_at: int = -1) -> str:
        """The process that enters the run's place number `hold_at` waits there. 0 is the listing."""
        lines = [f"hold {hold_at}", *(f"test {test}" for test in self.tests)]
        lines += [f"step {step.place} {step.guard} {step.flag} {step.action} {step.number}" for step in self.steps]
        return "\n".join(lines) + "\n"

    def __str__(self) -> str:
        shown = [place for place in places_of(self.tests) if is_test(place) or self.steps_at(place)]
        return "\n".join(f"  {place:17}{'; '.join(map(str, self.steps_at(place)))}".rstrip() for place in shown)
