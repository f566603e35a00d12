"""Device faults and device leaks, with the stand-in for HIP's runtime."""

import re
import subprocess

import pytest
from support.builder import ROOT
from support.scripted import around
from support.standin import WITH_HIP, gpu_machine

FAULT = "Memory access fault by GPU node-1 (Agent handle: 0x55d0) on address 0x7f00. Reason: Unknown."
FAIL_ON_LEAKS = ("--device-leaks", "fail")


@pytest.fixture
def on_gpu(sanrun, tmp_path):
    return lambda *words, gpus=1, **variables: sanrun.run(*words, env=gpu_machine(tmp_path, gpus) | variables)


def test_clean_gpu_run_is_quiet(on_gpu, scripted):
    run = on_gpu(*FAIL_ON_LEAKS, scripted({"S.A": "gpu_use", "S.B": "gpu_use_all_kinds"}, **WITH_HIP))
    assert run.verdicts == (0, {}) and run.findings == [] and run.warnings == ""


def test_device_leak_is_pinned_on_its_test(on_gpu, scripted):
    run = on_gpu(*FAIL_ON_LEAKS, scripted(around("gpu_leak; gpu_leak"), **WITH_HIP))
    assert run.verdicts == (1, {"S.Subject": "failed"}) and run.tests["S.Subject"]["confirmed"]
    [leak] = run.findings
    assert (leak["tool"], leak["kind"], leak["bytes"], leak["objects"]) == ("gpu", "device-leak", 8192, 2)
    assert leak["function"] == "leak_device_buffer" and leak["file"].endswith("gpu_steps.cpp")
    assert "hipMalloc" in run.junit_text("S.Subject")


def test_device_leak_only_warns_by_default(on_gpu, one_scripted):
    binary = one_scripted(around("gpu_leak"), main="gpu_leak_kind stream", **WITH_HIP)
    run = on_gpu(binary)
    assert run.verdicts == (0, {}) and "--device-leaks fail" in run.warnings
    assert sorted((leak["gates"], leak["tests"]) for leak in run.findings) == [(False, []), (False, ["fixture::S.Subject"])]
    assert on_gpu("--device-leaks", "off", binary).findings == []


def test_every_kind_of_device_object_is_followed(on_gpu, one_scripted):
    tests = {f"S.{kind}": f"gpu_leak_kind {kind}" for kind in ["managed", "async", "stream", "event"]}
    run = on_gpu(*FAIL_ON_LEAKS, one_scripted(tests | {"S.Fine": "gpu_use"}, **WITH_HIP))
    assert run.verdicts == (1, dict.fromkeys(tests, "failed"))


def test_what_is_released_later_is_no_leak(on_gpu, scripted):
    tests = {"S.Resets": "gpu_leak; gpu_reset", "S.Caches": "gpu_fill_cache; at_exit gpu_free_cache"}
    assert on_gpu(*FAIL_ON_LEAKS, scripted(tests, **WITH_HIP)).verdicts == (0, {})


def test_reset_releases_only_its_own_device(on_gpu, one_scripted):
    binary = one_scripted({"S.A": "gpu_leak; gpu_select 1; gpu_reset"}, **WITH_HIP)
    assert on_gpu(*FAIL_ON_LEAKS, "--gpus-per-test", "2", binary, gpus=2).verdicts == (1, {"S.A": "failed"})


@pytest.mark.parametrize("sanitize", ["address", None])
def test_device_leak_before_a_crash_is_not_lost(on_gpu, one_scripted, sanitize):
    binary = one_scripted({"S.Leaks": "gpu_leak", "S.Fine": "gpu_use", "S.Dies": "abort"}, sanitize=sanitize, **WITH_HIP)
    run = on_gpu(*FAIL_ON_LEAKS, binary)
    assert run.verdicts == (1, {"S.Leaks": "failed", "S.Dies": "crashed"})
    assert [leak["function"] for leak in run.findings] == ["leak_device_buffer"]


def test_leak_that_lsan_also_sees_is_one_finding(on_gpu, scripted):
    run = on_gpu(*FAIL_ON_LEAKS, scripted(around("gpu_leak_kind pinned"), **WITH_HIP))
    assert run.verdicts == (1, {"S.Subject": "failed"}) and run.kinds == ["memory-leak"]


def test_only_rules_of_their_own_kind_hide_device_leaks(on_gpu, one_scripted, tmp_path):
    binary = one_scripted(around("gpu_leak_kind pinned"), **WITH_HIP)
    (tmp_path / "host.supp").write_text("leak:libamdhip64.so\n")
    assert on_gpu(*FAIL_ON_LEAKS, "--suppressions", "host.supp", binary).kinds == ["device-leak"]
    (tmp_path / "both.supp").write_text("leak:libamdhip64.so\ndevice-leak:leak_other_kind\n")
    run = on_gpu(*FAIL_ON_LEAKS, "--suppressions", "both.supp", binary)
    assert run.verdicts == (0, {}) and [rule["hits"] for rule in run.results["suppressions"]] == [1, 1]


@pytest.mark.parametrize("fault, status", [("abort", "crashed"), ("quiet", "failed")])
def test_late_fault_lands_on_the_test_that_launched_the_kernel(on_gpu, scripted, fault, status):
    tests = {"S.Before": "gpu_use", "S.Wild": "gpu_wild_kernel", "S.After": "gpu_use", "S.AlsoWild": "gpu_wild_kernel"}
    run = on_gpu(scripted(tests, **WITH_HIP), STANDIN_HIP_FAULT=fault)
    assert run.verdicts == (1, {"S.Wild": status, "S.AlsoWild": status})
    assert [(found["tool"], found["kind"], len(found["tests"])) for found in run.findings] == [("gpu", "memory-fault", 1)] * 2
    assert run.tests["S.Wild"]["confirmed"] and len(run.tests["S.After"]["attempts"]) == 1


def test_wait_can_be_switched_off_and_never_opens_a_gpu(on_gpu, one_scripted, tmp_path):
    log = tmp_path / "waits"
    binary = one_scripted({"S.Idle": "", "S.Works": "gpu_use"}, **WITH_HIP)
    assert on_gpu("--filter", "S.Idle", binary, STANDIN_HIP_LOG=log).code == 0
    assert on_gpu("--no-device-wait", binary, STANDIN_HIP_LOG=log).code == 0
    assert not log.exists()
    assert on_gpu(binary, STANDIN_HIP_LOG=log).code == 0
    assert log.exists()


def test_wait_needs_no_known_call(on_gpu, one_scripted):
    run = on_gpu(one_scripted(around("gpu_wild_kernel_another_way"), **WITH_HIP))
    assert run.verdicts == (1, {"S.Subject": "crashed"}) and run.kinds == ["memory-fault"]


@pytest.mark.parametrize("ending", ["gpu_end_capture", "gpu_destroy_stream"])
def test_wait_pauses_while_a_stream_is_captured(on_gpu, one_scripted, ending):
    tests = {"S.Within": "", "S.Ends": ending, "T.Wild": "gpu_wild_kernel"}
    run = on_gpu("-j1", one_scripted(tests, suite_setup={"S": "gpu_begin_capture"}, **WITH_HIP))
    assert run.verdicts == (1, {"T.Wild": "crashed"})


def test_memory_error_of_the_runtime_is_a_finding(sanrun, one_scripted):
    line = "Memory critical error by agent node-0 (Agent handle: 0x55d0) on address 0x7f00. Reason: Memory in use. "
    run = sanrun.run(one_scripted(around(f"die_saying {line}")))
    assert run.verdicts == (1, {"S.Subject": "crashed"}) and run.kinds == ["memory-fault"]


def test_wait_leaves_the_last_error_alone(on_gpu, one_scripted):
    binary = one_scripted({"S.A": "gpu_use; gpu_leave_error"}, suite_teardown={"S": "gpu_log_last_error"}, **WITH_HIP)
    assert on_gpu(binary).code == 0
    assert binary.details("last error") == ["101"]


def test_fault_with_no_test_name_in_the_log(sanrun, one_scripted, mode):
    run = sanrun.run("-j1", *mode, one_scripted(around(f"thread die_saying {FAULT}"), main="remove_printer"))
    assert run.verdicts == (1, {"S.Subject": "crashed"})
    assert [(found["kind"], found["tests"]) for found in run.findings] == [("memory-fault", ["fixture::S.Subject"])]


def test_printed_fault_in_a_green_test_changes_nothing(on_gpu, one_scripted):
    run = on_gpu(one_scripted(around(f"gpu_use; print {FAULT}"), **WITH_HIP))
    assert run.verdicts == (0, {}) and run.findings == []


def test_one_allocation_failure_is_one_red_test(on_gpu, one_scripted):
    tests = {"S.Greedy": f"gpu_use {16 << 30}"} | {f"S.Next{index}": "gpu_use" for index in range(100)}
    run = on_gpu(one_scripted(tests, **WITH_HIP))
    assert run.verdicts == (1, {"S.Greedy": "failed"})
    assert f"out of memory for {16 << 30} bytes" in run.junit_text("S.Greedy")


def test_wrappers_work_in_front_of_the_real_runtime(sanrun, one_scripted):
    binary = one_scripted({"S.A": "gpu_try_malloc"}, **WITH_HIP)
    assert sanrun("exec", "--env", "ASAN_OPTIONS=detect_leaks=0", "--", binary).code == 0
    run = sanrun.run("--env", "ASAN_OPTIONS=detect_leaks=0", binary)
    assert run.verdicts == (0, {}) and "probe" not in run.warnings
    bare, probed = binary.details("malloc")
    assert bare == probed


def test_wrappers_have_the_signatures_of_the_real_headers(tmp_path):
    header = "#define __HIP_PLATFORM_AMD__\n#include <hip/hip_runtime_api.h>\n"
    (tmp_path / "real.c").write_text(header)
    subprocess.run(["gcc", "-w", "-fsyntax-only", "-aux-info", "real.txt", "real.c"], cwd=tmp_path, check=True)
    real = dict(re.findall(r"extern hipError_t (\w+) \((.*)\);", (tmp_path / "real.txt").read_text()))
    source = "".join((ROOT / "runner/probe/gpu" / name).read_text() for name in ("common_wrappers.inc", "hip_wrappers.cpp"))
    ours = dict(re.findall(r"^SANRUN_WRAPPER\((hip\w+)\)\s*\(([^)]*)\)", source.replace("_CALL_WRAPPER(", "_WRAPPER(hip"), re.M))
    newer = {"hipExtHostAlloc", "hipStreamBeginCaptureToGraph", "hipStreamBeginCapture_spt", "hipStreamEndCapture_spt"}
    assert set(ours) - set(real) <= newer and len(ours) > 30

    checks = [header, '#include "probe/gpu/calls.hpp"', "#include <type_traits>", "using namespace sanrun::probe;"]
    checks.append("static_assert(sizeof(PitchedPointer) == sizeof(hipPitchedPtr));")
    for name in set(ours) & set(real):
        mine = [parameter.rsplit(" ", 1)[0] for parameter in ours[name].split(",") if parameter]
        theirs = [parameter for parameter in real[name].split(",") if parameter != "void"]
        assert len(mine) == len(theirs), name
        for a, b in zip(mine, theirs):
            same = [f"{trait}<{a}> == {trait}<{b}>" for trait in ("std::is_pointer_v", "std::is_class_v")]
            checks.append(f'static_assert(sizeof({a}) == sizeof({b}) && {" && ".join(same)}, "{name}");')
    (tmp_path / "same.cpp").write_text("\n".join(checks))
    subprocess.run(["g++", "-std=c++20", "-w", "-fsyntax-only", f"-I{ROOT}/runner", "same.cpp"], cwd=tmp_path, check=True)


def test_fault_in_a_set_up_blames_no_test(on_gpu, one_scripted):
    binary = one_scripted({"S.A": "gpu_use", "T.B": "gpu_use"}, suite_setup={"S": "gpu_wild_kernel"}, **WITH_HIP)
    run = on_gpu(binary, STANDIN_HIP_FAULT="quiet")
    assert run.verdicts == (1, {"S.A": "not-run"}) and [found["suites"] for found in run.findings] == [["S"]]


def test_device_leaks_that_must_gate_but_cannot_be_seen_give_no_verdict(on_gpu, one_scripted):
    binary = one_scripted(around("gpu_leak"), start_of_main="start_afresh", **WITH_HIP)
    assert "device leaks in fixture are not found" in on_gpu(binary).warnings
    assert on_gpu(*FAIL_ON_LEAKS, binary).code == 3
