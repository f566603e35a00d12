"""Compiles fixtures with real sanitizers. Outputs are cached by content, and shared by parallel workers."""

import fcntl
import functools
import hashlib
import os
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "tests" / "fixtures"
CACHE = ROOT / "build" / "fixtures"

TOOLCHAINS = ("gcc-shared", "clang-static", "clang-shared")


@functools.cache
def find_clang():
    if shutil.which("clang++-19"):
        return "clang++-19"
    versions = [path.name for folder in os.get_exec_path() for path in Path(folder).glob("clang++-[0-9]*")]
    return max(versions, key=lambda name: int(re.search(r"\d+", name)[0]), default="clang++")


@functools.cache
def compiler_version(compiler):
    return subprocess.run([compiler, "--version"], check=True, capture_output=True, text=True).stdout


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def produce(output, make):
    """Calls `make` with a temporary path and moves that to `output`, unless some worker already has."""
    output.parent.mkdir(parents=True, exist_ok=True)
    with open(output.parent / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists():
            partial = output.parent / f".partial{output.suffix}"
            make(partial)
            partial.rename(output)
    return output


def call(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    assert done.returncode == 0, f"{' '.join(done.args)}\n{done.stderr}"


def source_file(source):
    """A source is the name of a file in tests/fixtures, or C++ text of more than one line."""
    if "\n" not in source:
        return FIXTURES / source
    return produce(CACHE / digest(source) / "inline.cpp", lambda path: path.write_text(source))


@dataclass(frozen=True)
class Toolchain:
    name: str

    @property
    def is_clang(self):
        return self.name.startswith("clang")

    @property
    def has_shared_runtime(self):
        return self.name.endswith("shared")

    @property
    def compiler(self):
        return find_clang() if self.is_clang else "g++"

    def compile(self, source, sanitize="address", flags=()):
        path = source_file(source)
        words = ["-std=c++17", "-O0", "-g1", "-fPIC", "-fno-omit-frame-pointer", "-w", f"-I{FIXTURES}", *flags]
        if sanitize:
            words.append(f"-fsanitize={sanitize}")
        headers = [header.read_bytes() for header in sorted(FIXTURES.glob("*.hpp"))]
        key = digest(compiler_version(self.compiler), words, str(path), path.read_bytes(), headers)
        launcher = ["ccache"] if shutil.which("ccache") else []
        return produce(
            CACHE / key / f"{path.stem}.o",
            lambda output: call(*launcher, self.compiler, *words, "-c", path, "-o", output),
        )

    def link(self, name, objects, sanitize="address", flags=()):
        """Like a user's build, this gives Clang's shared runtime no rpath."""
        words = [*map(str, objects), *map(str, flags), "-pthread", "-ldl"]
        if sanitize:
            words.append(f"-fsanitize={sanitize}")
            if self.name == "clang-shared":
                words.append("-shared-libsan")
        key = digest(compiler_version(self.compiler), name, words)
        return produce(CACHE / key / name, lambda output: call(self.compiler, *words, "-o", output))

    def build(self, name, *sources, sanitize="address", flags=(), link_flags=(), gtest=True):
        """An executable called `name`. With `gtest`, GoogleTest's main is used unless a source has one."""
        objects = [self.compile(source, sanitize, flags) for source in sources]
        libraries = ["-lgtest_main", "-lgtest"] if gtest else []
        return self.link(name, objects, sanitize, [*link_flags, *libraries])

    def build_library(self, name, *sources, sanitize="address", flags=(), link_flags=()):
        objects = [self.compile(source, sanitize, flags) for source in sources]
        return self.link(name, objects, sanitize, ["-shared", *link_flags])

    def runtime_file(self, name):
        """The path of a file that ships with the compiler, such as libasan.so."""
        asked = [self.compiler, f"-print-file-name={name}"]
        return Path(subprocess.run(asked, check=True, capture_output=True, text=True).stdout.strip())

    def shared_asan_runtime(self):
        names = ["libclang_rt.asan.so", f"libclang_rt.asan-{platform.machine()}.so"]
        paths = [self.runtime_file(name) for name in (names if self.is_clang else ["libasan.so"])]
        return next(path.resolve() for path in paths if path.is_absolute())
