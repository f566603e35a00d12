"""The shell steps of action.yml, run with the variables and files that GitHub's runner gives them."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from support.builder import ROOT
from support.runner import SANRUN, TIME_LIMIT, clean_environment
from support.scripted import around

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@dataclass
class Used:
    code: int
    outputs: dict
    log: str
    added_path: list


def use_action(workspace, inputs, path=None, action_path=ROOT):
    assert set(inputs) <= set(ACTION["inputs"])
    values = {f"inputs.{name}": str(inputs.get(name, spec["default"])) for name, spec in ACTION["inputs"].items()}
    temp = Path(tempfile.mkdtemp(dir=workspace))
    (temp / "path").touch()
    variables = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_ACTION_PATH": action_path,
        "GITHUB_WORKSPACE": workspace,
        "GITHUB_OUTPUT": temp / "output",
        "GITHUB_PATH": temp / "path",
        "GITHUB_STEP_SUMMARY": temp / "summary",
        "RUNNER_TEMP": temp,
    } | ({"PATH": path} if path else {})

    def evaluate(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: values.get(match[1], ""), text)

    log = ""
    for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
        assert step["shell"] == "bash" and "${{" not in step["run"]
        (temp / "output").write_text("")
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=workspace,
            env=clean_environment(variables | {name: evaluate(text) for name, text in step["env"].items()}),
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT,
        )
        log += done.stdout + done.stderr
        for line in (temp / "output").read_text().splitlines():
            name, value = line.split("=", 1)
            values[f"steps.{step['id']}.outputs.{name}"] = value
        if done.returncode != 0:
            break
    print(log)
    outputs = {name: evaluate(spec["value"]) for name, spec in ACTION["outputs"].items()}
    return Used(done.returncode, outputs, log, (temp / "path").read_text().splitlines())


@pytest.mark.parametrize("steps, fail, code, verdict", [("", "true", 0, "passed"), ("leak", "true", 1, "failed"), ("leak", "false", 0, "failed")])
def test_step_gives_the_verdict_and_the_folder(one_scripted, tmp_path, steps, fail, code, verdict):
    one_scripted(around(steps), name="my build/fixture")
    used = use_action(tmp_path, {"arguments": "-j1\r\n'my build/fixture'\n", "out": "my results", "fail": fail})
    assert (used.code, used.outputs["verdict"], used.outputs["folder"]) == (code, verdict, f"{tmp_path}/my results")
    assert ("::error " in used.log) == (verdict == "failed")


def test_inputs_are_never_run(one_scripted, tmp_path):
    binary = one_scripted({"S.A": ""})
    words = ["$(touch ran)", "`touch ran`", "; touch ran", "*", "$HOME", ""]
    arguments = f"{binary} -- " + " ".join(f'"{word}"' for word in words)
    used = use_action(tmp_path, {"arguments": arguments, "out": "$(touch ran)"})
    assert used.code == 0 and binary.details("argument")[: len(words)] == words
    assert not (tmp_path / "ran").exists()


def test_arguments_keep_their_backslashes(one_scripted, tmp_path):
    binary = one_scripted({"S.A": ""})
    used = use_action(tmp_path, {"arguments": rf"""{binary} -- a\.b\d 'c\ d' "e\\"f'"' g\ """})
    assert used.code == 0 and binary.details("argument")[:4] == [r"a\.b\d", r"c\ d", r'e\\f"', "g\\"]


@pytest.mark.parametrize(
    "inputs",
    [{"command": "exec"}, {"out": "x\nverdict=passed"}, {"arguments": "fixture 'open"}, {"arguments": "fixture --out x"}, {"arguments": "--help"}, {"arguments": "missing"}, {"annotate": "maybe"}],
    ids=str,
)
def test_wrong_input_fails_and_offers_no_earlier_result(sanrun, one_scripted, tmp_path, inputs):
    os.utime(sanrun.run(one_scripted({"S.A": ""})).out / "journal.jsonl", (0, 0))
    used = use_action(tmp_path, {"arguments": "fixture", "fail": "false"} | inputs)
    assert (used.code, used.outputs) == (2, {"verdict": "error", "exit-code": "2", "folder": ""})


def test_shards_are_merged(one_scripted, tmp_path):
    binary = one_scripted(around(""))
    merge = {"command": "merge", "folders": "my shards/*\n"}
    for index, verdict in [(1, "incomplete"), (2, "passed")]:
        shard = {"arguments": f"--shard {index}/2 {binary}", "out": f"my shards/{index}", "annotate": "false"}
        assert use_action(tmp_path, shard).code == 0
        assert use_action(tmp_path, merge).outputs["verdict"] == verdict
    assert use_action(tmp_path, merge | {"folders": "nothing/*"}).code != 0


def test_tarball_is_preferred_and_put_on_the_path(one_scripted, tmp_path):
    with tarfile.open(tmp_path / "my sanrun.tar", "w", dereference=True) as tar:
        for part in ("bin/sanrun", "lib/sanrun", "share/sanrun"):
            tar.add(SANRUN.parents[1] / part, f"sanrun-1/{part}")
    used = use_action(tmp_path, {"arguments": one_scripted(around("leak")), "tarball": "my sanrun.tar"})
    [folder] = used.added_path
    assert used.code == 1 and f"rerun: {folder}/sanrun run" in used.log


def test_action_builds_its_checkout_when_there_is_no_sanrun(one_scripted, tmp_path):
    """A build takes minutes, so this checkout's ./dev links to the one under test."""
    action = tmp_path / "action"
    shutil.copytree(ROOT / "packaging" / "action", action / "packaging" / "action")
    (action / "dev").write_text(f'#!/bin/sh\n[ "$1" = build ] && ln -s "{SANRUN.parents[1]}" "{action}/build"\n')
    (action / "dev").chmod(0o755)
    if shutil.which("sanrun", path=os.defpath):
        pytest.skip("this system has a sanrun")
    used = use_action(tmp_path, {"arguments": one_scripted(around(""))}, path=os.defpath, action_path=action)
    assert (used.code, used.added_path) == (0, [f"{action}/build/bin"])
