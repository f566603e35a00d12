#!/usr/bin/env python3
"""Builds a ggml source tree with ASan, and checks the llama-cpp suite against its real tests.

The source is copied first. SANRUN names the executable (default: build/bin/sanrun). Every step runs, even after one
has failed.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SANRUN = os.environ.get("SANRUN", str(ROOT / "build/bin/sanrun"))
SUITE = (ROOT / "shards/llama-cpp.toml").read_text()
FLAGS = "-O1 -g1 -fsanitize=address"
BARE_ENVIRONMENT = {"ASAN_OPTIONS": "protect_shadow_gap=0:detect_stack_use_after_return=1"}

# Each is switched on by a variable, so that one build serves every step.
LEAK = "static void* volatile lost; lost = malloc(77); lost = nullptr;"
USE_AFTER_FREE = "char* volatile freed = (char*) malloc(8); free(freed); *(volatile char*) freed = 1;"
WILD_KERNEL = "arange_f32_cuda((float*) 4096, 64, 0, 1, ctx.stream()); return;"
BUGS = {
    "SCALE": (LEAK, "memory-leak"),
    "CLAMP": (USE_AFTER_FREE, "heap-use-after-free"),
    "ARANGE": (WILD_KERNEL, "memory-fault"),
}
ONLY_NAMES = (
    'if (getenv("ONLY_NAMES")) { printf("%s(%s): OK\\n", current_op_name.c_str(), vars().c_str());'
    " return test_status_t::SKIPPED; }\n"
)


class CheckFailed(Exception):
    pass


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise CheckFailed(f"{what}: expected {str(expected):.1000}, but got {str(actual):.1000}")


@dataclass
class Ran:
    code: int
    output: str
    seconds: float

    def words_by_case(self) -> list[tuple[str, str]]:
        plain = re.sub(r"\x1b\[[\d;]*m", "", self.output)
        return re.findall(r"(\w+\(\S*\)): (OK|FAIL|not supported|SUPPORTED|NOT SUPPORTED)", plain)

    def cases(self) -> set[str]:
        return {name for name, _ in self.words_by_case()}


def run(*words: object, variables: dict[str, str] | None = None) -> Ran:
    started = time.monotonic()
    done = subprocess.run(
        [str(word) for word in words],
        env=os.environ | (variables or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return Ran(done.returncode, done.stdout, time.monotonic() - started)


def insert_after(file: Path, pattern: str, code: str) -> None:
    text, count = re.subn(pattern, lambda match: match[0] + code, file.read_text(), count=1, flags=re.DOTALL)
    if count == 0:
        sys.exit(f"{file} has nothing like '{pattern}'. This script knows ggml 0.27.")
    file.write_text(text)


@dataclass
class Ggml:
    folder: Path
    uses_cuda: bool
    jobs_per_gpu: list[str]

    @property
    def build(self) -> Path:
        return self.folder / "build"

    @property
    def program(self) -> list[str]:
        return [str(self.build / "bin/test-backend-ops"), *([] if self.uses_cuda else ["-b", "CPU"])]

    @property
    def bugs(self) -> dict[str, tuple[str, str]]:
        return {operator: bug for operator, bug in BUGS.items() if self.uses_cuda or bug[0] != WILD_KERNEL}

    def plant_bugs(self, source: Path) -> None:
        for operator, (code, _) in self.bugs.items():
            name = operator.lower()
            file, function = (
                (f"ggml-cuda/{name}.cu", "ggml_cuda_op")
                if self.uses_cuda
                else ("ggml-cpu/ops.cpp", "ggml_compute_forward")
            )
            insert_after(
                source / "src" / file, rf"\nvoid {function}_{name}\(.*?{{\n", f'if (getenv("PLANTED")) {{ {code} }}\n'
            )
        insert_after(source / "tests/test-backend-ops.cpp", r"return test_status_t::SKIPPED;\s*}\n", ONLY_NAMES)

    def make(self, source: Path) -> None:
        copy = self.folder / "source"
        if not copy.exists():
            shutil.copytree(source, copy)
            self.plant_bugs(copy)
        options = [
            "CMAKE_BUILD_TYPE=None",
            "GGML_BUILD_TESTS=ON",
            "GGML_BUILD_EXAMPLES=OFF",
            f"CMAKE_C_FLAGS={FLAGS}",
            f"CMAKE_CXX_FLAGS={FLAGS}",
        ]
        if self.uses_cuda:
            # CMake's own search for the GPU does not survive these flags.
            arch = run("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").output.split()[0]
            options += ["GGML_CUDA=ON", "GGML_CUDA_FA=OFF", f"CMAKE_CUDA_ARCHITECTURES={arch.replace('.', '')}-real"]
            options += [f"CMAKE_{kind}_LINKER_FLAGS=-fsanitize=address" for kind in ("EXE", "SHARED")]
            options.append("CMAKE_CUDA_FLAGS=-Xcompiler=" + FLAGS.replace(" ", ","))
        for words in (
            ["-S", copy, "-B", self.build, "-G", "Ninja", *(f"-D{option}" for option in options)],
            ["--build", self.build],
        ):
            if (ran := run("cmake", *words)).code != 0:
                sys.exit(f"{ran.output[-5000:]}\nggml does not build.")

    def bare(self, *arguments: str, **variables: str) -> Ran:
        return run(*self.program, *arguments, variables=BARE_ENVIRONMENT | variables)

    def sanrun(self, name: str, *flags: object, **variables: str) -> tuple[Ran, dict[str, Any]]:
        """ggml's own entries lack llama.cpp's label, so the suite gets a folder with one that has it."""
        entry = " ".join(f'"{word}"' for word in self.program)
        (self.folder / "CTestTestfile.cmake").write_text(
            f"add_test(test-backend-ops {entry})\nset_tests_properties(test-backend-ops PROPERTIES LABELS main)\n"
        )
        suite = self.folder / "llama-cpp.toml"
        suite.write_text(SUITE if self.uses_cuda else re.sub(r"(?m)^(require|jobs_per_gpu) = .*", "", SUITE))
        out = self.folder / "results" / name
        ran = run(SANRUN, "run", "--suite", suite, "--ctest", self.folder, "--out", out, *flags, variables=variables)
        if not (out / "results.json").exists():
            raise CheckFailed(f"sanrun exited with {ran.code}:\n{ran.output}")
        return ran, json.loads((out / "results.json").read_text())


def selecting(names: list[str]) -> list[str]:
    return [word for name in names for word in ("--test", name)]


def statuses_in(results: dict[str, Any]) -> dict[str, str]:
    return {test["name"]: test["status"] for test in results["tests"]}


def check_coverage(ggml: Ggml) -> None:
    """The list and the suite's patterns together must reach every case that the bare program runs."""
    everything = ggml.bare(ONLY_NAMES="1").cases()
    listed = ggml.bare("support").cases()
    reached = set(listed)
    for name, arguments in tomllib.loads(SUITE)["test"][0]["cases"]["unlisted"].items():
        cases = ggml.bare(*arguments, ONLY_NAMES="1").cases()
        print(f"{name}: {len(cases)} cases, of which {len(cases & reached)} run elsewhere too")
        reached |= cases
    print(f"{len(everything)} cases, {len(listed)} of them listed")
    expect("the cases that nothing runs", sorted(everything - reached), [])


def check_speed(ggml: Ggml) -> None:
    listed = ggml.bare("support", "-o", "ROPE,SOFT_MAX").words_by_case()
    names = list(dict.fromkeys(name for name, word in listed if word == "SUPPORTED"))
    alone = ggml.bare("-o", ",".join(names))
    threaded = ggml.bare("-o", ",".join(names), "-j", "8")
    print(f"{len(names)} cases: one process {alone.seconds:.1f} s, its own -j 8 {threaded.seconds:.1f} s")
    expected = {name: {"OK": "passed", "FAIL": "failed"}.get(word, "skipped") for name, word in alone.words_by_case()}
    for index, jobs in enumerate(ggml.jobs_per_gpu):
        flags = ["--jobs-per-gpu", jobs] if ggml.uses_cuda else []
        ran, results = ggml.sanrun(f"speed-{index}-{jobs}", *flags, *selecting(names))
        print(
            f"--jobs-per-gpu {jobs}: {ran.seconds:.1f} s, 1/{alone.seconds / ran.seconds:.1f}, {results['processes']} processes"
        )
        expect("the statuses", statuses_in(results), expected)


def check_bugs(ggml: Ggml) -> None:
    patterns = selecting([f"{operator}(*" for operator in (*BUGS, "LEAKY_RELU", "ROLL", "SQR", "ACC")])
    _, sound = ggml.sanrun("sound", *patterns)
    ran, planted = ggml.sanrun("planted", *patterns, PLANTED="1")
    print(ran.output.splitlines()[-1])
    kinds = {finding["id"]: finding["kind"] for finding in planted["findings"]}
    red = {
        test["name"]: [kinds[one] for one in test["findings"]]
        for test in planted["tests"]
        if test["status"] not in ("passed", "skipped")
    }
    ran_sound = [name for name, status in statuses_in(sound).items() if status == "passed"]
    expect(
        "the red cases",
        red,
        {name: [ggml.bugs[name.split("(")[0]][1]] for name in ran_sound if name.split("(")[0] in ggml.bugs},
    )
    print(f"{len(red)} red cases of {len(planted['tests'])}: {dict(Counter(name.split('(')[0] for name in red))}")

    shards = [ggml.sanrun(f"shard-{index}", *patterns, "--shard", f"{index}/4")[1] for index in range(1, 5)]
    expect(
        "the shards' cases", sorted(name for shard in shards for name in statuses_in(shard)), sorted(statuses_in(sound))
    )
    merged = ggml.folder / "results/merged"
    expect("the merge's exit code", run(SANRUN, "merge", "--out", merged, *merged.parent.glob("shard-?")).code, 0)
    expect("the merged statuses", statuses_in(json.loads((merged / "results.json").read_text())), statuses_in(sound))


def check_small_tests(ggml: Ggml) -> None:
    selection = ["-E", "test-backend-ops|test-opt"]
    out = ggml.folder / "results/small"
    theirs, ours = [], []
    for _ in range(3):
        theirs.append(run("ctest", "--test-dir", ggml.build, "-j8", *selection, variables=BARE_ENVIRONMENT))
        ours.append(run(SANRUN, "run", "--ctest", ggml.build, "--jobs-per-gpu", 8, "--out", out, *selection))
    theirs_seconds, ours_seconds = (statistics.median(ran.seconds for ran in runs) for runs in (theirs, ours))
    statuses = statuses_in(json.loads((out / "results.json").read_text()))
    print(
        f"{len(statuses)} programs: ctest -j8 {theirs_seconds:.2f} s, sanrun {ours_seconds:.2f} s, ratio {ours_seconds / theirs_seconds:.2f}"
    )
    red = sorted(name for name, status in statuses.items() if status != "passed")
    expect("the red programs", red, sorted(re.findall(r"(?m)^\s+\d+ - (\S+) \(", theirs[-1].output)))


STEPS = {"coverage": check_coverage, "speed": check_speed, "bugs": check_bugs, "small": check_small_tests}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", help=f"of {', '.join(STEPS)}; by default all")
    parser.add_argument("--source", type=Path, help="ggml's source tree; without it, the build is used as it is")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/ggml", help="for the build and the results")
    parser.add_argument("--cpu", action="store_true", help="test the CPU back end, and not CUDA")
    parser.add_argument("--jobs-per-gpu", action="append", help="a value to time (default: auto); repeats")
    options = parser.parse_args()
    if not STEPS.keys() >= set(options.steps):
        parser.error(f"the steps are {', '.join(STEPS)}")
    ggml = Ggml(options.folder.resolve(), not options.cpu, options.jobs_per_gpu or ["auto"])
    if options.source:
        ggml.make(options.source)
    has_failed = False
    for name in options.steps or STEPS:
        print(f"== {name}", flush=True)
        try:
            STEPS[name](ggml)
        except CheckFailed as failure:
            print(f"FAILED: {failure}")
            has_failed = True
    return 1 if has_failed else 0


if __name__ == "__main__":
    sys.exit(main())
