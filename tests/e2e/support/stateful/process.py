"""What one process of the fixture did, by its log, and what it would have done with other tests."""

from dataclasses import dataclass, field

from .script import EXIT_HANDLER, FATAL, Script, Step, is_test, places_of, suite_of


@dataclass(frozen=True)
class Trouble:
    step: Step
    place: str  # the step's, but an exit handler counts for the place that called exit
    filler: str = ""  # the test that allocated what a step dropped

    def __str__(self) -> str:
        return f"{self.step} in {self.step.place}" + (f", filled by {self.filler}" if self.filler else "")


@dataclass
class Process:
    batch: list[str]
    places: list[str] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    spent: set[Step] = field(default_factory=set)  # the once-only steps that it took
    has_left_exit_handler: bool = False

    @property
    def death(self) -> Trouble | None:
        return next((trouble for trouble in self.troubles if trouble.step.action in FATAL), None)

    @property
    def was_stopped(self) -> bool:
        """From outside."""
        return not self.death and not self.has_left_exit_handler

    def enter(self, place: str) -> None:
        if not self.death:
            self.places.append(place)

    def take(self, step: Step, filler: str = "") -> None:
        if step.is_once:
            self.spent.add(step)
        if step.action != "skip":
            self.troubles.append(Trouble(step, self.places[-1], filler))

    def __str__(self) -> str:
        def with_troubles(place: str) -> str:
            actions = [trouble.step.action for trouble in self.troubles if trouble.place == place]
            return f"{place}({', '.join(actions)})" if actions else place if is_test(place) else ""

        end = f"stopped with the batch {' '.join(self.batch)}" if self.was_stopped else "died" if self.death else "ended"
        return " ".join([*filter(None, map(with_troubles, self.places)), "|", end])


def read_log(script: Script, text: str) -> list[Process]:
    """Listings log nothing."""
    processes, by_id = [], {}
    for line in text.split("\n")[:-1]:
        pid, event, *words = line.split()
        if event == "batch":
            by_id[pid] = Process(words)
            processes.append(by_id[pid])
        elif event == "enter":
            by_id[pid].enter(words[0])
        elif event == "end":
            by_id[pid].has_left_exit_handler = True
        else:
            by_id[pid].take(script.steps[int(words[0])], *words[1:])
    return processes


class Imagination:
    """Does as the fixture does. Of the once-only steps it takes those in `unspent`."""

    def __init__(self, script: Script, unspent: set[Step]) -> None:
        self.script, self.unspent = script, unspent

    def run_tests(self, tests: list[str]) -> Process:
        return self.run_places(tests, places_of(tests))

    def run_places(self, batch: list[str], places: list[str]) -> Process:
        process, flags, fillers, skipped_suites = Process(batch), set(), {}, set()
        for place in places:
            if is_test(place) and suite_of(place) in skipped_suites:
                continue
            process.enter(place)
            actions = self.perform(place, process, flags, fillers)
            if place.endswith(":set-up") and {"fail", "skip"} & set(actions):
                skipped_suites.add(suite_of(place))
            if "exit" in actions:
                self.perform(EXIT_HANDLER, process, flags, fillers)
            if process.death:
                return process
        process.has_left_exit_handler = True
        return process

    def perform(self, place: str, process: Process, flags: set[int], fillers: dict[int, str]) -> list[str]:
        actions = []
        for step in self.script.steps_at(place):
            is_set = step.flag in flags
            if not {"always": True, "once": step in self.unspent, "if": is_set, "unless": not is_set}[step.guard]:
                continue
            actions.append(step.action)
            if step.action == "set":
                flags.add(step.number)
            elif step.action == "clear":
                flags.discard(step.number)
            elif step.action == "fill":
                fillers.setdefault(step.number, place)
            elif step.action != "drop":
                process.take(step)
            elif step.number in fillers:
                process.take(step, fillers.pop(step.number))
            if step.action in (*FATAL, "skip"):
                break
        return actions
