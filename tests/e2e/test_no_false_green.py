"""Whatever state tests share, and whatever is excused or killed, exit 0 is true and no idle test is blamed."""

import shutil

import pytest
from support.stateful.generator import generate
from support.stateful.oracle import Oracle
from support.stateful.trial import Trial, build

QUICK_SEEDS = 60
ALL_SEEDS = 2000
SEEDS_A_QUICK_TEST = 5
SEEDS_A_SLOW_TEST = 20


def seed_ranges(first, end, size, marks=()):
    return [pytest.param(range(start, start + size), id=f"from-{start}", marks=marks) for start in range(first, end, size)]


@pytest.mark.parametrize(
    "seeds",
    seed_ranges(0, QUICK_SEEDS, SEEDS_A_QUICK_TEST) + seed_ranges(QUICK_SEEDS, ALL_SEEDS, SEEDS_A_SLOW_TEST, pytest.mark.slow),
)
def test_green_is_true_and_no_idle_test_is_blamed(one_toolchain, tmp_path, seeds):
    fixture, wrongs = build(one_toolchain), {}
    for seed in seeds:
        case, folder = generate(seed), tmp_path / str(seed)
        history = Trial(case, fixture, folder).run()
        judgement = Oracle(case, history).judge()
        if judgement.labels:  # needless reds too, which `pytest -rP` shows
            print(f"{case}\n{history}\n{judgement}\n")
        if judgement.wrongs:
            wrongs[seed] = judgement.wrongs
        else:
            shutil.rmtree(folder)
    assert wrongs == {}
