"""The shipped suites, each on a stand-in for its project's tree, with only the variables that its CI sets."""

import os
import shutil

import pytest
from support.builder import Toolchain, find_clang
from support.ctest import add_test, ctest_folder, discovered
from support.scripted import install
from support.standin import WITH_HIP, standin_folder
from support.topology import make_sysroot, write

# ROCm's compiler is Clang, and its ASan builds use the shared runtime.
ROCM_CLANG = Toolchain("clang-shared")


def write_program(folder, name, text):
    write(folder, name, text).chmod(0o755)


def rocm_tree(root):
    write(root, ".info/version", "7.14.0\n")
    (root / "bin").mkdir(exist_ok=True)
    (root / "lib").mkdir()
    shutil.copy(standin_folder() / "libamdhip64.so.5", root / "lib")
    return root


def therock_job(folder, test_type, arch="gfx90a", family=None, gpus=1, shard=(1, 1)):
    """The variables of a job in TheRock's style, on a machine with such GPUs."""
    return make_sysroot(folder / f"{arch}-x{gpus}", gpus, arch) | {
        "THEROCK_BIN_DIR": "./build/bin",
        "AMDGPU_FAMILIES": family or arch,
        "TEST_TYPE": test_type,
        "SHARD_INDEX": shard[0],
        "TOTAL_SHARDS": shard[1],
    }


def blamed(run):
    """Each finding's kind, with the names of its tests."""
    return sorted((found["kind"], *(id.split("::")[-1] for id in found["tests"])) for found in run.findings)


def listed(sanrun, suite, env):
    done = sanrun("list", "--suite", suite, env=env)
    assert done.code == 0
    return [line.split("::")[-1] for line in done.stdout.splitlines()]


# hipBLASLt and rocBLAS

GENTEST = """#!/usr/bin/python3
import os, shutil, sys
assert not os.environ.get("LD_PRELOAD")
shutil.copy(sys.argv[1], sys.argv[2])
"""
CATEGORIES = ["smoke", "quick", "pre_checkin", "nightly", "HMM", "stress", "multi_gpu", "known_bug"]


def case(name):
    return f"_/gemm_test.gemm/{name}"


def cases(**by_name):
    return {case(name): value for name, value in by_name.items()}


def data_text(tests):
    return "".join(f"{name}\t{step}\n" for name, step in tests.items())


def blas_tree(folder, library, tests, smoke_tests=None, **settings):
    """Unpacks ./build. `tests` maps names to one step each; tests/fixtures/blas_client.cpp has the habits."""
    root = rocm_tree(folder / "build")
    runtime = ROCM_CLANG.shared_asan_runtime()
    symbolizer = shutil.which(find_clang().replace("clang++", "llvm-symbolizer"))
    for place, file in {f"lib/clang/22/lib/linux/{runtime.name}": runtime, "bin/llvm-symbolizer": symbolizer}.items():
        (root / "lib/llvm" / place).parent.mkdir(parents=True)
        (root / "lib/llvm" / place).symlink_to(file)
    write(root, f"bin/{library}_gtest.data", data_text(tests))
    if library == "rocblas":
        write(root, "bin/rocblas_smoke.yaml", data_text(smoke_tests or tests))
        write_program(root, "bin/rocblas_gentest.py", GENTEST)
    return install(
        ROCM_CLANG,
        root / "bin",
        {},
        name=f"{library}-test",
        main=f"call start_as_{library}",
        sources=[*WITH_HIP["sources"], "blas_client.cpp"],
        link_flags=[*WITH_HIP["link_flags"], "-rdynamic"],
        **settings,
    )


def test_hipblaslt(sanrun, tmp_path):
    tests = cases(
        smoke_sound="gpu_use",
        smoke_leaks="leak",
        smoke_known_leak="leak_handle",
        smoke_faults="write_null",
        smoke_asserts="abort",
        smoke_wild_kernel="gpu_wild_kernel",
        smoke_too_large="call give_up_for_memory",
        smoke_xnack="log_variable HSA_XNACK",
        smoke_options="log_variable ASAN_OPTIONS",
        smoke_libraries="log_variable LD_LIBRARY_PATH",
    )
    binary = blas_tree(tmp_path, "hipblaslt", tests | cases(nightly_slow="fail", known_bug_smoke="fail"))
    write(tmp_path, "lsan.supp", "leak:leak_handle\n")
    job = therock_job(tmp_path, "quick", gpus=8) | {"ROCR_VISIBLE_DEVICES": "5"}

    run = sanrun.run("--suite", "hipblaslt", "--suppressions", "lsan.supp", env=job)

    crashed = cases(smoke_faults="crashed", smoke_asserts="crashed", smoke_wild_kernel="crashed")
    assert run.verdicts == (1, cases(smoke_leaks="failed", smoke_too_large="skipped") | crashed)
    assert run.tests.keys() == tests.keys()
    assert blamed(run) == [
        ("ABRT", case("smoke_asserts")),
        ("SEGV", case("smoke_faults")),
        ("memory-fault", case("smoke_wild_kernel")),
        ("memory-leak", case("smoke_leaks")),
    ]
    assert set(binary.details("HSA_XNACK")) == {"1"}
    llvm = tmp_path / "build/lib/llvm"
    assert {"quarantine_size_mb=600", "detect_odr_violation=0"} <= set(binary.details("ASAN_OPTIONS")[0].split(":"))
    assert f"{llvm}/bin/llvm-symbolizer" in binary.details("ASAN_OPTIONS")[0]
    assert f"{llvm}/lib/clang/22/lib/linux" in binary.details("LD_LIBRARY_PATH")[0]


def test_doctor_checks_hipblaslt_with_the_suites_settings(sanrun, tmp_path):
    blas_tree(tmp_path, "hipblaslt", cases(smoke_sound="gpu_use"))
    checked = sanrun("doctor", "--suite", "hipblaslt", env=therock_job(tmp_path, "quick"))
    assert checked.code == 0 and "quarantine_size_mb=600" in checked.stdout


def test_hipblaslt_on_gfx942_reports_but_does_not_gate(sanrun, tmp_path):
    blas_tree(tmp_path, "hipblaslt", cases(smoke_leaks="leak", smoke_sound="gpu_use"))
    run = sanrun.run("--suite", "hipblaslt", env=therock_job(tmp_path, "quick", "gfx942", "gfx94X-dcgpu"))
    assert run.verdicts == (0, cases(smoke_leaks="failed"))
    assert (run.results["verdict"], run.kinds) == ("failed", ["memory-leak"])


@pytest.mark.parametrize(("test_type", "prefix"), [("quick", "smoke"), ("standard", "pre_checkin")])
def test_rocblas(sanrun, tmp_path, test_type, prefix):
    steps = {"sound": "gpu_use", "leaks": "leak", "faults": "write_null", "too_large": "skip", "last": "gpu_use"}
    tests, smoke_tests = ({case(f"{set}_{name}"): steps[name] for name in steps} for set in ("pre_checkin", "smoke"))
    blas_tree(tmp_path, "rocblas", tests | cases(nightly_slow="fail", known_bug_quick="fail"), smoke_tests)

    run = sanrun.run("--suite", "rocblas", env=therock_job(tmp_path, test_type, "gfx942", "gfx94X-dcgpu"))

    statuses = dict(sound="passed", leaks="failed", faults="crashed", too_large="skipped", last="passed")
    assert (run.code, run.statuses) == (1, {case(f"{prefix}_{name}"): statuses[name] for name in steps})
    assert blamed(run) == [("SEGV", case(f"{prefix}_faults")), ("memory-leak", case(f"{prefix}_leaks"))]


@pytest.mark.parametrize("library", ["hipblaslt", "rocblas"])
def test_without_the_suite_a_caught_fault_blames_only_its_test(sanrun, tmp_path, library):
    binary = blas_tree(tmp_path, library, cases(before="gpu_use", faults="write_null", after="gpu_use"))
    run = sanrun.run(binary, env=therock_job(tmp_path, ""))
    assert run.verdicts == (1, cases(faults="failed"))
    assert "Received Segmentation fault signal" in run.junit_text(case("faults"))
    assert blamed(run) == [("memory-leak", case("faults"))]


@pytest.mark.parametrize("library", ["hipblaslt", "rocblas"])
def test_a_hang_is_a_timeout_and_not_the_binarys_alarm(sanrun, tmp_path, library):
    blas_tree(tmp_path, library, cases(smoke_hangs="hang"))
    job = therock_job(tmp_path, "quick") | {f"{library.upper()}_TEST_TIMEOUT": "1"}
    run = sanrun.run("--suite", library, "--timeout", "1.3s", env=job)
    assert run.verdicts == (1, cases(smoke_hangs="timeout"))


@pytest.mark.parametrize("library", ["hipblaslt", "rocblas"])
def test_asan_suites_need_a_gpu_and_compiled_in_checks(sanrun, tmp_path, library):
    binary = blas_tree(tmp_path, library, cases(smoke_sound="gpu_use"), sanitize=None, link_sanitize="address")
    without_gpu = sanrun.run("--suite", library, env=therock_job(tmp_path, "quick", gpus=0))
    without_checks = sanrun.run("--suite", library, env=therock_job(tmp_path, "quick"))
    assert (without_gpu.code, without_checks.code, binary.log("test")) == (3, 3, [])
    assert "--require asan" in without_checks.stderr


STANDARD = ["smoke", "quick", "pre_checkin"]
TIERS = {
    "hipblaslt": {
        ("", "quick", "smoke", "ffm-quick"): ["smoke"],
        ("standard", "pre_checkin", "ffm-standard"): STANDARD,
        ("comprehensive", "ffm-comprehensive"): [*STANDARD, "nightly"],
        ("full", "ffm-full"): [*STANDARD, "nightly", "HMM"],
        ("multi_gpu",): ["multi_gpu"],
    },
    "rocblas": {
        ("", "quick", "smoke", "ffm-quick", "ffm-standard", "ffm-comprehensive", "ffm-full"): ["generated"],
        ("standard", "pre_checkin"): ["quick", "pre_checkin"],
        ("comprehensive",): ["quick", "pre_checkin", "nightly"],
        ("full",): [*STANDARD, "nightly", "HMM", "multi_gpu"],
    },
}


@pytest.mark.parametrize("library", TIERS)
def test_every_test_type_selects_its_tier(sanrun, tmp_path, library):
    blas_tree(tmp_path, library, {case(name): "gpu_use" for name in CATEGORIES}, cases(generated="gpu_use"))
    for test_types, names in TIERS[library].items():
        for test_type in test_types:
            assert listed(sanrun, library, therock_job(tmp_path, test_type)) == list(map(case, names)), test_type


# rocWMMA

SKIPS = {"SKIP_REGULAR_EXPRESSION": "no ROCm-capable device;unsupported host device"}


@pytest.fixture
def rocwmma_tree(one_scripted, tmp_path):
    """A release build. Its CTest files name the binaries by relative paths."""
    rocm_tree(tmp_path / "build")
    binaries = {
        "gemm_test": {f"Gemm/Tile.Runs/{index}": "gpu_use" for index in range(120)} | {"Gemm.Wild": "gpu_wild_kernel"},
        "vector_test": {"Vector.Sound": "gpu_use", "Vector.Wrong": "fail", "Vector.Unsupported": "skip"},
        "map_util_test": {"Map.Flaky": "fail"},
        "regression_tests": {"Regression.Sound": "gpu_use", "Regression.Wild": "gpu_wild_kernel"},
    }
    for name, tests in binaries.items():
        one_scripted(tests, name=f"build/bin/{name}", sanitize=None, **WITH_HIP)
    folder = ctest_folder(
        tmp_path / "build/bin/rocwmma",
        *(add_test(name, f"../{name}", **SKIPS) for name in ("gemm_test", "vector_test", "map_util_test")),
        add_test("vector_test smoke", "../vector_test", "--emulation", "smoke", LABELS="ffm-quick;ffm-full"),
    )
    ctest_folder(folder / "regression", add_test("regression_tests", "../../regression_tests", **SKIPS))
    return binaries


def test_rocwmma_in_five_shards(sanrun, rocwmma_tree, tmp_path):
    jobs = [therock_job(tmp_path, "standard", "gfx1100", "gfx110X-all", shard=(index, 5)) for index in range(1, 6)]
    runs = [sanrun.run("--suite", "rocwmma", env=job) for job in jobs]

    names = sorted(name for run in runs for name in run.tests)
    assert names == sorted([*rocwmma_tree["gemm_test"], *rocwmma_tree["vector_test"]])
    not_passed = {name: status for run in runs for name, status in run.not_passed.items()}
    assert not_passed == {"Gemm.Wild": "crashed", "Vector.Wrong": "failed", "Vector.Unsupported": "skipped"}
    assert all(run.tests and run.code == bool(run.red) for run in runs)
    assert [found for run in runs for found in blamed(run)] == [("memory-fault", "Gemm.Wild")]


def test_rocwmma_smoke_run_takes_the_regression_folder(sanrun, rocwmma_tree, tmp_path):
    run = sanrun.run("--suite", "rocwmma", env=therock_job(tmp_path, "smoke", "gfx1103", "gfx110X-all"))
    assert (run.code, run.statuses) == (1, {"Regression.Sound": "passed", "Regression.Wild": "crashed"})


def test_rocwmma_that_refuses_its_gpu_is_not_green(sanrun, one_scripted, tmp_path):
    rocm_tree(tmp_path / "build")
    one_scripted({"S.A": "print unsupported host device; exit 1"}, name="build/bin/gemm_test", sanitize=None, **WITH_HIP)
    ctest_folder(tmp_path / "build/bin/rocwmma", add_test("gemm_test", "../gemm_test", **SKIPS))
    assert sanrun.run("--suite", "rocwmma", env=therock_job(tmp_path, "full")).code == 1


def test_simulator_needs_no_driver(sanrun, rocwmma_tree, tmp_path):
    make_sysroot(tmp_path / "model", 1, "gfx1250")
    topology = shutil.move(tmp_path / "model/sys/class/kfd/kfd/topology", tmp_path)
    job = therock_job(tmp_path, "ffm-quick", "gfx1250") | {"SANRUN_SYSROOT": tmp_path / "no driver"}
    run = sanrun.run("--suite", "rocwmma", env=job | {"HSA_MODEL_TOPOLOGY": topology})
    assert run.verdicts == (1, {"Vector.Wrong": "failed", "Vector.Unsupported": "skipped"})
    refused = sanrun.run("--suite", "rocwmma", env=job | {"HSA_MODEL_TOPOLOGY": tmp_path / "model"})
    assert refused.code == 3 and "HSA_MODEL_TOPOLOGY" in refused.stderr


def test_every_test_type_selects_its_rocwmma_entries(sanrun, rocwmma_tree, tmp_path):
    tiers = {
        ("", "quick", "regression"): ["regression_tests"],
        ("standard", "pre_checkin", "comprehensive"): ["gemm_test", "vector_test"],
        ("full",): ["gemm_test", "vector_test", "map_util_test"],
        ("ffm-quick", "ffm-standard", "ffm-comprehensive", "ffm-full"): ["vector_test"],
    }
    for test_types, binaries in tiers.items():
        for test_type in test_types:
            names = [name for binary in binaries for name in rocwmma_tree[binary]]
            assert sorted(listed(sanrun, "rocwmma", therock_job(tmp_path, test_type))) == sorted(names), test_type


@pytest.mark.parametrize(
    ("arch", "family"),
    [("gfx906", "gfx906-dgpu"), ("gfx1012", "gfx101X-dgpu"), ("gfx1030", "gfx103X-dgpu")]
    + [("gfx900", "gfx900-dgpu"), ("gfx90c", "gfx90c-igpu")],
)
def test_rocwmma_is_skipped_where_it_is_not_built(sanrun, tmp_path, arch, family):
    run = sanrun.run("--suite", "rocwmma", env=therock_job(tmp_path, "full", arch, family))
    assert (run.code, run.tests) == (0, {}) and "not built for this GPU" in run.console


# llama.cpp

BACKEND = """
extern "C" int hipMalloc(void**, unsigned long);
extern "C" int hipFree(void*);
extern "C" int multiply() {
  void* memory = nullptr;
  return hipMalloc(&memory, 64) + hipFree(memory);
}
"""
PLAIN_TEST = """
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
extern "C" int multiply();
void* volatile block;
void leak_context() { block = std::malloc(64); block = nullptr; }
int main(int count, char** words, char** variables) {
  if (count != 2) return 9;
  if (words[1] == std::string("leak")) std::thread(leak_context).join();
  std::ofstream file(std::string(words[1]) + ".env");
  for (char** variable = variables; *variable != nullptr; ++variable) file << *variable << '\\0';
  return multiply();
}
"""


def plain_program(toolchain, tree, path):
    """It needs a library that only `tree` has, and saves its environment under the name of its one argument."""
    linking = ["-lamdhip64", "-Wl,-soname,libhipblas.so.3"]
    library = toolchain.build_library("libhipblas.so.3", BACKEND, sanitize=None, link_flags=linking)
    shutil.copy(library, tree / "lib")
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(toolchain.build("plain-test", PLAIN_TEST, link_flags=[library], gtest=False), path)


def saved_environment(path):
    return dict(variable.split("=", 1) for variable in path.read_text().split("\0")[:-1])


def assert_uses_tree(environment, tree):
    assert (environment["ROCM_PATH"], environment["HIP_PATH"]) == (str(tree), str(tree))
    assert environment["PATH"].startswith(f"{tree}/bin:")
    assert f"{tree}/lib" in environment["LD_LIBRARY_PATH"].split(":")


@pytest.fixture
def llama_job(one_toolchain, tmp_path):
    """Lays out the checkout and a virtual environment, and gives the job's variables."""
    wheels = rocm_tree(tmp_path / "venv/lib/site-packages/_rocm_sdk_devel")
    write_program(tmp_path, "venv/bin/rocm-sdk", f'#!/bin/sh\ntest "$*" = "path --root" && echo {wheels}\n')
    program = plain_program(one_toolchain, wheels, tmp_path / "build-ci-release/bin/test-backend")
    ctest_folder(
        tmp_path / "build-ci-release",
        add_test("test-backend-ops", program, "ops", LABELS="main"),
        add_test("test-sampling", program, "leak", LABELS="main"),
        add_test("test-model-load", program, LABELS="model"),
    )
    (tmp_path / "temp").mkdir()
    return {"PATH": f"{tmp_path}/venv/bin:{os.environ['PATH']}", "RUNNER_TEMP": tmp_path / "temp"}


@pytest.mark.parametrize(
    ("arch", "blocking", "no_graphs"), [("gfx1151", "1", None), ("gfx1201", "0", "1"), ("gfx1100", None, None)]
)
def test_llama_cpp(sanrun, llama_job, tmp_path, arch, blocking, no_graphs):
    # A workflow's conditional expression leaves these empty on the other runners.
    left_empty = {"HIP_LAUNCH_BLOCKING": "", "GGML_CUDA_DISABLE_GRAPHS": ""}
    job = llama_job | left_empty | make_sysroot(tmp_path / "sysroot", 1, arch)

    run = sanrun.finish(sanrun.start("run", "--suite", "llama-cpp", env=job), tmp_path / "temp/sanrun-out")

    assert (run.code, run.statuses) == (1, {"test-backend-ops": "passed", "test-sampling": "failed"})
    assert blamed(run) == [("memory-leak", "test-sampling")]
    seen = saved_environment(tmp_path / "build-ci-release/ops.env")
    assert [seen.get(name) for name in left_empty] == [blocking, no_graphs]
    assert_uses_tree(seen, tmp_path / "venv/lib/site-packages/_rocm_sdk_devel")


@pytest.mark.parametrize("missing", ["dev/kfd", "dev/dri/renderD128"])
def test_llama_cpp_fails_early_without_a_device_file(sanrun, llama_job, tmp_path, missing):
    job = llama_job | make_sysroot(tmp_path / "sysroot", 1, "gfx1151")
    (tmp_path / "sysroot" / missing).unlink()
    done = sanrun("run", "--suite", "llama-cpp", env=job)
    assert done.code == 3 and "no GPU" in done.stderr
    assert list(tmp_path.glob("build-ci-release/*.env")) == []


# A CMake project on a versioned install


def test_cmake_project(sanrun, one_toolchain, one_scripted, tmp_path):
    rocm_tree(tmp_path / "sysroot/opt/rocm/core-7.15")
    tree = rocm_tree(tmp_path / "sysroot/opt/rocm/core-7.14")
    tests = {"Solver.Sound": "gpu_use", "Solver.Leaks": "leak", "Solver.Wild": "gpu_wild_kernel", "Solver.Last": ""}
    binary = one_scripted(tests, name="build/solver-test", **WITH_HIP)
    example = plain_program(one_toolchain, tree, tmp_path / "build/example")
    only_in_release = f'if(CTEST_CONFIGURATION_TYPE MATCHES Release)\n{add_test("example", example, "demo")}endif()\n'
    ctest_folder(tmp_path / "build", discovered(binary, tests), only_in_release)

    run = sanrun.run("--suite", "cmake-rocm", env=make_sysroot(tmp_path / "sysroot", 2) | {"ROCM_PATH": tree})

    assert run.verdicts == (1, {"Solver.Leaks": "failed", "Solver.Wild": "crashed"})
    assert run.tests.keys() == {*tests, "example"}
    assert blamed(run) == [("memory-fault", "Solver.Wild"), ("memory-leak", "Solver.Leaks")]
    seen = saved_environment(tmp_path / "build/demo.env")
    assert seen["HSA_XNACK"] == "1"
    assert_uses_tree(seen, tree)


# kfdtest

KFD_EXCLUDE = r"""
declare -A FILTER
EVERYWHERE=\
"-KFDMemoryTest.Huge:"\
"KFDHWSTest.*"
FILTER[gfx1100]="$EVERYWHERE:KFDQMTest.CuMask"
FILTER[gfx1170]="$EVERYWHERE:KFDEventTest.*"
"""
KFD_TESTS = {
    "KFDMemoryTest.Huge": "fail",
    "KFDMemoryTest.Ptrace": "log_variable HSA_DEBUG; log_variable ROCR_VISIBLE_DEVICES",
    "KFDHWSTest.Queues": "fail",
    "KFDQMTest.CuMask": "leak",
    "KFDQMTest.Xgmi": "print [          ] Skipping test: no second GPU",
    "KFDQMTest.Copy": "fail",
    "KFDEventTest.Signal": "write_null",
}
# kfdtest carries GoogleTest 1.6, which sends a failure's message in a write of its own, and only prints its list.
OLD_GOOGLETEST = """
#include <dlfcn.h>
#include <unistd.h>
#include <string>
namespace testing { extern std::string FLAGS_gtest_output; }
extern "C" void list_to_stdout_only() { testing::FLAGS_gtest_output = ""; }
ssize_t write(int file, const void* bytes, size_t size) {
  const auto real_write = reinterpret_cast<decltype(&write)>(dlsym(RTLD_NEXT, "write"));
  const std::string_view text(static_cast<const char*>(bytes), size);
  if (text.rfind("event=TestPartResult&", 0) != 0) return real_write(file, bytes, size);
  const size_t head = text.find("&message=") + 9;
  const ssize_t written = real_write(file, bytes, head);
  return written + real_write(file, &text[head], size - head);
}
"""


@pytest.fixture
def kfdtest(one_scripted, tmp_path):
    write(rocm_tree(tmp_path / "rocm"), "share/kfdtest/kfdtest.exclude", KFD_EXCLUDE)
    return one_scripted(
        KFD_TESTS,
        name="rocm/bin/kfdtest",
        main="print [          ] Profile: Full Test",
        listing="call list_to_stdout_only",
        sources=[OLD_GOOGLETEST],
        link_flags=["-rdynamic"],
    )


def kfd_job(folder, arch):
    return make_sysroot(folder / "sysroot", 2, arch) | {"ROCM_PATH": folder / "rocm"}


@pytest.mark.parametrize(
    ("arch", "red"), [("gfx1100", {"KFDEventTest.Signal": "crashed"}), ("gfx1170", {"KFDQMTest.CuMask": "failed"})]
)
def test_kfdtest(sanrun, kfdtest, tmp_path, arch, red):
    run = sanrun.run("--suite", "kfdtest", "--", "--node=2", env=kfd_job(tmp_path, arch))
    everywhere = {"KFDMemoryTest.Ptrace": "passed", "KFDQMTest.Xgmi": "skipped", "KFDQMTest.Copy": "failed"}
    assert (run.code, run.statuses) == (1, everywhere | red)
    assert "planted failure" in run.junit.find(".//testcase[@name='Copy']/failure").get("message")
    assert set(kfdtest.details("ROCR_VISIBLE_DEVICES")) == {"0,1"}
    assert (set(kfdtest.details("HSA_DEBUG")), set(kfdtest.details("argument"))) == ({"1"}, {"--node=2"})


def test_kfdtest_skips_in_many_words(sanrun, one_scripted, tmp_path):
    write(rocm_tree(tmp_path / "rocm"), "share/kfdtest/kfdtest.exclude", KFD_EXCLUDE)
    texts = ["Test is skipped", "Skip test", "skipping the test", "SVM API not supported"]
    skips = {f"S.Skips{index}": f"print {text}" for index, text in enumerate(texts)}
    one_scripted(skips | {"S.Runs": ""}, name="rocm/bin/kfdtest")
    run = sanrun.run("--suite", "kfdtest", env=kfd_job(tmp_path, "gfx1100"))
    assert run.verdicts == (0, dict.fromkeys(skips, "skipped"))


def test_kfdtest_works_where_hip_does_not_know_the_gpu(sanrun, kfdtest, tmp_path):
    job = kfd_job(tmp_path, "gfx1170") | {"STANDIN_HIP_FAILS": "0,1"}
    assert len(listed(sanrun, "kfdtest", job)) == 4
    assert sanrun.run("--suite", "kfdtest", env=job).statuses["KFDQMTest.Copy"] == "failed"


def test_kfdtest_refuses_a_gpu_without_an_entry(sanrun, kfdtest, tmp_path):
    run = sanrun.run("--suite", "kfdtest", env=kfd_job(tmp_path, "gfx1171"))
    assert (run.code, kfdtest.ran) == (2, []) and "gfx1171" in run.stderr
