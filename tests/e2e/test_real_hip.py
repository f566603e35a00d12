"""Real HIP runtimes with no device, and what Clang makes of a kernel for HIP 6."""

import subprocess

import pytest
from support.builder import CACHE, ROOT, Toolchain, call, compiler_version, digest, find_clang, produce, source_file
from support.runner import SANRUN
from support.standin import gpu_machine

GCC = Toolchain("gcc-shared")


@pytest.fixture(params=[5, 6])
def runtime(request):
    library = GCC.runtime_file("libamdhip64.so") if request.param == 5 else ROOT / "build/hip-6/lib/libamdhip64.so.6"
    if not library.exists():
        pytest.skip("needs HIP 6")
    return library.resolve()


def exports(library):
    lines = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True).splitlines()
    return {line.split()[-1].replace("@@", "@") for line in lines if line.split()[-1].startswith("hip") and "@" in line}


def test_plugins_wrappers_have_the_runtimes_symbol_versions(runtime):
    ours = exports(SANRUN.resolve().parents[1] / "lib/sanrun/libsanrun-probe.so")
    names = {symbol.split("@")[0] for symbol in ours}
    wrapped = {symbol for symbol in exports(runtime) if symbol.split("@")[0] in names}
    assert wrapped <= ours and len(wrapped) > 30


ALLOCATES = """
#include <cstdio>
extern "C" int hipMalloc(void**, unsigned long);
extern "C" void allocate() {
  void* memory = nullptr;
  std::fprintf(stderr, "hipMalloc gave %d.\\n", hipMalloc(&memory, 64));
}
"""


@pytest.mark.plain_sanrun
@pytest.mark.parametrize("is_plugin", [False, True], ids=["linked", "plugin"])
def test_probe_passes_calls_on_and_never_starts_the_runtime(one_scripted, runtime, is_plugin, tmp_path):
    folder = f"-Wl,-rpath,{runtime.parent}"
    library = GCC.build_library("allocates.so", ALLOCATES, sanitize=None, link_flags=[runtime, folder])
    linked = [] if is_plugin else ["-Wl,--no-as-needed,--allow-shlib-undefined", library]
    tests = {"S.Idle": "", "S.Allocates": "call allocate"}
    binary = one_scripted(tests, main=f"dlopen {library}", sanitize=None, link_flags=[*linked, folder])

    def trace(*command):
        """What hipMalloc gave, and whether anything tried to open the driver."""
        log = tmp_path / "opened"
        words = ["strace", "-f", "-s40", "-o", log, "-etrace=openat,write", "--", *command]
        subprocess.run(words, cwd=tmp_path, capture_output=True, check=True)
        text = log.read_text()
        return text.partition("hipMalloc gave ")[2].partition(".")[0], '"/dev/kfd"' in text

    probed = [SANRUN.resolve(), "run", "--device-leaks", "fail", binary.path]
    assert trace(*probed, "--filter", "S.Idle") == ("", False)
    assert trace(*probed) == trace(binary.path) != ("", False)


# With the few declarations of HIP's headers that a launch needs.
KERNEL = """
struct dim3 { unsigned x, y = 1, z = 1; dim3(unsigned x) : x(x) {} };
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = nullptr);
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
extern "C" int hipLaunchKernel_spt(const void*, dim3, dim3, void**, unsigned long, void*);
__attribute__((global)) void store(int* place) { *place = 1; }
int main() { store<<<1, 1>>>(nullptr); }
"""


@pytest.mark.parametrize("stream", ["legacy", "per-thread"])
def test_clangs_compressed_kernel_is_read_and_waited_for(sanrun, tmp_path, stream):
    flags = ["-x", "hip", "-O2", "-fPIC", "-nogpuinc", "-nogpulib", "--hip-version=6.3.0", "-fhip-new-launch-api"]
    flags += ["--offload-arch=gfx942:xnack+", "--offload-compress", f"-fgpu-default-stream={stream}"]
    code = CACHE / digest(compiler_version(find_clang()), KERNEL, flags) / "kernel.o"
    produce(code, lambda output: call(find_clang(), *flags, "-c", source_file(KERNEL), "-o", output))
    program = GCC.link("kernel", [code], None, ["-lamdhip64"])
    run = sanrun.run("--framework", "plain", program, env=gpu_machine(tmp_path, arch="gfx942"))
    assert (run.code, run.kinds) == (1, ["memory-fault"])
    assert sanrun.run("--framework", "plain", program, env=gpu_machine(tmp_path / "other", arch="gfx1100")).code == 3
