"""A program with no known framework is one test, judged by how it ends and by the reports of its family."""

import shutil

import pytest
from support.standin import gpu_machine


def script(folder, text, name="check.sh"):
    (folder / name).write_text(f"#!/bin/sh\n{text}\n")
    (folder / name).chmod(0o755)
    return f"./{name}"


@pytest.mark.parametrize(
    "bug, status, kinds",
    [("none", "passed", []), ("leak", "failed", ["memory-leak"]), ("use_after_free", "crashed", ["heap-use-after-free"])],
)
def test_one_launch_gives_the_verdict(sanrun, toolchain, mode, bug, status, kinds):
    run = sanrun.run(*mode, toolchain.build("one-bug", "one_bug.cpp", gtest=False), "--", bug)
    assert (run.statuses, run.kinds, run.results["processes"]) == ({"one-bug": status}, kinds, 1)
    assert all(finding["tests"] == ["one-bug::one-bug"] for finding in run.findings)


def test_report_that_the_program_survives(sanrun, toolchain, mode):
    program = toolchain.build("one-bug", "one_bug.cpp", sanitize="address,undefined", gtest=False)
    run = sanrun.run(*mode, program, "--", "overflow")
    assert (run.verdicts, run.kinds) == ((1, {"one-bug": "failed"}), ["signed-integer-overflow"])


@pytest.mark.parametrize("line", ["{} leak 2>/dev/null || true", "ASAN_OPTIONS= LSAN_OPTIONS= UBSAN_OPTIONS= {} leak"])
def test_script_owns_the_reports_of_what_it_starts(sanrun, one_toolchain, tmp_path, line):
    program = one_toolchain.build("one-bug", "one_bug.cpp", gtest=False)
    run = sanrun.run(script(tmp_path, line.format(program)))
    assert (run.verdicts, run.kinds) == ((1, {"check.sh": "failed"}), ["memory-leak"])


@pytest.mark.parametrize(
    "text, status, words",
    [("echo why; exit 3", "failed", "code 3"), ("kill -USR1 $$", "crashed", "SIGUSR1"), ("sleep 60", "timeout", "0.5 s")],
)
def test_endings(sanrun, tmp_path, text, status, words):
    run = sanrun.run("--timeout", "0.5s" if status == "timeout" else "1m", script(tmp_path, text))
    assert (run.verdicts, run.results["processes"]) == ((1, {"check.sh": status}), 1)
    assert words in run.junit_text("check.sh")


def test_it_gets_its_own_arguments_and_variables_but_no_shard(sanrun, tmp_path):
    program = script(tmp_path, 'echo "$#|$*|$GTEST_REPEAT|$GTEST_TOTAL_SHARDS" >seen')
    variables = {"GTEST_REPEAT": 2, "GTEST_TOTAL_SHARDS": 1, "GTEST_SHARD_INDEX": 0}
    assert sanrun.run(program, "--", "a b", "--gtest_shuffle", env=variables).code == 0
    assert (tmp_path / "seen").read_text() == "2|a b --gtest_shuffle|2|\n"


def test_listing_and_doctor_do_not_start_it(sanrun, tmp_path):
    program = script(tmp_path, "touch started")
    assert sanrun("list", program).stdout == "check.sh\n"
    assert "one test" in sanrun("doctor", program).stdout
    assert not (tmp_path / "started").exists()


def test_script_with_crlf_names_the_cause(sanrun, tmp_path):
    program = script(tmp_path, "true")
    (tmp_path / program).write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    run = sanrun.run(program)
    assert run.code == 1 and "#! line" in run.junit_text("check.sh")


@pytest.mark.plain_sanrun
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_leak_check_that_cannot_run_is_no_verdict(sanrun, one_toolchain, tmp_path):
    program = one_toolchain.build("one-bug", "one_bug.cpp", gtest=False)
    run = sanrun.run(script(tmp_path, f"strace -f -o /dev/null {program} leak || true"))
    assert run.verdicts == (3, {"check.sh": "not-run"})


GPU_PROGRAM = """
#include <cstdlib>
extern "C" int hipMalloc(void**, unsigned long);
struct Size { unsigned x = 1, y = 1, z = 1; };
extern "C" int hipLaunchKernel(const void*, Size, Size, void**, unsigned long, void*);
int main(int, char** words) {
  void* memory = nullptr;
  void* arguments[] = {&memory};
  if (words[1][0] == 'l') return hipMalloc(&memory, 4096);
  hipLaunchKernel(&memory, {}, {}, arguments, 0, nullptr);
  if (words[1][0] == 'e') std::exit(0);
}
"""


@pytest.mark.parametrize("what", ["leak", "return after a wild kernel", "exit after a wild kernel"])
def test_device_leak_and_late_fault(sanrun, toolchain, tmp_path, what):
    program = toolchain.build("on-gpu", GPU_PROGRAM, link_flags=["-lamdhip64"], gtest=False)
    variables = gpu_machine(tmp_path) | {"STANDIN_HIP_FAULT": "quiet"}
    run = sanrun.run("--device-leaks", "fail", program, "--", what, env=variables)
    assert run.verdicts == (1, {"on-gpu": "failed"})
    [finding] = run.findings
    assert (finding["tool"], finding["kind"] == "device-leak") == ("gpu", what == "leak")
