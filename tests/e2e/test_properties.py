"""For tests that share no state, batches give the verdicts of one process a test, whatever the tests do."""

import random

import pytest

# The steps of a test, with the status and the kinds of finding that they deserve.
BEHAVIOURS = {
    "leak": ("failed", ["memory-leak"]),
    "leak_handle": ("failed", ["memory-leak"]),
    "thread leak": ("failed", ["memory-leak"]),
    "leak; fail": ("failed", ["memory-leak"]),
    "leak; skip": ("failed", ["memory-leak"]),
    "fail": ("failed", []),
    "fail_fatally": ("failed", []),
    "skip": ("skipped", []),
    "use_after_free": ("crashed", ["heap-use-after-free"]),
    "heap_overflow": ("crashed", ["heap-buffer-overflow"]),
    "write_null": ("crashed", ["SEGV"]),
    "abort": ("crashed", []),
    "kill": ("crashed", []),
    "exit 0": ("crashed", []),
    "exit 3": ("crashed", []),
    "_exit 0": ("crashed", []),
    "": ("passed", []),
}
HANG = {"hang": ("timeout", [])}
QUICK_SEEDS = 4


def random_tests(draw, has_hang):
    """A hang costs its time limit in both runs, so there is one at most."""
    share_of_bad = draw.choice([0.25, 0.5, 1])
    steps = [draw.choice(list(BEHAVIOURS)) if draw.random() < share_of_bad else "" for _ in range(draw.randint(6, 14))]
    if has_hang:
        steps[draw.randrange(len(steps))] = "hang"
    return {f"Suite{index // 5}.Test{index}": step for index, step in enumerate(steps)}


def verdicts_of(run):
    return {
        name: (test["status"], sorted(test["findings"]), test["flaky"], test.get("passes_alone", False))
        for name, test in run.tests.items()
    }


def check_seed(sanrun, install, seed):
    draw = random.Random(seed)
    has_hang = seed % 3 == 2
    tests = random_tests(draw, has_hang)
    print(tests)
    binary = install(tests)
    limit = ["--timeout", "2s"] if has_hang else []
    mode = ["--no-probe"] if seed % 2 else []
    batched = sanrun.run(f"-j{draw.randint(1, 4)}", "--retries", draw.randint(0, not has_hang), *mode, *limit, binary)
    isolated = sanrun.run("-j2", "--isolate", "test", *limit, binary, out="isolated")

    kinds = {finding["id"]: finding["kind"] for finding in isolated.findings}
    seen = {name: (test["status"], [kinds[id] for id in test["findings"]]) for name, test in isolated.tests.items()}
    assert seen == {name: (BEHAVIOURS | HANG)[steps] for name, steps in tests.items()}
    assert (batched.code, verdicts_of(batched)) == (isolated.code, verdicts_of(isolated))
    assert {finding["id"] for finding in batched.findings} == set(kinds)


@pytest.mark.parametrize("seed", range(QUICK_SEEDS))
def test_batches_give_the_verdicts_of_a_process_each(sanrun, one_scripted, seed):
    check_seed(sanrun, one_scripted, seed)


@pytest.mark.parametrize("seed", range(QUICK_SEEDS))
def test_uneven_batches_run_each_green_test_once(sanrun, one_scripted, seed):
    """One process is dealt all the slow tests, so the other workers take over from it."""
    draw = random.Random(seed)
    count, jobs = draw.choice([30, 1500]), draw.randint(2, 4)
    behaviours = [""] * count
    for index in draw.sample(range(count), 4):
        behaviours[index] = draw.choice([steps for steps in BEHAVIOURS if steps != "kill"])
    slow = draw.sample(range(0, count, jobs), 8)
    names = [f"Suite{index // 17}.Test{index}" for index in range(count)]
    binary = one_scripted({name: f"sleep {300 * (index in slow)}; {behaviours[index]}" for index, name in enumerate(names)})
    run = sanrun.run(f"-j{jobs}", binary)
    assert run.statuses == {name: BEHAVIOURS[steps][0] for name, steps in zip(names, behaviours)}
    assert sorted(name for name in binary.ran if name not in run.red) == sorted(set(names) - run.red)


FIXTURE_BUGS = {"suite_setup": ["leak"], "suite_teardown": ["leak", "fail", "child heap_overflow"]}


def trouble_outside_tests(run):
    findings = {(finding["kind"], suite) for finding in run.findings for suite in finding["suites"]}
    return findings | {problem["title"] for problem in run.results["problems"]}


@pytest.mark.parametrize("seed", [*range(QUICK_SEEDS), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(QUICK_SEEDS, 80))])
def test_batches_find_the_bugs_of_fixtures_that_a_process_each_finds(sanrun, one_scripted, seed):
    draw = random.Random(seed)
    tests, places = {}, {place: {} for place in FIXTURE_BUGS}
    for suite in ("A", "B", "C", "D"):
        behaviours = [draw.choice(["", "skip", "fail"]), *draw.choices(list(BEHAVIOURS), k=draw.randint(1, 3))]
        draw.shuffle(behaviours)
        tests |= {f"{suite}.Test{index}": steps for index, steps in enumerate(behaviours)}
        place = draw.choice(list(FIXTURE_BUGS))
        places[place][suite] = draw.choice(FIXTURE_BUGS[place])
    print(tests, places)
    binary = one_scripted(tests, **places)
    batched = sanrun.run(f"-j{draw.randint(1, 3)}", binary)
    isolated = sanrun.run("-j2", "--isolate", "test", binary, out="isolated")
    assert len(trouble_outside_tests(isolated)) >= 4 and trouble_outside_tests(batched) == trouble_outside_tests(isolated)
    assert batched.statuses == isolated.statuses


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(QUICK_SEEDS, 48))
def test_many_more_seeds_on_every_runtime(sanrun, scripted, seed):
    check_seed(sanrun, scripted, seed)
