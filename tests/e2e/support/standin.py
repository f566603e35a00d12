"""HIP programs on a machine with no AMD GPU: linked against the real libamdhip64, run against a stand-in."""

import os

from .builder import FIXTURES, Toolchain
from .topology import make_sysroot

# For the scripted fixture; the steps are in gpu_steps.cpp.
WITH_HIP = {"sources": ["gpu_steps.cpp"], "link_flags": ["-lamdhip64"]}


def standin_folder():
    """Holds a libamdhip64 that does as tests/fixtures/hip_standin.cpp says."""
    script = f"-Wl,--version-script={FIXTURES / 'hip_standin.map'}"
    library = Toolchain("gcc-shared").build_library(
        "libamdhip64.so.5", "hip_standin.cpp", sanitize=None, link_flags=[script, "-Wl,-soname,libamdhip64.so.5"]
    )
    return library.parent


def gpu_machine(folder, gpus=1, **topology):
    """The environment of a machine with that many stand-in GPUs."""
    return make_sysroot(folder / "sysroot", gpus, **topology) | {"LD_LIBRARY_PATH": os.fspath(standin_folder())}
