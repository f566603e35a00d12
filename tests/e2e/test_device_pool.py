"""Which process gets which GPU, and what happens when one is sick."""

import pytest
from support.ctest import add_test, ctest_folder
from support.scripted import around
from support.standin import WITH_HIP, gpu_machine

HANG = "die_saying HW Exception by GPU node-4 (Agent handle: 0x1a76) reason :GPU Hang"


@pytest.fixture
def holding(one_scripted, tmp_path):
    """Tests that fail if another process has one of their devices."""

    def install(names):
        return one_scripted(dict.fromkeys(names, f"gpu_hold {tmp_path}; sleep 20"), **WITH_HIP)

    return install


def numbered(count):
    return [f"S.T{index}" for index in range(count)]


def devices_in(run):
    return {attempt["device"] for test in run.tests.values() for attempt in test["attempts"]}


@pytest.mark.parametrize("flags", [(), ("--isolate", "test", "-j", "16")])
def test_no_two_processes_share_a_gpu(sanrun, holding, tmp_path, flags):
    binary = holding(numbered(32))
    run = sanrun.run(*flags, binary, env=gpu_machine(tmp_path, 8))
    assert run.verdicts == (0, {}) and all(len(test["attempts"]) == 1 for test in run.tests.values())
    assert devices_in(run) == set(map(int, binary.details("devices"))) == set(range(8))
    assert {test["arch"] for test in run.tests.values()} == {"gfx90a"}


@pytest.mark.parametrize(
    "variables, flags, used",
    [
        ({"ROCR_VISIBLE_DEVICES": "2,5"}, (), {2, 5}),
        ({"ROCR_VISIBLE_DEVICES": "2,5", "HIP_VISIBLE_DEVICES": "1"}, (), {5}),
        ({"CUDA_VISIBLE_DEVICES": "3,4,6"}, ("--gpus", "4,6"), {4, 6}),
    ],
)
def test_inherited_devices_are_the_only_ones_used(sanrun, one_scripted, tmp_path, variables, flags, used):
    steps = f"gpu_hold {tmp_path}; log_variable HIP_VISIBLE_DEVICES; log_variable CUDA_VISIBLE_DEVICES"
    binary = one_scripted(dict.fromkeys(numbered(8), steps), **WITH_HIP)
    run = sanrun.run(*flags, binary, env=gpu_machine(tmp_path, 8) | variables)
    assert run.code == 0 and devices_in(run) == set(map(int, binary.details("devices"))) == used
    assert set(binary.details("HIP_VISIBLE_DEVICES") + binary.details("CUDA_VISIBLE_DEVICES")) == {"(unset)"}


def test_no_gpu_is_a_warning_unless_one_is_required(sanrun, one_scripted, tmp_path):
    binary = one_scripted(around(""), **WITH_HIP)
    machine = gpu_machine(tmp_path, 8) | {"ROCR_VISIBLE_DEVICES": "1", "HIP_VISIBLE_DEVICES": "1"}
    assert "HIP_VISIBLE_DEVICES" in sanrun.run(binary, env=machine).warnings
    refused = sanrun("run", "--require", "gpu", binary, env=machine)
    assert refused.code == 3 and "HIP_VISIBLE_DEVICES" in refused.stderr
    assert sanrun("run", "--gpus", "7", binary, env=gpu_machine(tmp_path, 8) | {"ROCR_VISIBLE_DEVICES": "2,5"}).code == 2


def test_jobs_per_gpu_lets_processes_share_one(sanrun, one_scripted, tmp_path):
    binary = one_scripted(dict.fromkeys(numbered(6), "sleep 20"))
    run = sanrun.run("--jobs-per-gpu", "3", binary, env=gpu_machine(tmp_path, 1))
    assert run.code == 0 and devices_in(run) == {0} and "3 jobs" in run.stdout


def test_tests_that_need_several_gpus(sanrun, holding, tmp_path):
    binary = holding([*numbered(8), "Multi.A", "Multi.B"])
    run = sanrun.run("--gpus-per-test", "Multi.*=3", binary, env=gpu_machine(tmp_path, 4))
    assert run.verdicts == (0, {})
    assert {name for name, test in run.tests.items() if len(test["attempts"][0].get("devices", [])) == 3} == {"Multi.A", "Multi.B"}


def test_hang_that_kills_its_neighbour_blames_only_the_test_that_hangs_alone(sanrun, one_scripted, tmp_path):
    tests = {"S.Hangs": HANG, "S.Neighbour": f"once {HANG}", "S.C": "", "S.D": ""}
    run = sanrun.run(one_scripted(tests, **WITH_HIP), env=gpu_machine(tmp_path, 2))
    assert run.verdicts == (1, {"S.Hangs": "crashed"})
    assert [(found["kind"], found["tests"]) for found in run.findings] == [("gpu-hang", ["fixture::S.Hangs"])]
    assert "S.Neighbour ran again alone" in run.warnings


@pytest.mark.parametrize("illness", ["STANDIN_HIP_HANGS", "STANDIN_HIP_FAILS"])
def test_sick_gpu_is_given_up_and_no_test_is_blamed(sanrun, one_scripted, tmp_path, illness):
    binary = one_scripted(dict.fromkeys(numbered(6), "gpu_use"), **WITH_HIP)
    limits = ("--timeout", "1.5s", "--startup-timeout", "2s")
    run = sanrun.run(*limits, binary, env=gpu_machine(tmp_path, 2) | {illness: "1"})
    assert run.verdicts == (0, {}) and "GPU 1 failed its health check" in run.warnings
    assert {test["attempts"][-1]["device"] for test in run.tests.values()} == {0}


def test_with_no_healthy_gpu_there_is_no_verdict(sanrun, one_scripted, tmp_path):
    binary = one_scripted(dict.fromkeys(numbered(6), "gpu_use"), **WITH_HIP)
    run = sanrun.run(binary, env=gpu_machine(tmp_path, 2) | {"STANDIN_HIP_FAILS": "0,1"})
    assert run.verdicts == (3, dict.fromkeys(numbered(6), "not-run")) and "no GPU is left" in run.console


def test_test_that_needs_a_gpu_that_has_fallen_sick_is_not_blamed(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.Both": "gpu_select 1; gpu_use", "S.Idle": ""}, **WITH_HIP)
    run = sanrun.run("--gpus-per-test", "2", binary, env=gpu_machine(tmp_path, 2) | {"STANDIN_HIP_FAILS": "1"})
    assert run.code == 3 and run.red == set() and run.statuses["S.Both"] == "not-run"


def test_ctest_entry_that_needs_a_gpu_that_has_fallen_sick_is_not_blamed(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.Both": "gpu_select 1; gpu_use"}, **WITH_HIP)
    folder = ctest_folder(tmp_path / "b", add_test("both", binary, RESOURCE_GROUPS="2,gpus:1"))
    run = sanrun.run("--ctest", folder, env=gpu_machine(tmp_path, 2) | {"STANDIN_HIP_FAILS": "1"})
    assert run.code == 3 and list(run.statuses.values()) == ["not-run"] and "too few healthy GPUs" in run.console
