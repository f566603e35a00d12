"""What people have met with sanitized tests on AMD GPUs, where no other file holds the whole case."""

import pytest
from support.builder import CACHE, call, compiler_version, digest, produce, source_file
from support.scripted import around
from support.standin import WITH_HIP, gpu_machine

# Only the kernel goes through hipcc, which is slow with GoogleTest's header.
KERNEL = """
#include <hip/hip_runtime.h>
__global__ void store_one(int* target) { *target = 1; }
void launch_store_one(int* target) { store_one<<<1, 1>>>(target); }
"""
HIP_TESTS = """
#define __HIP_PLATFORM_AMD__
#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>
void launch_store_one(int* target);
int* run_kernel() {
  int* memory = nullptr;
  EXPECT_EQ(hipMalloc(&memory, 64), hipSuccess);
  launch_store_one(memory);
  EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
  return memory;
}
TEST(Hip, Wild) { launch_store_one(nullptr); }
TEST(Hip, Leaks) { run_kernel(); }
TEST(Hip, Sound) { EXPECT_EQ(hipFree(run_kernel()), hipSuccess); }
TEST(Hip, HasXnack) { EXPECT_STREQ(getenv("HSA_XNACK"), "1"); }
"""


@pytest.fixture
def hip_program(one_toolchain):
    """A GoogleTest program under host ASan, whose kernel is built for gfx90a with XNACK."""
    flags = ["-O0", "-fPIC", "--offload-arch=gfx90a:xnack+", "-c", source_file(KERNEL)]
    output = CACHE / digest(compiler_version("hipcc"), flags) / "kernel.o"
    kernel = produce(output, lambda path: call("hipcc", *flags, "-o", path))
    return one_toolchain.build("hip-test", HIP_TESTS, link_flags=[kernel, "-lamdhip64"])


def test_real_kernel_launches_are_followed(sanrun, hip_program, tmp_path):
    run = sanrun.run("--device-leaks", "fail", hip_program, env=gpu_machine(tmp_path))
    assert run.verdicts == (1, {"Hip.Wild": "crashed", "Hip.Leaks": "failed"})
    blamed = {found["kind"]: found["tests"] for found in run.findings}
    assert blamed == {"memory-fault": ["hip-test::Hip.Wild"], "device-leak": ["hip-test::Hip.Leaks"]}


@pytest.mark.parametrize(("arch", "variables"), [("gfx1100", {}), ("gfx90a", {"HSA_XNACK": "0"})])
def test_code_that_cannot_fit_is_refused_before_the_run(sanrun, hip_program, tmp_path, arch, variables):
    run = sanrun.run(hip_program, env=gpu_machine(tmp_path, arch=arch) | variables)
    assert (run.code, run.results) == (3, None)
    assert all(word in run.stderr for word in ["gfx90a:xnack+", arch, *variables])


def test_gpu_that_the_code_does_not_fit_is_left_out(sanrun, hip_program, tmp_path):
    machine = gpu_machine(tmp_path, arch=["gfx1036", "gfx90a"])
    run = sanrun.run("--filter", "Hip.Sound:Hip.HasXnack", hip_program, env=machine)
    assert run.verdicts == (0, {}) and "gfx1036" in run.warnings
    assert {(test["arch"], test["attempts"][0]["device"]) for test in run.tests.values()} == {("gfx90a", 1)}


# AMD's runtime reports from a thread of its own, to where all reports go, and prints no summary line.
DEVICE_REPORT = r"""
#include <sanitizer/common_interface_defs.h>
#include <unistd.h>
#include <cstdio>
extern "C" void report_from_device() {
  char text[600];
  snprintf(text, sizeof text,
           "==%d==ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 0 at pc 0x7f2a00001c40\n"
           "WRITE of size 8 in workgroup id (3,0,0)\n"
           "  #0 0x7f2a00001c40 in scale(double*) at /src/scale.hip:12:7\n\n"
           "Thread ids and accessed addresses:\n00 : 0x7f2a40000800\n\n"
           "0x7f2a40000800 is located 0 bytes after 2048-byte region [0x7f2a40000000,0x7f2a40000800)\n"
           "==%d==ABORTING",
           getpid(), getpid());
  __sanitizer_report_error_summary(text);
  _exit(1);
}
"""


def test_device_asan_report_is_pinned_on_its_test(sanrun, one_scripted, tmp_path, mode):
    linking = {"sources": [*WITH_HIP["sources"], DEVICE_REPORT], "link_flags": [*WITH_HIP["link_flags"], "-rdynamic"]}
    binary = one_scripted(around("gpu_use; thread call report_from_device"), **linking)
    run = sanrun.run(*mode, binary, env=gpu_machine(tmp_path))
    assert run.verdicts == (1, {"S.Subject": "crashed"})
    [found] = run.findings
    assert (found["tool"], found["kind"], found["function"], found["line"]) == ("asan", "heap-buffer-overflow", "scale", 12)
    assert found["tests"] == ["fixture::S.Subject"] and "on amdgpu device 0" in run.junit_text("S.Subject")


BAD_DESTRUCTOR = """
#include <cstdlib>
struct Runtime {
  char* table = static_cast<char*>(malloc(64));
  bool is_open = false;
  ~Runtime() { free(table + (is_open ? 8 : 0)); }
} runtime;
extern "C" void open_runtime() { runtime.is_open = true; }
"""


def test_bad_free_in_a_static_destructor_is_red_and_readable(sanrun, one_scripted):
    binary = one_scripted(around("chdir /; call open_runtime"), sources=[BAD_DESTRUCTOR], link_flags=["-rdynamic"])
    run = sanrun.run("-j1", binary)
    assert run.verdicts == (1, {})
    assert [(found["kind"], found["function"], found["tests"]) for found in run.findings] == [
        ("bad-free", "Runtime::~Runtime", [])
    ]


def test_rule_by_function_matches_though_the_user_switched_symbols_off(sanrun, one_scripted, tmp_path):
    (tmp_path / "known.supp").write_text("leak:leak_workspace\n")
    run = sanrun.run("--suppressions", "known.supp", one_scripted(around("leak")), env={"ASAN_OPTIONS": "symbolize=0"})
    assert run.verdicts == (0, {}) and "symbolize=0" in run.warnings
    assert [rule["hits"] for rule in run.results["suppressions"]] == [1]
