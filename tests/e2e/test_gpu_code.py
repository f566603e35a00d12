"""What sanrun reads from binaries with GPU code, made by the real hipcc, bundler and nvcc."""

import shutil
import struct

import pytest
from support.builder import CACHE, FIXTURES, Toolchain, call, compiler_version, digest, find_clang, produce, source_file

GCC = Toolchain("gcc-shared")
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")


def built_by(compiler, source, *flags):
    key = digest(compiler_version(compiler), source.read_bytes(), flags)
    return produce(CACHE / key / source.stem, lambda output: call(compiler, *flags, source, "-o", output))


def plain_program(sanitize=None, **how):
    return GCC.build("one-bug", "one_bug.cpp", sanitize=sanitize, gtest=False, **how)


def bundle(tmp_path, targets, *flags):
    ids = ["host-x86_64-unknown-linux-gnu", *(f"hipv4-amdgcn-amd-amdhsa--{target}" for target in targets)]
    bundler = find_clang().replace("clang++", "clang-offload-bundler")
    inputs = [f"--input={FIXTURES / 'kernel.hip'}"] * len(ids)
    output = tmp_path / "bundle"
    call(bundler, "--type=bc", "--bundle-align=4096", f"--targets={','.join(ids)}", *inputs, f"--output={output}", *flags)
    return output.read_bytes()


def with_section(binary, target, name, content):
    target.parent.mkdir(parents=True, exist_ok=True)
    section = target.with_suffix(".section")
    section.write_bytes(content)
    call("objcopy", "--add-section", f"{name}={section}", binary, target)
    return target


def variable_for(sanrun, binary, name, **how):
    return sanrun("exec", "--for", binary, "--", "printenv", name, **how).stdout.strip()


@pytest.mark.parametrize(("target", "expected"), [("gfx90a:xnack+", "1"), ("gfx90a:xnack-", "0")])
def test_real_hip_program_gets_the_xnack_mode_of_its_code(sanrun, target, expected):
    flags = ["-O0", "--offload-arch=gfx1030", f"--offload-arch={target}"]
    program = built_by("hipcc", FIXTURES / "kernel.hip", *flags)
    run = sanrun("exec", "--", program)
    assert (run.code, run.stdout) == (0, f"{expected}\n")


@pytest.mark.parametrize("flags", [[], ["--compress"]], ids=["plain", "compressed"])
@pytest.mark.parametrize(
    ("sanitize", "units", "users", "expected"),
    [
        ("address", [["gfx942"]], "", "1"),
        ("address", [["gfx90a:xnack-", "gfx942:sramecc+:xnack-"], ["gfx11-generic"]], "", "0"),
        ("address", [["gfx90a:xnack-"], ["gfx942"]], "", "1"),
        ("address", [["gfx90a:xnack+"]], "0", "0"),
        (None, [["gfx90a:xnack-"], ["gfx90a:xnack-", "gfx90a:xnack+"]], "", "1"),
        (None, [["gfx942"]], "", ""),
    ],
)
def test_xnack_follows_every_bundle(sanrun, tmp_path, flags, sanitize, units, users, expected):
    bundles = [bundle(tmp_path, targets, *flags) for targets in units]
    assert all(one.startswith(b"CCOB") == bool(flags) for one in bundles)
    section = b"".join(one + bytes(-len(one) % 4096) for one in bundles)
    binary = with_section(plain_program(sanitize), tmp_path / "gpu", ".hip_fatbin", section)
    assert variable_for(sanrun, binary, "HSA_XNACK", env={"HSA_XNACK": users}) == expected


def map_of_one_list(key, text):
    """MessagePack, for strings of under 32 bytes."""
    key, text = (bytes([0xA0 + len(word)]) + word.encode() for word in (key, text))
    return b"\x81" + key + b"\x91" + text


def test_xnack_follows_the_kpack_archive_of_a_library(sanrun, tmp_path):
    library = GCC.build_library("libblas.so", "library.cpp", sanitize=None, link_flags=["-Wl,-soname,libblas.so"])
    reference = map_of_one_list("kpack_search_paths", "../.kpack/b_@GFXARCH@.kpack")
    with_section(library, tmp_path / "lib/libblas.so", ".rocm_kpack_ref", reference)
    program = plain_program("address", link_flags=["-Wl,--no-as-needed", library])
    variables = {"LD_LIBRARY_PATH": tmp_path / "lib"}
    assert variable_for(sanrun, program, "HSA_XNACK", env=variables) == "1"
    (tmp_path / ".kpack").mkdir()
    archive = b"KPAK" + struct.pack("<IQ", 1, 16) + map_of_one_list("gfx_arches", "gfx942:xnack-")
    (tmp_path / ".kpack/b_gfx942:xnack-.kpack").write_bytes(archive)
    assert variable_for(sanrun, program, "HSA_XNACK", env=variables) == "0"


# Like CUDA's driver, it wants an address between ASan's two shadows.
CUDA_STAND_IN = """
#include <sys/mman.h>
extern "C" int cudaMalloc(void** block, size_t size) {
  *block = mmap((void*)0x10000000000, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  return *block == MAP_FAILED ? 2 : 0;
}
"""
ALLOCATES = 'extern "C" int cudaMalloc(void**, unsigned long);\nint main() { void* p; return cudaMalloc(&p, 4096); }\n'


def test_cuda_can_allocate_under_asan(sanrun, toolchain):
    runtime = GCC.build_library("libcudart.so.13", CUDA_STAND_IN, sanitize=None)
    program = toolchain.build("allocates", ALLOCATES, gtest=False, link_flags=[runtime])
    run = sanrun("exec", "--", program)
    assert (run.code, run.console) == (0, "")
    overridden = sanrun("exec", "--", program, env={"ASAN_OPTIONS": "protect_shadow_gap=1"})
    assert overridden.code == 2 and "'out of memory'" in overridden.stderr


@pytest.mark.parametrize(("section", "is_cuda"), [(".nv_fatbin", True), (".other", False)])
def test_shadow_gap_stays_protected_without_cuda(sanrun, tmp_path, section, is_cuda):
    binary = with_section(plain_program("address"), tmp_path / "gpu", section, b"code")
    assert ("protect_shadow_gap=0" in variable_for(sanrun, binary, "ASAN_OPTIONS")) == is_cuda


@pytest.mark.skipif(not NVCC, reason="needs nvcc")
def test_static_cuda_runtime_is_recognised_even_when_stripped(sanrun, tmp_path):
    program = built_by(NVCC, source_file(ALLOCATES), "-Xcompiler=-fsanitize=address")
    for flags in [[], ["--strip-all"]]:
        call("objcopy", "--remove-section=.nv_fatbin", *flags, program, tmp_path / "gpu")
        assert "protect_shadow_gap=0" in variable_for(sanrun, tmp_path / "gpu", "ASAN_OPTIONS")
