"""HIP programs on a machine with no AMD GPU: linked against the real libamdhip64, run against a stand-in."""

import os

from .builder import FIXTURES, Toolchain, source_file
from .topology import make_sysroot

# For the scripted fixture; the steps are in gpu_steps.cpp.
WITH_HIP = {"sources": ["gpu_steps.cpp"], "link_flags": ["-lamdhip64"]}


def standin_folder(version=5, *more_sources):
    """Holds a libamdhip64 that does as tests/fixtures/hip_standin.cpp says."""
    name = f"libamdhip64.so.{version}"
    flags = [f"-Wl,--version-script={source_file((FIXTURES / 'hip_standin.map').read_text())}", f"-Wl,-soname,{name}"]
    library = Toolchain("gcc-shared").build_library(name, "hip_standin.cpp", *more_sources, sanitize=None, link_flags=flags)
    return library.parent


def gpu_machine(folder, gpus=1, **topology):
    """The environment of a machine with that many stand-in GPUs."""
    return make_sysroot(folder / "sysroot", gpus, **topology) | {"LD_LIBRARY_PATH": os.fspath(standin_folder())}
