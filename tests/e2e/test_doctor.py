"""`sanrun doctor` on real sanitized binaries, with stand-ins for the kernel's files and the GPU runtimes."""

import json
import os
import shutil
import signal

import pytest
from support.runner import SANRUN
from support.scripted import passing
from support.topology import GPU_MEMORY, amd_uuid, make_nvidia_sysroot, make_sysroot, nvidia_uuid, write

HIP = "libamdhip64.so.7"
GFX90A_CODE = """
struct [[gnu::packed]] Bundle {
  char magic[24];
  unsigned long count, offset, size, length;
  char id[39];
};
extern "C" int hipDeviceSynchronize();
[[gnu::used]] static auto* uses_hip = hipDeviceSynchronize;
[[gnu::used, gnu::section(".hip_fatbin"), gnu::aligned(4096)]] static const Bundle bundle = {
    {'_','_','C','L','A','N','G','_','O','F','F','L','O','A','D','_','B','U','N','D','L','E','_','_'},
    1, 94, 1, 38, "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+"};
"""


class Checkup:
    def __init__(self, outcome):
        self.code = outcome.code
        self.json = json.loads(outcome.stdout)
        self.checks = self.json["checks"]
        self.devices = self.json["devices"]
        assert all(bool(check["remedy"]) == (check["level"] != "ok") for check in self.checks)
        assert self.code == (3 if self.topics("error") else 0)

    def topics(self, level):
        return [check["topic"] for check in self.checks if check["level"] == level]

    @property
    def faults(self):
        return [(check["level"], check["topic"]) for check in self.checks if check["level"] != "ok"]

    def text(self, topic):
        return "\n".join(f"{check['text']}; {check['remedy']}" for check in self.checks if check["topic"] == topic)

    def origin(self, name, part=""):
        [origin] = [each["origin"] for each in self.json["settings"] if each["name"] == name and part in each["value"]]
        return origin


@pytest.fixture
def doctor(sanrun, tmp_path):
    """Unless `env` says otherwise, the machine has no GPU."""

    def ask(*words, env=None, **how):
        env = {"SANRUN_SYSROOT": tmp_path / "bare"} | (env or {})
        return Checkup(sanrun("doctor", "--json", *words, env=env, **how))

    return ask


def gpu_runtime(toolchain, name, sanitize=None):
    return toolchain.build_library(name, "copying_gpu.cpp", sanitize=sanitize, link_flags=[f"-Wl,-soname,{name}"])


def hip_binary(install, runtime):
    flags = [runtime, f"-Wl,-rpath,{runtime.parent}"]
    return install(passing(2), sources=[GFX90A_CODE], link_flags=flags)


@pytest.fixture
def amd(one_toolchain, tmp_path):
    library_path = {"LD_LIBRARY_PATH": gpu_runtime(one_toolchain, HIP).parent}
    return lambda **machine: make_sysroot(tmp_path / "root", **machine) | library_path


@pytest.fixture
def nvidia(one_toolchain, tmp_path):
    library_path = {"LD_LIBRARY_PATH": gpu_runtime(one_toolchain, "libcuda.so.1").parent}
    return lambda **machine: make_nvidia_sysroot(tmp_path / "root", **machine) | library_path


def test_healthy_binary_passes_and_runs_no_test(doctor, scripted):
    binary = scripted(passing(3))
    checkup = doctor("--require", "asan", "--suppressions", "rocm-runtime", binary)
    assert checkup.faults == []
    assert {"runtime", "start", "probe", "canary", "symbolizer", "ptrace"} <= set(checkup.topics("ok"))
    assert "was reported" in checkup.text("canary") and "3 tests" in checkup.text("start")
    assert binary.ran == []


def test_canary_names_the_rule_that_hides_every_leak(doctor, scripted, tmp_path):
    checkup = doctor("--suppressions", write(tmp_path, "wide.supp", "leak:malloc\n"), scripted(passing(1)))
    assert checkup.topics("error") == ["canary"]
    assert "leak:malloc" in checkup.text("canary")


def test_canary_sees_a_binary_that_skips_its_leak_check(doctor, one_scripted):
    checkup = doctor(one_scripted(passing(1), end_of_main="_exit 0"))
    assert checkup.topics("error") == ["canary"]


def test_leak_checks_that_the_user_switched_off_are_a_warning(doctor, one_scripted):
    checkup = doctor(one_scripted(passing(1)), env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert checkup.code == 0 and "canary" in checkup.topics("warning")


def test_symbolizer_that_does_not_work(doctor, scripted, toolchain, tmp_path):
    if not toolchain.is_clang:
        pytest.skip("GCC's runtime needs no symbolizer")
    broken = write(tmp_path, "llvm-symbolizer", "#!/bin/sh\nwhile read -r _; do printf '??\\n??:0:0\\n\\n'; done\n")
    broken.chmod(0o755)
    checkup = doctor(scripted(passing(1)), env={"ASAN_SYMBOLIZER_PATH": broken})
    assert checkup.faults == [("warning", "symbolizer")]


def test_binary_that_cannot_start_leaves_the_others_checked(doctor, one_scripted):
    checkup = doctor(one_scripted(passing(1), name="dead", main="abort"), one_scripted(passing(1), name="fine"))
    assert checkup.faults == [("error", "start")]
    assert "fine was reported" in checkup.text("canary")


def test_missing_sanitizer_is_an_error_only_if_required(doctor, one_scripted):
    binary = one_scripted(passing(1), sanitize=None, link_sanitize="address")
    assert doctor(binary).faults == [("warning", "build")]
    assert doctor("--require", "asan", binary).topics("error") == ["runtime"]


@pytest.mark.plain_sanrun
def test_denied_ptrace(doctor, one_scripted):
    checkup = doctor(one_scripted(passing(1)), wrapper=["strace", "-f", "-e", "trace=none", "-o", "/dev/null"])
    assert checkup.topics("error") == ["ptrace"]


@pytest.mark.plain_sanrun
def test_address_space_limit(doctor, one_scripted):
    checkup = doctor(one_scripted(passing(1)), wrapper=["prlimit", f"--as={8 << 30}"])
    assert checkup.topics("error") == ["address space", "start"]
    assert "8192 MiB" in checkup.text("address space")


def test_kernel_settings(doctor, tmp_path):
    write(tmp_path, "bare/proc/sys/vm/overcommit_memory", "2\n")
    write(tmp_path, "bare/proc/sys/vm/mmap_rnd_bits", "32\n")
    write(tmp_path, "bare/proc/sys/kernel/yama/ptrace_scope", "3\n")
    assert doctor(env={"HSA_XNACK": "on"}).topics("warning") == ["overcommit", "aslr", "ptrace", "xnack"]


def test_no_gpu_is_an_error_only_where_one_is_needed(doctor, one_scripted, one_toolchain):
    plain = doctor()
    assert plain.faults == [] and "was reported" in plain.text("canary")
    assert doctor("--require", "gpu").faults == [("error", "gpu")]
    assert doctor(hip_binary(one_scripted, gpu_runtime(one_toolchain, HIP))).faults == [("error", "gpu")]


def test_container_renumbers_the_gpus_that_it_may_use(doctor, amd):
    checkup = doctor(env=amd(gpus=12, denied=range(1, 9), without_render_file=[10]))
    assert checkup.faults == []
    assert [(gpu["index"], gpu["uuid"]) for gpu in checkup.devices] == list(enumerate(map(amd_uuid, [0, 9, 11])))
    assert {(gpu["arch"], gpu["memory_bytes"]) for gpu in checkup.devices} == {("gfx90a", GPU_MEMORY)}


@pytest.mark.parametrize(
    ("machine", "variables", "cause"),
    [
        ({}, {"ROCR_VISIBLE_DEVICES": 1, "HIP_VISIBLE_DEVICES": 1}, "that ROCR_VISIBLE_DEVICES leaves"),
        ({}, {"CUDA_VISIBLE_DEVICES": ""}, "set but empty"),
        ({"partitions": 2}, {"ROCR_VISIBLE_DEVICES": amd_uuid(0)}, "2 partitions share"),
        ({"gpus": 2, "denied": [0, 1]}, {}, "--device /dev/dri"),
    ],
)
def test_why_no_gpu_is_left(doctor, amd, machine, variables, cause):
    checkup = doctor("--require", "gpu", env=amd(**machine) | variables)
    assert checkup.faults == [("error", "gpu")] and cause in checkup.text("gpu")


@pytest.mark.plain_sanrun
def test_user_outside_the_render_group(doctor, amd, tmp_path):
    env = amd(gpus=2)
    (tmp_path / "root/dev/dri/renderD129").chmod(0)
    # Root opens any file, unless it gives that up.
    wrapper = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.getuid() == 0 else []
    checkup = doctor("--require", "gpu", env=env, wrapper=wrapper)
    assert checkup.devices == [] and "usermod -aG" in checkup.text("gpu")


@pytest.mark.parametrize(
    ("vendor", "fault", "words"),
    [
        ("amd", "full", "hipMalloc failed: out of memory"),
        ("amd", "corrupt", "changed"),
        ("nvidia", "full", "cuMemAlloc"),
    ],
)
def test_sick_gpu_is_named_among_healthy_ones(doctor, request, vendor, fault, words):
    env = request.getfixturevalue(vendor)(gpus=3) | {"GPU_FAULT": f"1 {fault}"}
    checkup = doctor(env=env)
    assert [check["level"] for check in checkup.checks if check["topic"] == "health"] == ["ok", "error", "ok"]
    assert words in checkup.text("health")


def test_hung_gpu_meets_its_time_limit_or_is_left_out(doctor, amd):
    env = amd(gpus=2) | {"GPU_FAULT": "1 hang"}
    assert doctor("--gpus", "1", "--health-timeout", "0.2", env=env).faults == [("error", "health")]
    assert doctor("--gpus", "0", env=env).faults == []


def test_runtime_that_cannot_be_loaded_makes_no_gpu_sick(doctor, tmp_path):
    write(tmp_path, "lib/libcuda.so.1", "not a library")
    checkup = doctor(env=make_nvidia_sysroot(tmp_path / "root", gpus=1) | {"LD_LIBRARY_PATH": tmp_path / "lib"})
    assert checkup.faults == [("warning", "health")] and "libcuda.so.1" in checkup.text("health")


@pytest.mark.parametrize(
    ("machine", "uuids"),
    [
        ({"gpus": 4, "files": [3]}, [nvidia_uuid(3)]),
        ({"gpus": 1, "files": [0, 1, 2]}, [nvidia_uuid(0)]),
        ({"files": [5], "described": False}, [""]),
        ({"model": ["T4", "H100"]}, ["", ""]),
    ],
)
def test_nvidia_machine_that_shows_only_a_part(doctor, nvidia, machine, uuids):
    checkup = doctor(env=nvidia(**machine))
    assert checkup.faults == []
    assert [(gpu["index"], gpu["uuid"]) for gpu in checkup.devices] == list(enumerate(uuids))


def test_health_is_checked_with_the_binarys_own_instrumented_runtime(doctor, scripted, toolchain, tmp_path):
    runtime = gpu_runtime(toolchain, HIP, sanitize="address" if toolchain.has_shared_runtime else None)
    checkup = doctor(hip_binary(scripted, runtime), env=make_sysroot(tmp_path / "root", gpus=1))
    assert checkup.faults == [] and {"health", "targets", "xnack"} <= set(checkup.topics("ok"))
    assert checkup.origin("HSA_XNACK for fixture", "1") == "sanrun"


def test_without_a_binary_the_installed_rocm_is_used(doctor, one_toolchain, tmp_path):
    env = make_sysroot(tmp_path / "root", gpus=1)
    tree = tmp_path / "root/opt/rocm-7.0.0"
    write(tree, ".info/version", "7.0.0\n")
    (tree / "lib").mkdir()
    shutil.copy(gpu_runtime(one_toolchain, HIP), tree / "lib")
    checkup = doctor(env=env)
    assert checkup.faults == [] and "/opt" in checkup.origin("ROCm tree", str(tree))


@pytest.mark.parametrize(("archs", "level"), [(["gfx1201"], "error"), (["gfx1201", "gfx90a"], "warning")])
def test_code_that_does_not_fit(doctor, one_scripted, one_toolchain, amd, archs, level):
    checkup = doctor(hip_binary(one_scripted, gpu_runtime(one_toolchain, HIP)), env=amd(arch=archs))
    assert checkup.faults == [(level, "targets")] and "--offload-arch=gfx1201" in checkup.text("targets")


def test_driver_without_svm_and_a_job_for_another_family(doctor, amd):
    checkup = doctor(env=amd(gpus=1, svm=False) | {"AMDGPU_FAMILIES": "gfx94X-dcgpu"})
    assert checkup.faults == [("warning", "xnack"), ("warning", "targets")]


def test_settings_show_their_origins(doctor, one_scripted, tmp_path):
    (tmp_path / "rock/bin").mkdir(parents=True)
    env = {"SHARD_INDEX": 2, "TOTAL_SHARDS": 3, "THEROCK_BIN_DIR": "rock/bin", "ASAN_OPTIONS": "redzone=32"}
    checkup = doctor(one_scripted(passing(1)), "--env", "ASAN_OPTIONS=quarantine_size_mb=9", env=env)
    assert checkup.origin("shard", "2/3") == "SHARD_INDEX"
    assert checkup.origin("filter") == "default"
    assert checkup.origin("ROCm tree", str(tmp_path / "rock")) == "THEROCK_BIN_DIR"
    origins = [checkup.origin("ASAN_OPTIONS for fixture", key) for key in ("redzone", "quarantine", "halt_on_error")]
    assert origins == ["environment", "--env", "sanrun"]


def test_console_gives_each_fault_its_remedy(sanrun, amd):
    outcome = sanrun("doctor", "--require", "gpu", env=amd() | {"HIP_VISIBLE_DEVICES": "9\n::error::x"})
    lines = outcome.stdout.splitlines()
    [error] = [number for number, line in enumerate(lines) if line.startswith("error")]
    assert outcome.code == 3 and "remedy: use 0 to 7" in lines[error + 1] and "1 error" in lines[-1]
    assert not any(line.lstrip().startswith("::") for line in lines)


@pytest.mark.parametrize("words", [["--gpus", "9"], ["--require", "tpu"], ["--require", "asan"], ["absent"]])
def test_wrong_command(sanrun, amd, words):
    outcome = sanrun("doctor", *words, env=amd())
    assert (outcome.code, outcome.stdout) == (2, "") and words[-1] in outcome.stderr


def test_signal_ends_a_hung_check(sanrun, one_scripted):
    binary = one_scripted(passing(1), main="hang")
    process = sanrun.start("doctor", binary)
    binary.wait_for("launch")
    process.send_signal(signal.SIGINT)
    assert sanrun.finish(process).code == 128 + signal.SIGINT


def test_installation_without_its_checkers_says_what_was_not_tried(sanrun, one_scripted, amd, tmp_path):
    (tmp_path / "bin").mkdir()
    alone = shutil.copy(SANRUN, tmp_path / "bin")
    wrapper = ["sh", "-c", f'shift; exec "{alone}" "$@"', "sh"]
    checkup = Checkup(sanrun("doctor", "--json", one_scripted(passing(1)), env=amd(gpus=1), wrapper=wrapper))
    assert checkup.code == 0 and {"health", "canary"} <= set(checkup.topics("warning"))
