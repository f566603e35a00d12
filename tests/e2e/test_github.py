"""What a CI system gets: annotations, the step summary, SARIF, and nothing that it should not get."""

import json
import re
import shlex
import shutil
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from support.builder import FIXTURES
from support.scripted import around

MIXED = {"S.Ok": "", "S.Leaks": "leak", "S.Fails": "fail", "S.Dies": "use_after_free"}
FORGERY = (
    "::add-mask::a\n  ::add-mask::b\r::add-mask::c\n\u00a0::add-mask::d\nx ##[add-mask]e %0A::add-mask::f\n"
    "```\n</details><img src=x> [link](target) ````` @someone\n\n# heading\n"
)
FORGED_NAME = "S.`<img src=x>` ##[add-mask]g,line=1::h"


def commands_in(text):
    """The workflow commands that GitHub's runner would find: (name, properties, message)."""
    commands = []
    for line in re.split(r"\r\n|\r|\n", text):
        if match := re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line):
            pairs = [pair.split("=", 1) for pair in match[2].split(",") if pair]
            commands.append((match[1], {key: unquote(value) for key, value in pairs}, unquote(match[3])))
        elif match := re.search(r"##\[(.*?)\]", line):
            commands.append((match[1], {}, ""))
    return commands


@pytest.fixture
def job(tmp_path):
    """A job's variables. Its checkout is not where the fixtures were compiled."""
    shutil.copytree(FIXTURES, tmp_path / "checkout" / "tests" / "fixtures")
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": tmp_path / "checkout",
        "GITHUB_STEP_SUMMARY": tmp_path / "step.md",
    }


def test_annotations_and_sarif_point_into_the_checkout(sanrun, scripted, job):
    job["GITHUB_STEP_SUMMARY"].write_text("earlier")
    run = sanrun.run("-j1", scripted(MIXED), env=job)
    commands = commands_in(run.console)
    assert [name for name, _, _ in commands] == ["error"] * 3
    places = [(properties["file"], int(properties["line"])) for _, properties, _ in commands]
    assert places[:2] == [("tests/fixtures/bugs.cpp", finding["line"]) for finding in run.findings]
    file, line = places[2]
    assert "planted failure" in (job["GITHUB_WORKSPACE"] / file).read_text().splitlines()[line - 1]
    assert commands[2][2].endswith(run.tests["S.Fails"]["rerun"])
    assert run.stdout.splitlines()[-1].startswith("FAILED")
    assert job["GITHUB_STEP_SUMMARY"].read_text() == "earlier\n\n" + (run.out / "summary.md").read_text()

    log = json.loads((run.out / "findings.sarif").read_text())
    [sarif] = log["runs"]
    assert log["version"] == "2.1.0" and sarif["invocations"] == [{"executionSuccessful": True}]
    for result, finding, place in zip(sarif["results"], run.findings, places[:2], strict=True):
        rule = sarif["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"] == f"{finding['tool']}/{finding['kind']}"
        assert result["partialFingerprints"] == {"sanrunFindingId/v1": finding["id"]}
        physical = result["locations"][0]["physicalLocation"]
        assert (physical["artifactLocation"]["uri"], physical["region"]["startLine"]) == place
        assert [len(stack["frames"]) for stack in result["stacks"]] == [len(s["frames"]) for s in finding["stacks"]]


@pytest.mark.parametrize("change", [{"GITHUB_ACTIONS": ""}, {"SANRUN_ANNOTATE": "false"}])
def test_nothing_is_annotated_elsewhere_or_when_switched_off(sanrun, one_scripted, job, change):
    run = sanrun.run("-j1", one_scripted(around("fail")), env=job | change)
    assert commands_in(run.console) == [] and not job["GITHUB_STEP_SUMMARY"].exists()


@pytest.mark.parametrize("room", [400, 10])
def test_step_summary_is_never_made_too_large(sanrun, one_scripted, job, room):
    summary = job["GITHUB_STEP_SUMMARY"]
    summary.write_text("x" * (2**20 - room))
    run = sanrun.run("-j1", one_scripted(MIXED), env=job)
    assert run.code == 1 and summary.stat().st_size <= 2**20
    assert ("## sanrun: failed" in summary.read_text()) == (room == 400) == ("is full" not in run.stderr)


def test_names_and_output_forge_no_command_or_markup(sanrun, one_scripted, job, tmp_path):
    (tmp_path / "text").write_text(FORGERY)
    steps = f"print_file {tmp_path}/text; fail_with_file {tmp_path}/text"
    binary = one_scripted({FORGED_NAME: steps, f"{FORGED_NAME}2": "leak"}, global_teardown=steps)
    run = sanrun.run("-j1", "-v", "--stream", binary, env=job)
    assert [(name, sorted(properties)) for name, properties, _ in commands_in(run.console)] == [
        ("error", ["file", "line", "title"])
    ] * 3
    page = MarkdownIt("commonmark").render(job["GITHUB_STEP_SUMMARY"].read_text())
    assert "&lt;img src=x&gt;" in page
    assert set(re.findall(r"</?(\w+)", page)) <= {"h2", "h3", "p", "ul", "li", "pre", "code"}
    assert not re.search("someone|img|link", re.sub(r"<code.*?</code>", "", page, flags=re.DOTALL))


def test_printed_commands_forge_nothing_and_still_run(sanrun, one_scripted):
    run = sanrun.run("-j1", one_scripted({FORGED_NAME: "fail", "S.Other": ""}))
    [command] = re.findall(r"rerun: (.*)", run.stdout)
    assert sanrun(*shlex.split(command)[1:]).code == 1
    script = sanrun("rerun", run.out, "--print")
    assert "add-mask" in script.stdout and commands_in(script.console) == []


def test_list_stays_exact_and_forges_no_command(sanrun, one_scripted, job, tmp_path):
    binary = one_scripted({FORGED_NAME: ""})
    assert sanrun("list", binary).stdout == FORGED_NAME + "\n"
    refused = sanrun("list", binary, env=job)
    assert (refused.code, refused.stdout, commands_in(refused.stderr)) == (2, "", [])
    assert sanrun("list", binary, env=job, wrapper=["sh", "-c", '"$@" >names', "sh"]).code == 0
    assert (tmp_path / "names").read_text() == FORGED_NAME + "\n"
    as_json = sanrun("list", "--json", binary, env=job).stdout
    assert json.loads(as_json)["tests"][0]["name"] == FORGED_NAME and commands_in(as_json) == []


@pytest.mark.parametrize("command", [["run"], ["list"], ["plan", "--shards", "2"], ["doctor"], ["doctor", "--json"]])
def test_binary_that_cannot_start_forges_no_command(sanrun, one_scripted, tmp_path, command):
    (tmp_path / "text").write_text(FORGERY)
    binary = one_scripted({"S.A": ""}, name="x ##[add-mask]y", start_of_main=f"print_file {tmp_path}/text; abort")
    done = sanrun(*command, binary)
    assert "add-mask" in done.console and commands_in(done.console) == []


@pytest.mark.parametrize("flags", [[], ["--json"], [FORGERY]])
def test_parse_forges_no_command(sanrun, tmp_path, flags):
    (tmp_path / "log").write_text("a.cpp:1:2: runtime error: load of ##[add-mask]x\r::add-mask::y\n" + FORGERY)
    done = sanrun("parse", "log", *flags)
    assert "add-mask" in done.console and commands_in(done.console) == []


@pytest.mark.parametrize("source", ["binary", "suite"])
def test_folder_holds_only_the_variables_that_matter(sanrun, one_scripted, job, tmp_path, source):
    binary = one_scripted(MIXED, main="log_variable DEPLOY_KEY")
    (tmp_path / "suite.toml").write_text(f'format = 1\nname = "s"\n[[test]]\nbinary = "{binary}"\n')
    secrets = dict.fromkeys(["DEPLOY_KEY", "GITHUB_TOKEN", "HIP_REGISTRY_TOKEN", "PLAIN"], "planted-secret")
    secrets |= dict.fromkeys(["HIP_PASS", "HSA_DB_PWD", "ROCR_PW"], "planted-secret")
    secrets |= {"AMDGPU_MIRROR": "https://me:planted-secret@mirror.test/a", "HIP_DB": "user=me;password=planted-secret"}
    steering = {"HIP_PATH": "/jobs/a@2/hip", "HSA_ENABLE_SDMA": "0", "HIP_LAUNCH_BLOCKING": "1", "CUDA_VISIBLE_DEVICES": "", "TSAN_OPTIONS": "verbosity=0"}
    words = [binary] if source == "binary" else ["--suite", "suite.toml"]
    run = sanrun.run("-j1", "-v", "--env", "THREADS=4", *words, env=job | secrets | steering)
    assert set(binary.details("DEPLOY_KEY")) == {"planted-secret"}
    files = [path for path in [*run.out.rglob("*"), job["GITHUB_STEP_SUMMARY"]] if path.is_file()]
    assert [path.name for path in files if b"planted-secret" in path.read_bytes()] == []
    assert "planted-secret" not in run.console
    environment = run.results["binaries"][0]["environment"]
    assert steering.items() <= environment["inherited"].items()
    assert environment["set"]["THREADS"] == "4" and "ASAN_OPTIONS" in environment["set"]


def test_run_timeout_writes_every_report(sanrun, one_scripted, job):
    binary = one_scripted(around("hang"))
    everything = {path.name for path in sanrun.run("--filter", "S.Before", binary).out.iterdir()}
    run = sanrun.run("-j1", "--run-timeout", "5s", binary, env=job)
    assert {path.name for path in run.out.iterdir()} == everything
    assert run.code == 3 and "2 not run" in commands_in(run.stdout)[0][2]
    [sarif] = json.loads((run.out / "findings.sarif").read_text())["runs"]
    assert sarif["invocations"] == [{"executionSuccessful": False}]
