"""Runs the bad_arg tests of Debian's rocblas-test on the stand-in GPU, bare and under sanrun."""

import json
import platform
import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from subprocess import run
from xml.etree import ElementTree

from builds import Failure, archives, call, private_apt
from support.runner import SANRUN, clean_environment
from support.standin import standin_folder
from support.topology import make_sysroot

NAME = "rocblas"
PACKAGE = "librocblas4-tests"
RELEASE = "forky"
HEADER_BYTES = 592
RECORD_BYTES = 576
FUNCTION_BYTES = 64  # a record begins with the name of the function that tests it


def unpack(folder: Path, root: Path) -> None:
    """With all that it needs, down to libc."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "status").touch()
    apt = private_apt(folder / "apt", archives(f"deb $(REPO_URI) {RELEASE} main", "Label: Debian"))
    fetch = [f"-oDir::State::status={folder / 'status'}", "install", "-y", "--download-only", "--no-install-recommends"]
    call([*apt, *fetch, PACKAGE], folder / "fetch.log")
    for package in (folder / "apt/cache/archives").glob("*.deb"):
        call(["dpkg-deb", "--extract", str(package), str(root)], folder / "unpack.log")
        package.unlink()


def keep_bad_arg_records(whole: Path, part: Path) -> None:
    """The whole file takes minutes to read at each start."""
    with whole.open("rb") as source, part.open("wb") as target:
        target.write(source.read(HEADER_BYTES))
        records = iter(lambda: source.read(RECORD_BYTES), b"")
        target.writelines(record for record in records if b"bad_arg" in record[:FUNCTION_BYTES])


def prepared(folder: Path) -> Path:
    """The program, set to load its own release's libraries, with its data file beside it."""
    root = folder / "root"
    program = folder / "rocblas-test"
    libraries = root / f"usr/lib/{platform.machine()}-linux-gnu"
    if not program.exists():
        print(f"{NAME}: unpacking {PACKAGE} in {folder}", file=sys.stderr)
        unpack(folder, root)
        keep_bad_arg_records(root / f"usr/share/{PACKAGE}/data/rocblas_gtest.data", folder / "bad_arg.data")
        patch = ["--set-interpreter", str(next(libraries.glob("ld-linux*"))), "--force-rpath"]
        patch += ["--set-rpath", f"{folder / 'lib'}:{libraries}:{libraries / 'blas'}", "--output", str(program)]
        call(["patchelf", *patch, str(root / f"usr/libexec/rocm/{PACKAGE}/rocblas-test")], folder / "patch.log")
    (folder / "lib").mkdir(exist_ok=True)
    shutil.copy(standin_folder(6, "hip_for_rocblas.cpp") / "libamdhip64.so.6", folder / "lib")
    return program


def status_in(case: ElementTree.Element) -> str:
    return "failed" if case.find("failure") is not None else "skipped" if case.get("result") == "skipped" else "passed"


def compare_rocblas(root: Path, jobs: int) -> str:
    folder = root / NAME
    program = prepared(folder)
    variables = clean_environment() | make_sysroot(folder / "sysroot", 1) | {"STANDIN_HIP_FAULT": "never"}
    arguments = ["--data", str(folder / "bad_arg.data"), "--gtest_filter=*bad_arg*-*known_bug*"]

    def timed(name: str, results: Path, *words: str | Path) -> str:
        results.unlink(missing_ok=True)
        began = time.monotonic()
        with (folder / f"{name}.log").open("w") as log:
            code = run(words, cwd=folder, env=variables, stdout=log, stderr=log, check=False).returncode
        if not results.exists():
            raise Failure(f"the {name} run wrote no results; see {folder / name}.log")
        return f"{code} | {time.monotonic() - began:.1f} s"

    xml, results = folder / "bare.xml", folder / "sanrun-out/results.json"
    bare_end = timed("bare", xml, program, *arguments, f"--gtest_output=xml:{xml}")
    our_end = timed("sanrun", results, SANRUN.resolve(), "run", f"-j{jobs}", "--require", "gpu", program, "--", *arguments)
    cases = ElementTree.parse(xml).iter("testcase")
    bare = {f"{case.get('classname')}.{case.get('name')}": status_in(case) for case in cases}
    ours = {test["id"].partition("::")[2]: test["status"] for test in json.loads(results.read_text())["tests"]}
    lines = ["| rocblas-test, `bad_arg` | Tests | Exit code | Time |", "|---|---|---|---|"]
    for name, statuses, end in [("Bare", bare, bare_end), ("sanrun", ours, our_end)]:
        counts = ", ".join(f"{count} {status}" for status, count in Counter(statuses.values()).most_common())
        lines.append(f"| {name} | {counts} | {end} |")
    different = sorted(name for name in bare | ours if bare.get(name) != ours.get(name))
    lines += ["", f"{len(different)} differ."]
    return "\n".join(lines + [f"- `{name}`: {bare.get(name)} bare, {ours.get(name)} under sanrun" for name in different])
