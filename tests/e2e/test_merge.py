"""A merge equals the unsharded run, and is never green for less than the whole."""

import json
import shutil

import pytest
from support.scripted import passing

SUITE = """format = 1
name = "{name}"
[[test]]
binary = "fixture"
[[arch]]
match = "gfx1201"
gating = false
"""


def merge(sanrun, *words, out="merged"):
    return sanrun.finish(sanrun.start("merge", *words, "--out", out), sanrun.folder / out)


def shards(sanrun, count, *words, prefix="s"):
    names = [f"{prefix}{index}" for index in range(1, count + 1)]
    for index, name in enumerate(names, 1):
        sanrun.run("-j1", "--shard", f"{index}/{count}", *words, out=name)
    return names


def problems(outcome):
    return [problem["title"] for problem in outcome.results["problems"]]


def edit_journal(folder, change):
    journal = folder / "journal.jsonl"
    records = change([json.loads(line) for line in journal.read_text().splitlines()])
    journal.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))


def essence(outcome):
    findings = {
        found["id"]: (found["bytes"], sorted(found["tests"]), found["places"]) for found in outcome.findings
    }
    tests = {test["id"]: (test["status"], test["findings"]) for test in outcome.results["tests"]}
    return outcome.code, outcome.results["counts"], tests, findings, outcome.warnings


def test_four_shards_equal_the_unsharded_run(sanrun, one_scripted, tmp_path):
    red = {f"Leaks.T{index}": "leak" for index in range(6)} | {"S.Fails": "fail", "S.Dies": "abort", "S.Skips": "skip"}
    binary = one_scripted(passing(30) | red, main="leak_handle")
    whole = sanrun.run("-j1", binary)
    names = shards(sanrun, 4, binary)
    merged = merge(sanrun, *reversed(names))
    assert essence(merged) == essence(whole) and len(merged.findings) >= 2
    assert len({merged.tests[name]["shard"] for name in red if "Leaks" in name}) > 1
    assert "merge of 4 shards, 39 of 39 tests" in merged.console

    shutil.copytree(tmp_path / "s1", tmp_path / "copy")
    merge(sanrun, "s1", "s2", out="half")
    again = merge(sanrun, "half", "copy", "s2", "s3", "s4", "s4", out="again")
    assert essence(again) == essence(whole) and len(again.results["runs"]) == 4

    for name in [*names, "half"]:
        shutil.rmtree(tmp_path / name)
    moved = (tmp_path / "again").rename(tmp_path / "moved")
    reported = sanrun.finish(sanrun.start("report", moved), moved)
    assert essence(reported) == essence(whole)
    assert "[ RUN      ] S.Fails" in (moved / reported.tests["S.Fails"]["attempts"][0]["log"]).read_text()
    assert reported.tests["S.Fails"]["rerun"] == whole.tests["S.Fails"]["rerun"]
    assert json.loads(sanrun("plan", "--shards=2", "--format=json", "--timings", moved, binary).stdout)[
        "estimated_tests"
    ] == 0


def test_less_than_the_whole_is_named_and_never_green(sanrun, one_scripted, tmp_path):
    binary = one_scripted(passing(30))
    shards(sanrun, 3, binary)
    assert merge(sanrun, "s1", "s2", "s3").code == 0

    def fault_with(*folders):
        merged = merge(sanrun, "s1", "s2", *folders)
        assert merged.code == 3
        assert all(title in merged.console for title in problems(merged))
        return "\n".join(problems(merged))

    def changed(name, change):
        shutil.copytree(tmp_path / "s3", tmp_path / name)
        edit_journal(tmp_path / name, change)
        return name

    assert fault_with() == fault_with("s2") == "shard 3/3 is missing"
    assert fault_with(changed("cut", lambda records: records[:-1])) == "shard 3/3 was cut off before its end"
    stopped = changed("stopped", lambda records: [*records[:-1], records[-1] | {"signal": 15}])
    assert fault_with(stopped) == "shard 3/3 was stopped by signal 15"
    fewer = changed("fewer", lambda records: [record for record in records if record.get("event") in (None, "run", "run_end")])
    assert "but were cut from 30" in fault_with(fewer)

    damaged = changed("damaged", lambda records: [*records, {"event": "verdict", "test": 99}])
    for folder in (damaged, changed("empty", lambda records: []), "absent"):
        assert fault_with("s3", folder) == f"cannot read the results in {tmp_path / folder}"
    assert merge(sanrun, "merged", out="further").code == 3

    sanrun.run("--shard", "3/3", "--filter", "-*.Test7", binary, out="list")
    assert "different lists" in fault_with("list")
    sanrun.run("--shard", "3/3", "--timings", "s1", binary, out="timings")
    assert "different timings" in fault_with("timings")
    sanrun.run(binary, out="count")
    assert "different shard counts" in fault_with("s3", "count")


def test_later_run_of_a_shard(sanrun, one_scripted, tmp_path):
    def run(out, flaky, leaky, worse):
        binary = one_scripted({"S.Flaky": flaky, "S.Leaky": leaky, "S.Worse": worse}, name=f"{out}.bin/fixture")
        return sanrun.run("-j1", binary, out=out)

    run("first", "fail", "leak", "")
    run("second", "", "", "fail")
    merged = merge(sanrun, "second", "first")
    assert merged.verdicts == (1, {"S.Leaky": "failed", "S.Worse": "failed"})
    assert merged.tests["S.Flaky"]["flaky"] and "never cleared" in merged.tests["S.Leaky"]["reason"]
    assert [attempt["status"] for attempt in merged.tests["S.Flaky"]["attempts"]][::-1][:2] == ["passed", "failed"]

    run("third", "", "", "")
    edit_journal(tmp_path / "second", lambda records: records[:-1])
    assert merge(sanrun, "second", "third").verdicts == (0, {})


def test_rerun_of_a_merge_finishes_its_shards(sanrun, one_scripted, tmp_path):
    shards(sanrun, 2, one_scripted(passing(10)))
    for name in ("s1", "s2"):
        edit_journal(tmp_path / name, lambda records: [r for r in records if r.get("event") not in ("passes", "run_end")])
    assert merge(sanrun, "s1", "s2", out="cut").results["counts"]["not-run"] == 10
    assert sanrun("rerun", "cut", "--test", "*", "--out", "rest").code == 0
    assert "which is missing" in problems(merge(sanrun, "rest"))[0]
    finished = merge(sanrun, "rest", "cut")
    assert finished.verdicts == (0, {}) and {test["shard"] for test in finished.tests.values()} == {1, 2}


def test_gpus_and_suites_side_by_side(sanrun, one_scripted, tmp_path):
    one_scripted({"S.A": "", "S.B": "", "S.Leaks": "leak"})
    for name in ("gemm", "conv"):
        (tmp_path / f"{name}.toml").write_text(SUITE.format(name=name))
    clean = ("--filter", "-*Leaks")
    sanrun.run("--suite", "gemm.toml", "--arch", "gfx90a", *clean, out="clean")
    sanrun.run("--suite", "conv.toml", "--arch", "gfx90a", *clean, out="conv")
    sanrun.run("--suite", "gemm.toml", "--arch", "gfx942", out="red")
    sanrun.run("--suite", "gemm.toml", "--arch", "gfx1201", out="excused")
    sanrun.run("--suite", "conv.toml", "--arch", "gfx1201", "--shard", "1/2", *clean, out="half")

    green = merge(sanrun, "clean", "conv", "excused", "half")
    assert (green.code, green.results["verdict"]) == (0, "failed")
    assert problems(green) == ["shard 2/2 of suite conv on gfx1201 is missing"]
    assert {"gemm/fixture::S.A", "conv/fixture::S.A"} < {test["id"] for test in green.results["tests"]}

    red = merge(sanrun, "excused", "red")
    [finding] = red.findings
    assert (red.code, finding["gates"], finding["archs"]) == (1, True, ["gfx1201", "gfx942"])
    leaks = {test["arch"]: test for test in red.results["tests"] if test["name"] == "S.Leaks"}
    assert {arch: test["gates"] for arch, test in leaks.items()} == {"gfx1201": False, "gfx942": True}
    assert all(f"--arch {arch}" in test["rerun"] for arch, test in leaks.items())
    assert {case.get("classname") for case in red.junit.iter("testcase")} == {f"fixture on {arch}.S" for arch in leaks}


@pytest.mark.parametrize(
    "words, message",
    [(["a"], "--out"), (["--out", "a"], "name the result folders"), (["a", "--out", "./a"], "another --out")],
)
def test_bad_commands(sanrun, tmp_path, words, message):
    (tmp_path / "a").mkdir()
    refused = sanrun("merge", *words)
    assert refused.code == 2 and message in refused.stderr


def test_run_with_other_company_clears_no_test_that_passes_alone(sanrun, one_scripted):
    binary = one_scripted({"S.A": "poison", "S.B": "fail_if_poisoned"})
    assert sanrun.run("-j1", binary, out="first").code == 1
    assert sanrun.run("--isolate", "test", binary, out="second").code == 0
    assert sanrun("merge", "first", "second", "--out", "both").code == 1


def test_a_run_with_one_shard_does_not_speak_of_shards(sanrun, one_scripted):
    run = sanrun.run("--shard", "1/1", one_scripted({"S.A": ""}))
    assert "PASSED run of 1 test:" in run.stdout and "shard 1/1" not in run.stdout
