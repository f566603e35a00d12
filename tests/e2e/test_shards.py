"""Shards are disjoint, complete, and the same everywhere."""

import pytest
from support.scripted import passing

TESTS = passing(200)


def listed(sanrun, *words, **how):
    listing = sanrun("list", *words, **how)
    assert listing.code == 0
    return listing.stdout.splitlines()


def test_shards_run_every_test_once(sanrun, scripted):
    binary = scripted(TESTS)
    runs = [sanrun.run("-j2", "--shard", f"{index}/4", binary) for index in range(1, 5)]
    assert sorted(name for run in runs for name in run.tests) == sorted(binary.ran) == sorted(TESTS)
    for index, run in enumerate(runs, 1):
        assert run.verdicts == (0, {})
        assert 25 <= len(run.tests) <= 75
        assert {test["shard"] for test in run.tests.values()} == {index}
        assert list(run.tests) == listed(sanrun, "--shard", f"{index}/4", binary)


def test_shard_does_not_depend_on_folder_or_order(sanrun, one_scripted):
    here = one_scripted(TESTS)
    there = one_scripted(dict(reversed(TESTS.items())), name="another machine/fixture")
    assert sorted(listed(sanrun, "--shard", "2/3", here)) == sorted(
        listed(sanrun, "--shard", "2/3", "./fixture", cwd=there.path.parent)
    )


def test_new_test_moves_no_other(sanrun, one_scripted):
    before = listed(sanrun, "--shard", "2/3", one_scripted(TESTS))
    after = listed(sanrun, "--shard", "2/3", one_scripted({"Added.Test": ""} | TESTS, name="later/fixture"))
    assert [name for name in after if name != "Added.Test"] == before


@pytest.mark.parametrize(
    ("variables", "origin"),
    [
        ({"SHARD_INDEX": 2, "TOTAL_SHARDS": 3}, "SHARD_INDEX"),
        ({"GTEST_SHARD_INDEX": 1, "GTEST_TOTAL_SHARDS": 3}, "GTEST_SHARD_INDEX"),
    ],
)
def test_shard_from_the_environment_is_applied_once(sanrun, one_scripted, variables, origin):
    binary = one_scripted(TESTS)
    run = sanrun.run("-j1", binary, env=variables)
    assert run.verdicts == (0, {})
    assert list(run.tests) == binary.ran == listed(sanrun, "--shard", "2/3", binary)
    assert origin in run.console


def test_filter_from_the_environment(sanrun, one_scripted):
    binary = one_scripted(TESTS)
    run = sanrun.run("-j1", binary, env={"GTEST_FILTER": "*.Test1?-*0"})
    assert list(run.tests) == binary.ran == [f"Suite0.Test{index}" for index in range(11, 20)]


def test_inherited_gtest_variables_do_not_steer_the_tests(sanrun, one_scripted, tmp_path, mode):
    variables = {
        "GTEST_RANDOM_SEED": 7,
        "GTEST_FAIL_FAST": 1,
        "GTEST_BRIEF": 1,
        "GTEST_COLOR": "yes",
        "GTEST_BREAK_ON_FAILURE": 1,
        "GTEST_THROW_ON_FAILURE": 1,
        "GTEST_OUTPUT": f"xml:{tmp_path}/stray.xml",
        "XML_OUTPUT_FILE": f"{tmp_path}/stray.xml",
    }
    tests = {"S.Fails": "fail", "S.Skips": "skip"} | passing(10)
    binary = one_scripted(tests)
    run = sanrun.run("-j1", *mode, binary, env=variables)
    assert run.verdicts == (1, {"S.Fails": "failed", "S.Skips": "skipped"})
    assert binary.ran[: len(tests)] == list(tests) and binary.ran.count("Suite0.Test9") == 1
    assert not (tmp_path / "stray.xml").exists()


def test_empty_shard_is_green(sanrun, one_scripted):
    binary = one_scripted({"S.Only": ""})
    runs = [sanrun.run("--shard", f"{index}/2", binary) for index in (1, 2)]
    assert sorted((run.code, len(run.tests)) for run in runs) == [(0, 0), (0, 1)]


def slurm(task, first, last, step=1, count=3):
    values = {"ID": task, "MIN": first, "MAX": last, "STEP": step, "COUNT": count}
    return {f"SLURM_ARRAY_TASK_{name}": value for name, value in values.items()}


@pytest.mark.parametrize(
    "flag, variables",
    [
        ("auto", {"CI_NODE_INDEX": 2, "CI_NODE_TOTAL": 3}),
        ("auto", slurm(1, 0, 2) | {"CI_NODE_TOTAL": 1}),
        ("AUTO", slurm(15, 10, 20, step=5)),
        ("auto/3", {"JOB_COMPLETION_INDEX": 1}),
        ("auto", {"JOB_COMPLETION_INDEX": 1, "TOTAL_SHARDS": 3, "SHARD_INDEX": 2}),
    ],
)
def test_shard_from_each_engine(sanrun, one_scripted, flag, variables):
    binary = one_scripted(passing(30))
    assert listed(sanrun, "--shard", flag, binary, env=variables) == listed(sanrun, "--shard", "2/3", binary) != []


def test_engines_count_only_when_asked_for(sanrun, one_scripted):
    variables = slurm(1, 0, 2) | {"CI_NODE_INDEX": 2, "CI_NODE_TOTAL": 3}
    assert len(listed(sanrun, one_scripted(passing(30)), env=variables)) == 30


@pytest.mark.parametrize(
    "variables, named",
    [
        (slurm(2, 0, 2) | {"CI_NODE_INDEX": 2, "CI_NODE_TOTAL": 3}, "CI_NODE_INDEX"),
        (slurm(3, 1, 7), "evenly"),
        ({"JOB_COMPLETION_INDEX": 0}, "auto/N"),
        ({"CI_NODE_INDEX": 0, "CI_NODE_TOTAL": 3}, "CI_NODE_INDEX"),
        ({"CI_NODE_INDEX": 4, "CI_NODE_TOTAL": 3}, "4/3"),
    ],
)
def test_engine_variables_that_make_no_sense(sanrun, one_scripted, variables, named):
    refused = sanrun("list", "--shard", "auto", one_scripted(passing(1)), env=variables)
    assert refused.code == 2 and named in refused.stderr
