"""Result folders that the release at commit 64bd490 wrote still open, merge, rerun and serve as baselines."""

import json
import shutil

import pytest
from support import released

STORED = released.RELEASED / "64bd490"
EXIT_CODES = {"red": 1, "known": 0, "shard-1": 0, "shard-2": 0, "merged": 0, "killed": 3}
FINAL_PASSES = {"Long.Idles", "Long.Pauses"}


@pytest.fixture(autouse=True)
def stored_folders(tmp_path):
    """Copies, since `report` writes into a folder."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def stored_results(name):
    return json.loads((STORED / name / "results.json").read_bytes())


def essence(results):
    def pick(items, *keys):
        return sorted(([item.get(key) for key in keys] for item in items), key=lambda values: values[0])

    return {
        "end": (results["verdict"], results["gate"], results["exit_code"]),
        "tests": pick(results["tests"], "id", "status", "findings", "confirmed", "flaky", "passes_alone", "gates", "excuse"),
        "attempts": {test["id"]: [attempt["status"] for attempt in test["attempts"]] for test in results["tests"]},
        "findings": pick(results["findings"], "id", "kind", "function", "bytes", "tests", "allocated_during", "gates"),
        "failures": pick([problem for problem in results["problems"] if problem["kind"] == "failure"], "title", "suite"),
    }


def call(sanrun, *words, out):
    return sanrun.finish(sanrun.start(*words, "--out", out), sanrun.folder / out)


@pytest.mark.parametrize("name", EXIT_CODES)
def test_report_gives_what_the_release_gave(sanrun, tmp_path, name):
    (tmp_path / name / "results.json").unlink()
    report = sanrun.finish(sanrun.start("report", name), tmp_path / name)
    assert report.code == EXIT_CODES[name]
    assert essence(report.results) == essence(stored_results(name))


def test_shards_merge(sanrun):
    merged = call(sanrun, "merge", "shard-1", "shard-2", out="whole")
    assert merged.code == 0 and essence(merged.results) == essence(stored_results("merged"))
    assert call(sanrun, "merge", "shard-1", out="half").code == 3


def test_shard_merges_with_a_fresh_one(sanrun, one_scripted):
    assert sanrun.run(one_scripted(**released.GREEN), "--shard", "2/2", out="fresh").code == 0
    merged = call(sanrun, "merge", "shard-1", "fresh", out="whole")
    assert merged.verdicts == (0, {"Green.Skips": "skipped"}) and merged.tests.keys() == released.GREEN["tests"].keys()


def test_merged_folder_merges_again_with_others(sanrun):
    assert call(sanrun, "merge", "merged", "known", out="green").verdicts == (0, {"Green.Skips": "skipped", "Io.Aborts": "crashed"})
    assert call(sanrun, "merge", "merged", "red", out="not-green").code == 1


def test_red_folder_is_a_baseline(sanrun, scripted):
    binary = scripted(**released.RED)
    run = sanrun.run("-j1", binary, "--baseline", "red", "--filter=-Device.*")
    assert run.verdicts == (0, {"Pool.Leaks": "failed", "Pool.Fails": "failed", "Queue.Crashes": "crashed"})
    stored_ids = [finding["id"] for finding in stored_results("red")["findings"]]
    assert {finding["id"]: finding["baseline"] for finding in run.findings} == dict.fromkeys(stored_ids, "known")


def test_baseline_excuses_neither_its_failed_set_up_nor_its_cleared_victim(sanrun, one_scripted):
    binary = one_scripted(**released.RED | {"tests": released.RED["tests"] | {"Pool.Victim": "fail"}})
    for only in ("Device.*", "Pool.Victim"):
        assert sanrun.run(binary, "--baseline", "red", "--filter", only).code == 1


def test_timings_split_shards(sanrun, one_scripted):
    binary = one_scripted(**released.KILLED)
    shards = [sanrun("list", binary, "--shard", f"{index}/2", "--timings", "killed/timings.json") for index in (1, 2)]
    assert [shard.code for shard in shards] == [0, 0]
    assert sorted(name for shard in shards for name in shard.stdout.split()) == sorted(released.KILLED["tests"])


@pytest.mark.parametrize("name", ["red", "merged"])
def test_timings_load(sanrun, one_scripted, name):
    script = released.RED if name == "red" else released.GREEN
    listed = sanrun("list", one_scripted(**script), "--timings", f"{name}/timings.json")
    assert (listed.code, listed.stdout.split()) == (0, list(script["tests"]))


def test_suite_file_gives_the_same_verdicts(sanrun, one_scripted):
    one_scripted(**released.KNOWN)
    run = sanrun.run("-j1", "--suite", "suite.toml")
    assert run.verdicts == (0, {"Io.Aborts": "crashed"})
    assert run.tests["Io.Aborts"]["excuse"] == {"kind": "known", "reason": "tracked"}


def finish_killed_run(sanrun, install):
    binary = install(**released.KILLED | {"tests": dict.fromkeys(released.KILLED["tests"], "")})
    assert call(sanrun, "rerun", "killed", "--root", sanrun.folder, out="rest").code == 0
    return binary, call(sanrun, "merge", "killed", "rest", out="whole")


def test_killed_run_is_finished_by_a_rerun(sanrun, one_scripted):
    _, merged = finish_killed_run(sanrun, one_scripted)
    assert (merged.code, merged.statuses) == (0, dict.fromkeys(released.KILLED["tests"], "passed"))


def test_rerun_takes_along_the_passes_of_a_killed_run(sanrun, one_scripted):
    """No process has shown what they left for the tear-downs."""
    assert {test["name"] for test in stored_results("killed")["tests"] if test["status"] == "passed"} == FINAL_PASSES
    binary, _ = finish_killed_run(sanrun, one_scripted)
    assert FINAL_PASSES <= set(binary.ran)
