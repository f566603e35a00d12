"""GPU runtimes that come with a plugin, into a program that does not link them."""

import pytest
from support.builder import Toolchain, source_file
from support.standin import gpu_machine

GCC = Toolchain("gcc-shared")
PLUGIN = """
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
void* memory;
extern "C" int sound() { return hipMalloc(&memory, 64) + hipFree(memory); }
extern "C" int forgets() { return hipMalloc(&memory, 64); }
extern "C" int wild() {
  void* nowhere = nullptr;
  void* arguments[] = {&nowhere};
  return hipLaunchKernel(&memory, 1, 1, arguments, 0, nullptr);
}
"""
CALL = """
#include <dlfcn.h>
#include <cstdlib>
int call(const char* name) {
  void* plugin = dlopen(getenv("PLUGIN"), RTLD_NOW | (getenv("IS_GLOBAL") ? RTLD_GLOBAL : RTLD_LOCAL));
  return reinterpret_cast<int (*)()>(dlsym(plugin, name))();
}
"""
STEPS = CALL + """
#include "script.hpp"
extern const Action gpu_actions[] = {{"plugin", [](const char* name) { if (call(name) != 0) perform("fail"); }}, {}};
"""
PLAIN = CALL + "int main(int, char** words) { return call(words[1]); }\n"


@pytest.fixture
def machine(tmp_path):
    return gpu_machine(tmp_path) | {"PLUGIN": GCC.build_library("plugin.so", PLUGIN, sanitize=None, link_flags=["-lamdhip64"])}


@pytest.mark.parametrize("scope", [{}, {"IS_GLOBAL": "1"}], ids=["local", "global"])
def test_hip_plugin_gets_the_wait_and_device_leaks_with_no_flag(sanrun, scripted, machine, scope):
    tests = {"S.Idle": ""} | {f"S.{name}": f"plugin {name}" for name in ("sound", "wild", "forgets")}
    run = sanrun.run("-j1", scripted(tests, sources=[STEPS]), env=machine | scope)
    assert run.verdicts == (1, {"S.wild": "crashed"})
    found = sorted((found["kind"], *found["tests"]) for found in run.findings)
    assert found == [("device-leak", "fixture::S.forgets"), ("memory-fault", "fixture::S.wild")]


@pytest.mark.parametrize("sanitize", ["address", None])
@pytest.mark.parametrize(("name", "kinds"), [("sound", []), ("forgets", ["device-leak"]), ("wild", ["memory-fault"])])
def test_plain_program_with_a_hip_plugin(sanrun, machine, sanitize, name, kinds):
    program = GCC.build("host", PLAIN, sanitize=sanitize, gtest=False)
    run = sanrun.run("--device-leaks", "fail", "--framework", "plain", program, "--", name, env=machine)
    assert (run.code, run.kinds) == (len(kinds), kinds)


LOOKS_FOR_A_RUNTIME = """
#include <dlfcn.h>
extern "C" [[gnu::weak]] int hipFree(void*), cudaFree(void*);
int main() { return hipFree || cudaFree || dlsym(RTLD_DEFAULT, "hipMalloc") || dlsym(RTLD_DEFAULT, "cudaMalloc"); }
"""


def test_wrappers_do_not_pose_as_a_runtime(sanrun, toolchain):
    program = toolchain.build("looks", LOOKS_FOR_A_RUNTIME, gtest=False)
    assert sanrun.run("--framework", "plain", program).verdicts == (0, {})


# The driver and the runtime in one. `hidden_` calls are those of a static runtime, which no wrapper sees.
CUDA = """
int fault, capture, is_blocking;
extern "C" {
int cuDeviceGetCount(int* count) { *count = 0; return 0; }
int cuCtxGetCurrent(void** context) { *context = &fault; return 0; }
int cuCtxSynchronize() { return capture != 0 ? capture = 900 : fault; }
int cuStreamIsCapturing(void*, int*) { return capture != 0 && is_blocking ? 906 : 0; }
int cudaMalloc(void** out, unsigned long) { *out = &fault; return 0; }
int cudaStreamBeginCapture(void*, int) { capture = 1; return 0; }
int hidden_begin() { capture = is_blocking = 1; return 0; }
int hidden_end() { int was = capture; capture = is_blocking = 0; return was == 1 ? 0 : 901; }
int cudaStreamEndCapture(void*, void**) { return hidden_end(); }
int wild() { fault = 700; return 0; }
}
"""
CUDA_PLUGIN = """
void* memory;
extern "C" {
int cudaMalloc(void**, unsigned long), cudaStreamBeginCapture(void*, int), cudaStreamEndCapture(void*, void**);
int forgets() { return cudaMalloc(&memory, 64); }
int begin() { return cudaStreamBeginCapture(&memory, 0); }
int end() { return cudaStreamEndCapture(&memory, &memory); }
}
"""


def test_cuda_plugin_gets_them_too_and_keeps_its_captures(sanrun, one_scripted):
    versions = source_file("libcudart.so.13 { global: cuda*; };\n")
    runtime = GCC.build_library("libcuda.so.1", CUDA, sanitize=None, link_flags=[f"-Wl,--version-script={versions}"])
    plugin = GCC.build_library("plugin.so", CUDA_PLUGIN, sanitize=None, link_flags=[runtime])
    names = ("begin", "end", "hidden_begin", "hidden_end", "forgets", "wild")
    binary = one_scripted({f"S.{name}": f"plugin {name}" for name in names}, sources=[STEPS])
    run = sanrun.run("-j1", binary, env={"PLUGIN": plugin})
    assert run.verdicts == (1, {"S.wild": "failed"}) and sorted(run.kinds) == ["device-leak", "memory-fault"]
