"""Several processes on one stand-in GPU, which may have memory for fewer."""

import pytest
from support.ctest import add_test, ctest_folder
from support.standin import WITH_HIP, gpu_machine

AUTO = ("--jobs-per-gpu", "auto", "-j4")


def small_gpu(tmp_path, processes):
    (tmp_path / "shares").mkdir()
    for share in range(processes):
        (tmp_path / "shares" / str(share)).touch()
    return gpu_machine(tmp_path) | {"STANDIN_HIP_MEMORY": tmp_path / "shares"}


def most_at_once(run):
    starts = {event["process"]: event["at_seconds"] for _, event in run.launches("batch")}
    ends = {event["process"]: event["at_seconds"] for event in run.events("process_end")}
    return max(sum(starts[other] <= start < ends[other] for other in starts) for start in starts.values())


def eight(steps):
    return {f"S.T{index}": f"{steps}; sleep 0.05" for index in range(8)}


def was_crowded(run):
    return any(event["crowded_gpu"] for event in run.events("process_end"))


def test_auto_fills_the_gpu(sanrun, one_scripted, tmp_path):
    run = sanrun.run("--jobs-per-gpu", " Auto", "-j2", one_scripted(eight("gpu_use; sleep 0.1"), **WITH_HIP), env=gpu_machine(tmp_path))
    assert run.verdicts == (0, {}) and most_at_once(run) == 2 and not run.warnings


def test_auto_stays_within_the_hosts_memory(sanrun, one_scripted, tmp_path):
    machine = gpu_machine(tmp_path)
    (tmp_path / "sysroot/proc").mkdir(exist_ok=True)
    (tmp_path / "sysroot/proc/meminfo").write_text("MemTotal: 99999999 kB\nMemAvailable:   2000000 kB\n")
    run = sanrun.run(*AUTO, one_scripted(eight("gpu_use"), **WITH_HIP), env=machine)
    assert run.verdicts == (0, {}) and most_at_once(run) == 1


@pytest.mark.parametrize("reaction", ["fail", "skip", "write_null", "abort"])
@pytest.mark.parametrize("flags", [AUTO, ("--jobs-per-gpu", "3")])
def test_no_test_is_red_or_skipped_for_its_neighbours_memory(sanrun, one_scripted, tmp_path, reaction, flags):
    run = sanrun.run(*flags, one_scripted(eight(f"gpu_use_or {reaction}; gpu_await_refusal"), **WITH_HIP), env=small_gpu(tmp_path, 1))
    assert run.verdicts == (0, {}) and run.findings == [] and was_crowded(run)
    assert "again alone" in run.warnings


@pytest.mark.parametrize("place", [{"global_setup": "gpu_use"}, {"suite_setup": {"S": "gpu_use"}}, {"main": "gpu_use_or exit 1"}])
def test_nor_is_a_set_up(sanrun, one_scripted, tmp_path, place):
    run = sanrun.run(*AUTO, one_scripted(eight("gpu_use; gpu_await_refusal"), **place, **WITH_HIP), env=small_gpu(tmp_path, 1))
    assert run.verdicts == (0, {}) and was_crowded(run)


@pytest.mark.parametrize("framework", ["gtest", "plain"])
def test_nor_is_a_ctest_entry(sanrun, one_scripted, tmp_path, framework):
    binary = one_scripted({"S.T": "sleep 0.1"}, main="gpu_use_or exit 1; sleep 0.1", **WITH_HIP)
    folder = ctest_folder(tmp_path / "b", *(add_test(f"t{index}", binary) for index in range(4)))
    run = sanrun.run(*AUTO, "--framework", framework, "--ctest", folder, env=small_gpu(tmp_path, 1))
    assert run.code == 0 and [test["status"] for test in run.results["tests"]] == ["passed"] * 4


def test_what_is_red_alone_stays_red(sanrun, one_scripted, tmp_path):
    tests = eight("gpu_use") | {"S.T1": "gpu_use; fail", "S.T2": "gpu_use; leak", "S.T3": "use_after_free", "S.T7": "gpu_use 9999999999"}
    run = sanrun.run(*AUTO, one_scripted(tests, **WITH_HIP), env=small_gpu(tmp_path, 2))
    assert run.verdicts == (1, {"S.T1": "failed", "S.T2": "failed", "S.T3": "crashed", "S.T7": "failed"})
    assert run.kinds == ["heap-use-after-free", "memory-leak"] and "out of memory" in run.junit_text("S.T7")


def test_gpu_that_its_neighbours_fill_is_not_sick(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.Holds": "gpu_use; gpu_await_refusal; sleep 0.3", "S.Fails": "sleep 0.2; fail"}, **WITH_HIP)
    run = sanrun.run("--jobs-per-gpu", "2", binary, env=small_gpu(tmp_path, 1))
    assert run.verdicts == (1, {"S.Fails": "failed"}) and "health check" not in run.console


def test_refusal_that_a_test_expects_costs_no_launch(sanrun, one_scripted, tmp_path):
    run = sanrun.run(*AUTO, one_scripted(eight("gpu_try_malloc"), **WITH_HIP), "--device-leaks", "off", env=small_gpu(tmp_path, 0))
    assert run.verdicts == (0, {}) and not run.launches("recheck", "witness")


def test_bad_count_is_refused(sanrun):
    run = sanrun.run("--jobs-per-gpu", "many", "/bin/true")
    assert run.code == 2 and "unless it is 'auto'" in run.stderr


@pytest.mark.slow
def test_long_idle_run_suggests_auto_once(sanrun, one_scripted, tmp_path):
    run = sanrun.run(one_scripted({"S.A": "gpu_use; sleep 16", "S.B": "sleep 15"}, **WITH_HIP), env=gpu_machine(tmp_path))
    assert run.console.count("--jobs-per-gpu auto") == 1
