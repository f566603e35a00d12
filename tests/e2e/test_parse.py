"""`sanrun parse` on what real sanitizers print."""

import gzip
import json
import os
import subprocess

import pytest
from support.builder import FIXTURES, Toolchain
from support.runner import SANRUN, clean_environment

GCC = Toolchain("gcc-shared")
CLANG = Toolchain("clang-static")
BUILDS = [(GCC, "-O0"), (GCC, "-O1"), (CLANG, "-O0"), (CLANG, "-O1")]

RACE = """
#include <thread>
int counter;
void count_up() { ++counter; }
void count_down() { --counter; }
int main() {
  std::thread up(count_up), down(count_down);
  up.join();
  down.join();
}
"""
UNINITIALISED = """
#include <cstdlib>
int decide(int* value) { return *value ? 3 : std::rand(); }
int main() { return decide(static_cast<int*>(std::malloc(4))); }
"""


def ids_binary(toolchain, level="-O0", source="finding_ids.cpp"):
    return toolchain.build("ids", source, flags=[level, "-g"])


def output_of(binary, *words, **env):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run([binary, *words], env=clean_environment(env), timeout=120, **streams).stdout


def by_size(findings):
    return {finding["bytes"]: finding["id"] for finding in findings}


@pytest.fixture
def parse(sanrun, tmp_path):
    def parse_log(log, code=1):
        (tmp_path / "saved.log").write_bytes(log)
        outcome = sanrun("parse", "--json", "saved.log")
        assert outcome.code == code
        return json.loads(outcome.stdout)["findings"]

    return parse_log


@pytest.fixture(scope="module")
def leak_log():
    return output_of(ids_binary(CLANG), "--gtest_filter=-Fatal.*")


@pytest.mark.parametrize("compiler, level", BUILDS, ids=lambda value: getattr(value, "name", value))
def test_each_leak_has_one_id_in_every_build(parse, leak_log, compiler, level):
    found = parse(output_of(ids_binary(compiler, level), "--gtest_filter=Leak.*:Prepared.*"))
    # Two tests share the helper and two the fixture; the vector and its buffer are one leak.
    assert sorted(by_size(found)) == [64, *range(102, 115), *range(116, 120), 2 * 101, 2 * 115]
    assert by_size(found).items() <= by_size(parse(leak_log)).items()
    assert {os.path.basename(finding["file"]) for finding in found} == {"finding_ids.cpp"}


@pytest.mark.parametrize("compiler", [GCC, CLANG], ids=["gcc", "clang"])
def test_tests_in_an_unnamed_namespace_keep_their_own_ids(parse, compiler):
    assert sorted(by_size(parse(output_of(ids_binary(compiler), "--gtest_filter=Unnamed.*")))) == [120, 121]


def test_ids_survive_moved_lines_and_another_directory(parse, leak_log, tmp_path):
    moved = tmp_path / "a folder (new)" / "finding_ids.cpp"
    moved.parent.mkdir()
    moved.write_text("\n" * 7 + (FIXTURES / "finding_ids.cpp").read_text())
    found = parse(output_of(ids_binary(CLANG, source=str(moved)), "--gtest_filter=-Fatal.*"))
    assert by_size(found) == by_size(parse(leak_log))
    assert {finding["file"] for finding in found} == {str(moved)}


@pytest.mark.parametrize(
    "test, kind, function",
    [
        ("ReadFreed", "heap-use-after-free", "read_freed"),
        ("CopyTooMuch", "heap-buffer-overflow", "copy_too_much"),
        ("FreeTwice", "double-free", "free_twice"),
    ],
)
def test_an_error_has_one_id_in_every_build(parse, test, kind, function):
    logs = [output_of(ids_binary(*build), f"--gtest_filter=Fatal.{test}") for build in BUILDS]
    logs.append(output_of(ids_binary(CLANG), f"--gtest_filter=Fatal.{test}", ASAN_OPTIONS="print_summary=0"))
    logs.append(output_of(ids_binary(GCC), f"--gtest_filter=Fatal.{test}", ASAN_OPTIONS="color=always"))
    [finding] = parse(b"".join(logs))
    assert (finding["tool"], finding["kind"], finding["function"]) == ("asan", kind, function)
    assert finding["count"] == len(logs)


def test_ubsan_kinds_and_ids_are_the_same_for_both_compilers(parse):
    checks = "undefined,float-cast-overflow"
    logs = [
        output_of(
            compiler.build("checks", "undefined_checks.cpp", sanitize=checks, gtest=False),
            UBSAN_OPTIONS=f"print_stacktrace=1:{options}",
        )
        for compiler in (GCC, CLANG)
        for options in ("print_summary=0", "print_summary=1:report_error_type=1:color=always")
    ]
    found = parse(b"".join(logs))
    plain = "signed-integer-overflow shift-exponent shift-base bounds alignment float-cast-overflow builtin"
    expected = {kind.replace("-", "_"): kind for kind in f"{plain} nonnull-attribute null vla-bound".split()}
    expected |= {"negation": "signed-integer-overflow", "invalid_bool": "bool", "invalid_enum": "enum"}
    assert {finding["function"]: finding["kind"] for finding in found} == expected
    assert {finding["count"] for finding in found} == {len(logs)}


def test_the_minimal_ubsan_runtime(parse):
    minimal = dict.fromkeys(["flags", "link_flags"], ["-fsanitize-minimal-runtime"])
    binary = CLANG.build("minimal", "undefined_checks.cpp", sanitize="bounds,shift", gtest=False, **minimal)
    assert sorted(finding["kind"] for finding in parse(output_of(binary))) == ["bounds", "shift"]


def output_of_a_runtime_that_fixes_its_addresses(binary):
    log = output_of(binary)
    if b"FATAL: " in log or b"memory layout is incompatible" in log or not log:
        pytest.skip("this runtime cannot start under this kernel's address randomisation")
    return log


def test_a_data_race_has_one_id_for_both_compilers(parse):
    binaries = [compiler.build("race", RACE, sanitize="thread", gtest=False) for compiler in (GCC, CLANG)]
    [finding] = parse(b"".join(map(output_of_a_runtime_that_fixes_its_addresses, binaries)))
    assert (finding["tool"], finding["kind"]) == ("tsan", "data race")
    assert finding["signature"] == ["count_down", "count_up"]


def test_an_uninitialised_value(parse):
    binary = CLANG.build("uninitialised", UNINITIALISED, sanitize="memory", gtest=False)
    [finding] = parse(output_of_a_runtime_that_fixes_its_addresses(binary))
    assert (finding["tool"], finding["kind"], finding["line"]) == ("msan", "use-of-uninitialized-value", 3)


def test_frames_without_symbols_name_the_module(parse):
    log = output_of(ids_binary(CLANG), "--gtest_filter=Leak.Own*", ASAN_OPTIONS="symbolize=0")
    first, second = (finding["function"] for finding in parse(log))
    assert first != second and first.startswith("ids+0x")


@pytest.mark.parametrize(
    "prefix, ending",
    [
        (b"", b"\r\n"),
        (b"2025-03-04T05:06:07.1234567Z ", b"\n"),
        (b"[2025-03-04T05:06:07.123Z] 12: ", b" \r\n"),
        (b"build\tRun tests\t2025-03-04T05:06:07.1234567Z [  DEATH   ] ", b"\n"),
        (b"runner-1  | ", b"\n\n"),
    ],
)
def test_a_ci_log_gives_the_same_findings(parse, leak_log, prefix, ending):
    saved = b"\xef\xbb\xbf" + b"".join(prefix + line + ending for line in leak_log.splitlines())
    assert parse(saved) == parse(leak_log)


def test_a_log_copied_from_a_web_page_gives_the_same_findings(parse, leak_log):
    assert parse(leak_log.replace(b" ", "\N{NO-BREAK SPACE}".encode())) == parse(leak_log)


def test_text_from_stdin_counts_a_repeated_leak_once(leak_log):
    done = subprocess.run([SANRUN, "parse", "-"], input=leak_log * 2, capture_output=True, timeout=120)
    assert done.returncode == 1
    [line] = [line for line in done.stdout.decode().splitlines() if "of 102 bytes in free_list at" in line]
    assert line.endswith("(2 reports)")
    assert done.stdout.endswith(b"\n22 findings\n")


def test_a_clean_or_fully_suppressed_log_passes(parse, tmp_path):
    (tmp_path / "rules").write_text("leak:shared_helper\n")
    options = f"suppressions='{tmp_path}/rules'"
    log = output_of(ids_binary(GCC), "--gtest_filter=Leak.Shared*", LSAN_OPTIONS=options)
    assert b"Suppressions used" in log
    assert parse(log, code=0) == parse(b"", code=0) == []


@pytest.mark.parametrize("compiler", [GCC, CLANG], ids=["gcc", "clang"])
@pytest.mark.parametrize(
    "env, remedy",
    [
        ({"ASAN_OPTIONS": "log_path=two words"}, "quote a value"),
        ({"ASAN_OPTIONS": "detect_leaks=maybe"}, "a value of the type"),
        ({"ASAN_OPTIONS": "include=missing"}, "include="),
        ({"ASAN_OPTIONS": "suppressions=missing"}, "a readable file"),
        ({"ASAN_OPTIONS": f"suppressions='{FIXTURES}/finding_ids.cpp'"}, "names the bad line"),
        ({"LD_PRELOAD": "missing.so"}, "LD_PRELOAD splits"),
    ],
)
def test_a_failure_to_start_is_no_verdict(sanrun, tmp_path, compiler, env, remedy):
    (tmp_path / "saved.log").write_bytes(output_of(ids_binary(compiler), "--gtest_list_tests", **env))
    outcome = sanrun("parse", "saved.log")
    assert outcome.code == 3 and remedy in outcome.stderr


def test_a_leak_check_that_could_not_run_yields_to_a_finding(parse, leak_log):
    unchecked = b"==7==LeakSanitizer has encountered a fatal error.\n"
    assert parse(unchecked, code=3) == []
    assert parse(unchecked + leak_log, code=1) == parse(leak_log)


def test_bytes_in_a_report_stay_text(sanrun, parse, tmp_path):
    [finding] = parse(b"==1==ERROR: AddressSanitizer: new-kind\n #0 0x1 in f\xff\x07 /a.cpp:1\n")
    assert finding["function"] == "f\ufffd\x07"
    assert "\x07" not in sanrun("parse", "saved.log").stdout


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "no log given"),
        (["missing.log"], "missing.log: No such file"),
        (["."], "Is a directory"),
        (["packed.gz"], "unpack it"),
        (["wide.log"], "UTF-16"),
        ([SANRUN], "not a log"),
    ],
)
def test_what_is_not_a_log_is_refused(sanrun, tmp_path, words, message):
    (tmp_path / "packed.gz").write_bytes(gzip.compress(b"text"))
    (tmp_path / "wide.log").write_text("text", encoding="utf-16")
    outcome = sanrun("parse", *words)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


CUDA_LOGS = FIXTURES.parent / "gpu" / "logs"
ROCM_LOG = b"""\
[ RUN      ] Gemm.Split
Queue error - HSA_STATUS_ERROR_MEMORY_FAULT
Memory access fault by GPU node-2 (Agent handle: 0x55aa) on address 0x7f00. Reason: Unknown.
[ RUN      ] Gemm.Whole
==7==ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 0 at pc 0x7f10
WRITE of size 4 in workgroup id (1,0,0)
  #0 0x7f10 in scale(int*) at /src/scale.hip:6:21
==7==ABORTING
"""


@pytest.mark.parametrize(
    "bug, kind, function, line",
    [
        ("overflow", "invalid-access", "store", 5),
        ("race", "shared-memory-race", "race", 11),
        ("unset", "uninitialized-read", "read_unset", 15),
        ("mask", "barrier-error", "wrong_mask", 18),
        ("leak", "device-leak", "main", 25),
    ],
)
def test_a_bug_that_compute_sanitizer_saw_has_one_id_in_every_form(parse, bug, kind, function, line):
    [finding] = parse((CUDA_LOGS / f"{bug}.log").read_bytes())
    assert (finding["tool"], finding["kind"], finding["function"]) == ("gpu", kind, function)
    assert (finding["file"], finding["line"]) == ("kernel_bugs.cu", line)
    every_form = b"".join(log.read_bytes() for log in CUDA_LOGS.glob(f"{bug}*.log"))
    assert [found["id"] for found in parse(every_form)] == [finding["id"]]


def test_gpu_reports_in_a_ci_log(parse):
    log = ROCM_LOG + (CUDA_LOGS / "overflow.log").read_bytes()
    found = parse(log)
    assert [(finding["tool"], finding["kind"], finding["function"]) for finding in found] == [
        ("asan", "heap-buffer-overflow", "scale"),
        ("gpu", "memory-fault", ""),
        ("gpu", "invalid-access", "store"),
    ]
    stamped = b"".join(b"2025-03-04T05:06:07.1234567Z 12: " + line + b"\r\n" for line in log.splitlines())
    assert parse(stamped) == found


def test_the_end_of_a_compute_sanitizer_log_is_judged(parse):
    assert parse(b"========= ERROR SUMMARY: 0 errors\n", code=0) == []
    assert parse(b"========= Target application doesn't exist or is not a valid executable\n", code=3) == []
    [finding] = parse(b"========= ERROR SUMMARY: 4 errors\n")
    assert finding["kind"] == "unknown-error"
