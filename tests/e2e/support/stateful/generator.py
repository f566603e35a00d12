"""Draws a script, its excuses and sanrun's flags from a seed."""

import random
import signal
from dataclasses import dataclass, replace

from .script import EXIT_HANDLER, GLOBAL_TEAR_DOWN, STATE_CHANGES, Script, Step, is_test, places_of, set_up, suite_of, tear_down

# Crashes are frequent, because most ways to lose a bug begin with a process that is cut off.
TEST_BUGS = {"fail": 7, "leak": 2, "abort": 4, "use_after_free": 1.5, "exit": 1.5, "kill": 1.5, "skip": 1.5}
TEAR_DOWN_BUGS = {"fail": 3, "leak": 3, "abort": 1, "use_after_free": 2, "exit": 1, "kill": 0.5}
SET_UP_BUGS = TEAR_DOWN_BUGS | {"skip": 1}
EXIT_HANDLER_BUGS = {"_exit": 4, "leak": 2, "abort": 1, "use_after_free": 1.5, "kill": 0.5}

TEST_GUARDS = {"always": 10, "if": 7, "unless": 0.5, "once": 2.5}
FIXTURE_GUARDS = {"always": 1.5, "if": 8, "unless": 0.3, "once": 0.7}

SITES_OF_TESTS = 2  # so some tests share a finding; each bug outside tests has a site of its own


@dataclass(frozen=True)
class Kill:
    signal: signal.Signals
    at_place: int  # counted over all processes; 0 is the listing


@dataclass(frozen=True)
class Case:
    seed: int
    script: Script
    known: list[str]
    baseline: Script | None
    jobs: int
    confirm: str | None
    retries: int
    has_probe: bool
    kill: Kill | None

    @property
    def flags(self) -> list[str]:
        flags = [f"-j{self.jobs}"]
        flags += ["--confirm", self.confirm] if self.confirm else []
        flags += ["--retries", str(self.retries)] if self.retries else []
        return flags if self.has_probe else [*flags, "--no-probe"]

    def __str__(self) -> str:
        lines = [f"seed {self.seed}: {' '.join(self.flags)}", str(self.script), f"known: {' '.join(self.known) or 'none'}"]
        if self.baseline:
            new = [f"{step.place} ({step})" for step in self.script.steps if step not in self.baseline.steps]
            lines.append(f"baseline: the same without {', '.join(new) or 'anything'}")
        if self.kill:
            lines.append(f"{self.kill.signal.name} for sanrun at place {self.kill.at_place}")
        return "\n".join(lines)


def weighted(draw: random.Random, weights: dict):
    return draw.choices(list(weights), list(weights.values()))[0]


def draw_tests(draw: random.Random) -> list[str]:
    suites = "ABC"[: draw.randint(1, 3)]
    return [f"{suite}.T{index}" for index, suite in enumerate(sorted(draw.choices(suites, k=draw.randint(2, 10))))]


def draw_state_changes(draw: random.Random, tests: list[str], busy: list[str]) -> list[Step]:
    steps = []
    for flag in range(draw.randint(1, 3)):
        steps += [Step(draw.choice(busy), "set", flag) for _ in range(draw.choice([1, 1, 2]))]
        if draw.random() < 0.35:
            steps.append(Step(draw.choice([*busy, tear_down(suite_of(draw.choice(tests)))]), "clear", flag))
    for cache in range(weighted(draw, {0: 7, 1: 2.5, 2: 0.5})):
        fillers = draw.sample(busy[:-1], min(len(busy) - 1, draw.choice([1, 1, 2])))
        steps += [Step(filler, "fill", cache) for filler in fillers]
        droppers = busy[busy.index(fillers[0]) + 1 :]
        if draw.random() < 0.3:
            droppers = [GLOBAL_TEAR_DOWN, *(tear_down(suite_of(test)) for test in tests[tests.index(fillers[0]) :])]
        steps.append(Step(draw.choice(droppers), "drop", cache))
    return steps


def draw_bug(draw: random.Random, place: str, flags: list[int], site: int) -> Step:
    if is_test(place):
        actions = TEST_BUGS
    else:
        actions = {EXIT_HANDLER: EXIT_HANDLER_BUGS, set_up(suite_of(place)): SET_UP_BUGS}.get(place, TEAR_DOWN_BUGS)
    action = weighted(draw, actions)
    number = {"leak": site, "use_after_free": site, "exit": draw.choice([0, 1, 3]), "_exit": 1}.get(action, 0)
    return Step(place, action, number, weighted(draw, TEST_GUARDS if is_test(place) else FIXTURE_GUARDS), draw.choice(flags))


def draw_bugs(draw: random.Random, tests: list[str], busy: list[str], setters: list[Step]) -> list[Step]:
    def flags_for(place: str) -> list[int]:
        """Those that an earlier test sets, if there are any."""
        places = places_of(tests)
        earlier = [step for step in setters if places.index(step.place) < places.index(place)]
        return [step.number for step in earlier or setters]

    in_tests = draw.sample(busy, min(len(busy), draw.randint(1, 4)))
    in_tests += in_tests[: draw.random() < 0.15]
    bugs = [draw_bug(draw, test, flags_for(test), draw.randrange(SITES_OF_TESTS)) for test in in_tests]
    suites = sorted({suite_of(test) for test in tests})
    for index in range(weighted(draw, {0: 4, 1: 5, 2: 1})):
        suite = draw.choice(suites)
        place = weighted(draw, {set_up(suite): 2, tear_down(suite): 4, GLOBAL_TEAR_DOWN: 2, EXIT_HANDLER: 3})
        bugs.append(draw_bug(draw, place, flags_for(place), SITES_OF_TESTS + index))
    return bugs


def draw_excuses(draw: random.Random, bugs: list[Step], has_baseline: bool) -> tuple[list[Step], set[str], list[Step]]:
    """Returns the bugs, the known tests and the bugs of the baseline. Only a run that could end green proves much."""
    excuses_all_plain_bugs = draw.random() < 0.6
    kept, known, old = [], set(), []
    for bug in bugs:
        is_plain = bug.guard == "always"
        chance_of_excuse = (1 if excuses_all_plain_bugs else 0.5) if is_plain else 0.2
        if draw.random() < chance_of_excuse:
            if has_baseline and (draw.random() < 0.8 if is_test(bug.place) else bug.action in ("leak", "use_after_free")):
                old.append(bug)
            elif is_test(bug.place):
                known.add(bug.place)
            elif is_plain:
                bug = replace(bug, guard="if")  # nothing could excuse it
        kept.append(bug)
    return kept, known, old


def draw_kill(draw: random.Random, tests: list[str]) -> Kill:
    # Some moments lie past the first round, among the rechecks.
    at_place = 0 if draw.random() < 0.04 else draw.randint(2, len(places_of(tests)) + 3)
    return Kill(draw.choice([signal.SIGKILL, signal.SIGTERM]), at_place)


def generate(seed: int) -> Case:
    draw = random.Random(seed)
    tests = draw_tests(draw)
    busy = sorted(draw.sample(tests, max(2, round(len(tests) * draw.uniform(0.5, 0.9)))), key=tests.index)
    changes = draw_state_changes(draw, tests, busy)
    setters = [step for step in changes if step.action == "set"]
    bugs = draw_bugs(draw, tests, busy, setters) if draw.random() < 0.95 else []
    has_baseline = draw.random() < 0.25
    bugs, known, old_bugs = draw_excuses(draw, bugs, has_baseline)
    if draw.random() < 0.15:
        known.add(draw.choice(busy))  # one that may pass, or only fill or drop
    steps = list(dict.fromkeys(changes + bugs))
    draw.shuffle(steps)
    has_old_drops = draw.random() < 0.5
    old_changes = STATE_CHANGES if has_old_drops else ("set", "clear", "fill")
    old_steps = [step for step in steps if step in old_bugs or step.action in old_changes]
    return Case(
        seed=seed,
        script=Script(tests, steps),
        known=sorted(known),
        baseline=Script(tests, old_steps) if has_baseline else None,
        jobs=weighted(draw, {1: 5, 2: 3, 3: 2}),
        confirm=weighted(draw, {"0": 2, "1": 1.5, "3": 1, None: 4, "all": 1.5}),
        retries=weighted(draw, {0: 7.5, 1: 1.5, 2: 1}),
        has_probe=draw.random() < 0.85,
        kill=draw_kill(draw, tests) if draw.random() < 0.2 else None,
    )
