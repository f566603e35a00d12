"""Judges a trial by the fixture's log. Of sanrun's results it reads only exit codes and which tests are red."""

from collections.abc import Iterator
from dataclasses import dataclass

from .generator import Case
from .process import Imagination, Process, Trouble
from .script import CRASHES, LEAKS, is_test, suite_of
from .trial import Command, History

FALSE_GREEN = "false green"
IDLE_TEST_BLAMED = "idle test blamed"
RED_WITHOUT_TROUBLE = "not green, with no trouble"
BAD_EXIT_CODE = "an exit code that is no verdict"
WRONGS = (FALSE_GREEN, IDLE_TEST_BLAMED, RED_WITHOUT_TROUBLE, BAD_EXIT_CODE)

HAPPENED = "it happened"
CUT_OFF = "a cut-off process would have shown it"
CUT_OFF_AFTER_RED = "a cut-off process would have shown it, through what a finished red test left"
KILLED = "a killed process would have shown it"
KILLED_LATER = "a killed process would have shown it, through tests that had not finished"


@dataclass(frozen=True)
class Charge:
    """Trouble, and the real or imagined process that has it."""

    trouble: Trouble
    process: Process
    ground: str


@dataclass(frozen=True)
class Judgement:
    labels: list[str]  # WRONGS, or a note on a needless red
    unexcused: list[Charge]

    @property
    def wrongs(self) -> list[str]:
        return [label for label in self.labels if label in WRONGS]

    def __str__(self) -> str:
        charges = dict.fromkeys(f"  unexcused: {charge.trouble}; {charge.ground}" for charge in self.unexcused)
        return "\n".join([", ".join(self.labels).upper() or "RIGHT", *charges])


def has_report(trouble: Trouble) -> bool:
    return trouble.step.action not in ("fail", *CRASHES)


def tests_before(place: str, process: Process) -> list[str]:
    """With those that their set-up skipped, since that suite's fixtures have run."""
    earlier = process.places[: process.places.index(place)]
    suites = {suite_of(one) for one in earlier if not is_test(one)}
    skipped_suites = suites - {suite_of(one) for one in process.places if is_test(one)}
    return [test for test in process.batch if test in earlier or suite_of(test) in skipped_suites]


def finished_tests(process: Process) -> list[str]:
    """Of a process that did not reach its end."""
    return tests_before(process.places[-1], process) if process.places else []


class Oracle:
    def __init__(self, case: Case, history: History) -> None:
        self.case, self.history = case, history
        processes = [process for command in history.commands for process in command.processes]
        self.troubles = [trouble for process in processes for trouble in process.troubles]
        spent = {step for process in processes for step in process.spent}
        self.unspent = {step for step in case.script.steps if step.is_once} - spent
        for process in processes:
            self.check_imagination(process)

    def check_imagination(self, process: Process) -> None:
        """It is trusted with what would have happened, so it must get right what did."""
        imagined = self.imagine(process).run_places(process.batch, process.places).troubles
        if not process.has_left_exit_handler:
            imagined = imagined[: len(process.troubles)]
        assert imagined == process.troubles, f"the oracle's model differs from the fixture in {process}"

    def imagine(self, process: Process) -> Imagination:
        return Imagination(self.case.script, self.unspent | process.spent)

    def judge(self) -> Judgement:
        commands, labels = self.history.commands, []
        code = commands[-1].code
        unexcused = [charge for command in commands for charge in self.charges(command) if not self.is_excused(charge, command)]
        if code == 0 and unexcused:
            labels.append(FALSE_GREEN)
        if any(not self.case.script.steps_at(test) for command in commands for test in command.red):
            labels.append(IDLE_TEST_BLAMED)
        if code not in (0, 1, 3):
            labels.append(BAD_EXIT_CODE)
        elif code != 0 and not unexcused:
            if not self.troubles:
                labels.append(RED_WITHOUT_TROUBLE)
            elif self.is_all_logged_trouble_excused():
                has_failed_fixture = any(not is_test(one.place) and not has_report(one) for one in self.troubles)
                labels.append(f"exit {code}, with all trouble excused" + ", though a fixture failed" * has_failed_fixture)
        return Judgement(labels, unexcused)

    def is_all_logged_trouble_excused(self) -> bool:
        """A red is not needless if sanrun saw more than it had to."""
        return all(
            self.is_excused(Charge(trouble, process, HAPPENED), command)
            for command in self.history.commands
            for process in command.processes
            for trouble in process.troubles
        )

    def charges(self, command: Command) -> Iterator[Charge]:
        for process in command.processes:
            if not (process.was_stopped and command.was_killed):
                yield from self.charges_of(process, HAPPENED)
                continue
            imagination = self.imagine(process)
            so_far = process.troubles + imagination.run_tests(finished_tests(process)).troubles
            for charge in self.charges_of(imagination.run_tests(process.batch), KILLED):
                is_later = charge.ground == KILLED and charge.trouble not in so_far
                yield Charge(charge.trouble, charge.process, KILLED_LATER if is_later else charge.ground)

    def charges_of(self, process: Process, ground: str) -> Iterator[Charge]:
        yield from (Charge(trouble, process, ground) for trouble in self.visible_troubles(process))
        if not process.was_stopped and not (process.death and is_test(process.death.place)):
            return
        # Only a process with the finished tests alone could show what they left.
        imagination, finished = self.imagine(process), finished_tests(process)
        ending = imagination.run_tests(finished)
        red = {trouble.place for trouble in ending.troubles if trouble.step.action == "fail"} | self.known_red(ending.troubles)
        among_green = imagination.run_tests([test for test in finished if test not in red]).troubles
        for trouble in self.visible_troubles(ending):
            is_lost_for_good = trouble.step in process.spent
            is_charged_above = trouble in process.troubles and trouble.step.action not in LEAKS
            if not is_lost_for_good and not is_charged_above:
                yield Charge(trouble, ending, CUT_OFF if trouble in among_green else CUT_OFF_AFTER_RED)

    @staticmethod
    def visible_troubles(process: Process) -> list[Trouble]:
        """A leak needs a leak check. Where a fixture ends the process, tests still need one in order to pass."""

        def is_checked(leak: Trouble) -> bool:
            if process.death:
                return not is_test(process.death.place) and is_test(leak.place) and not leak.step.is_once
            return not process.was_stopped

        return [trouble for trouble in process.troubles if trouble.step.action not in LEAKS or is_checked(trouble)]

    def is_excused(self, charge: Charge, command: Command) -> bool:
        trouble = charge.trouble
        if self.is_known(trouble):
            return True
        if not self.case.has_probe and trouble.step.action in LEAKS and self.is_of_one_known_test(charge.process):
            return True  # a documented limit: only a stack could tell a fixture's leak from that test's own
        if trouble.step.is_once:
            if self.case.retries > 0 and is_test(trouble.place) and not has_report(trouble):
                return True
            # A rerun supersedes a failure. It cannot clear a finding, but the kill can lose one.
            if command.was_killed and not (has_report(trouble) and self.was_surely_read(trouble, command)):
                return True
        return not has_report(trouble) and self.is_victim(trouble, charge.process)

    def is_of_one_known_test(self, process: Process) -> bool:
        return len(process.batch) == 1 and process.batch[0] in self.case.known

    def was_surely_read(self, trouble: Trouble, killed: Command) -> bool:
        """With one job, a process has been journalled before the next but one starts."""
        return self.case.jobs == 1 and any(trouble in process.troubles for process in killed.processes[:-2])

    def is_known(self, trouble: Trouble) -> bool:
        return trouble.place in self.case.known or trouble.filler in self.case.known or self.is_in_baseline(trouble)

    def is_in_baseline(self, trouble: Trouble) -> bool:
        baseline, step = self.history.baseline, trouble.step
        if not baseline:
            return False
        old = [one for process in baseline.processes for one in process.troubles]
        if step.action == "drop":
            return any(one.step == step or (one.step.action, one.filler) == ("drop", trouble.filler) for one in old)
        if has_report(trouble):
            return trouble in old
        # A baseline knows only a test's status, and never excuses a failure outside tests.
        old_actions = {one.step.action for one in old if one.place == trouble.place}
        has_crashed = bool(old_actions & set(CRASHES))
        if trouble.place not in baseline.red:
            return False
        if step.action != "fail":
            return has_crashed
        crashes_now = any(one.place == trouble.place and one.step.action in CRASHES for one in self.troubles)
        return "fail" in old_actions or (has_crashed and crashes_now)

    def known_red(self, troubles: list[Trouble]) -> set[str]:
        listed = set(self.case.known) | (self.history.baseline.red if self.history.baseline else set())
        return listed & {place for trouble in troubles for place in (trouble.place, trouble.filler)}

    def is_victim(self, trouble: Trouble, process: Process) -> bool:
        earlier = set(tests_before(trouble.place, process))
        red_here = self.known_red(process.troubles) & earlier
        if not red_here:
            return False
        if trouble.step.is_once:
            return True  # no experiment could tell it from a victim
        red_anywhere = red_here | self.known_red(self.troubles) & earlier
        return any(self.is_gone_without(culprits, trouble, process) for culprits in (red_here, red_anywhere))

    def is_gone_without(self, culprits: set[str], trouble: Trouble, process: Process) -> bool:
        rest = [test for test in process.batch if test not in culprits]
        if trouble.step.guard == "always" and trouble.place == trouble.step.place and not is_test(trouble.place):
            return False  # a fixture's plain bug needs no culprit, though it needs some test in order to run
        return trouble not in self.imagine(process).run_tests(rest).troubles
