"""Shards that are balanced by time, and `sanrun plan`."""

import json
import random
import subprocess

import pytest
from support.builder import ROOT
from support.runner import clean_environment
from support.scripted import passing

WITH_SLURM = ROOT / "tests/slurm/with-slurm.sh"


def write_timings(path, **binaries):
    """Each binary has its start-up time and its tests' times."""
    records = {name: {"startup_seconds": startup, "tests": tests} for name, (startup, tests) in binaries.items()}
    path.write_text(json.dumps({"format": 1, "binaries": records}))
    return path


def shards_of(sanrun, count, *words):
    listed = [sanrun("list", "--json", "--shard", f"{index}/{count}", *words) for index in range(1, count + 1)]
    return [json.loads(one.stdout)["tests"] for one in listed]


def test_heavy_tail_splits_within_two_percent_of_the_best(sanrun, one_scripted, tmp_path):
    draw = random.Random(5)
    seconds = {name: 0.05 * draw.paretovariate(1.2) for name in passing(5000)}
    timings = write_timings(tmp_path / "t.json", fixture=(3, seconds))
    shards = shards_of(sanrun, 8, "--timings", timings, one_scripted(passing(5000)))
    assert sorted(test["name"] for shard in shards for test in shard) == sorted(seconds)
    longest = 3 + max(sum(seconds[test["name"]] for test in shard) for shard in shards)
    assert longest <= 1.02 * (3 + max(sum(seconds.values()) / 8, *seconds.values()))


def test_slow_start_ups_are_paid_in_few_shards_whatever_the_order(sanrun, one_scripted, tmp_path):
    binaries = [one_scripted(passing(20), name=name) for name in "abcd"]
    timings = write_timings(tmp_path / "t.json", **dict.fromkeys("abcd", (60, dict.fromkeys(passing(20), 5))))
    shards = shards_of(sanrun, 4, "--timings", timings, *binaries)
    assert [len({test["binary"] for test in shard}) for shard in shards] == [1] * 4
    assert shards_of(sanrun, 4, "--timings", timings, *reversed(binaries)) == shards


def test_timings_of_a_run_balance_the_next_and_new_tests_get_an_estimate(sanrun, one_scripted):
    first = sanrun.run(one_scripted(passing(30) | {"S.Slow": "sleep 400"}, main="sleep 100"), out="first")
    recorded = json.loads((first.out / "timings.json").read_text())["binaries"]["fixture"]
    assert recorded["startup_seconds"] >= 0.1 and recorded["tests"]["S.Slow"] >= 0.4

    binary = one_scripted(passing(32) | {"S.Slow": ""}, name="later/fixture")
    plan = json.loads(sanrun("plan", "--shards", 2, "--timings", "first", "--format", "json", binary).stdout)
    assert (plan["estimated_tests"], sorted(shard["tests"] for shard in plan["shards"])) == (2, [1, 32])


def test_target_time_picks_the_fewest_shards(sanrun, one_scripted, tmp_path):
    timings = write_timings(tmp_path / "t.json", fixture=(119, dict.fromkeys(passing(100), 60)))
    words = ["plan", "--timings", timings, one_scripted(passing(100)), "--target-time"]
    assert "100 tests in 6 shards" in sanrun(*words, "20m").stdout
    assert "100 tests in 3 shards" in sanrun(*words, "20m", "-j2").stdout
    matrix = sanrun(*words, "1h", "--format", "github").stdout
    assert [job["shard"] for job in json.loads(matrix)["include"]] == ["1/2", "2/2"] and matrix.count("\n") == 1
    refused = sanrun(*words, "2m")
    assert refused.code == 2 and "2 min 59 s" in refused.stderr


@pytest.mark.parametrize(
    "text", [None, "", "[]", '{"format": 2}', '{"format": 1, "binaries": {"b": {"startup_seconds": -1, "tests": {}}}}']
)
def test_bad_timings_are_refused(sanrun, one_scripted, tmp_path, text):
    if text is not None:
        (tmp_path / "t.json").write_text(text)
    refused = sanrun("list", "--timings", "t.json", one_scripted(passing(1)))
    assert refused.code == 2 and "t.json" in refused.stderr


@pytest.mark.plain_sanrun
def test_array_and_merge_job_on_a_real_slurm(sanrun, one_scripted, tmp_path):
    if subprocess.run(["unshare", "--map-root-user", "--net", "true"]).returncode != 0:
        pytest.skip("this machine allows no namespaces")
    binary = one_scripted(passing(20) | {"S.it's $(odd)": "leak", "S.Out": "fail"}, name="a b/fixture")
    script = sanrun("plan", "--shards=3", "--format", "slurm", "--out", "my results", "--filter", "-S.Out", binary, "--", "x y")
    (tmp_path / "submit.sh").write_text(script.stdout)
    subprocess.run(["shellcheck", tmp_path / "submit.sh"], check=True)

    wait = "sh submit.sh --time=5 && while [ -n \"$(squeue --noheader)\" ]; do sleep 0.2; done"
    subprocess.run([WITH_SLURM, "sh", "-c", wait], cwd=tmp_path, env=clean_environment(), check=True, timeout=120)
    [merged] = tmp_path.glob("my results/*/merged/results.json")
    tests = json.loads(merged.read_text())["tests"]
    assert len(tests) == 21 and {test["shard"] for test in tests} == {1, 2, 3}
    assert [test["name"] for test in tests if test["status"] != "passed"] == ["S.it's $(odd)"]
    assert set(binary.details("argument")) == {"x y"}
