"""Set-ups in which a bare binary fails with no bug in a test. Each is mended, or explained once."""

import shutil

import pytest
from support.builder import Toolchain
from support.scripted import around, passing

PRELOADED = 'extern "C" void preloaded_function() {\n}\n'
SECOND_TABLE = "int library_table[4] = {1, 2, 3, 4};\n"
LEAKED = (1, {"S.Subject": "failed"})


def test_users_preload_is_kept_behind_the_runtime(sanrun, toolchain, scripted):
    library = toolchain.build_library("libpreloaded.so", PRELOADED, sanitize=None)
    binary = scripted(around("call preloaded_function; leak"))
    assert sanrun.run("-j1", "--env", f"LD_PRELOAD={library}", binary).verdicts == LEAKED


@pytest.mark.parametrize("owner", ["gcc-shared", "clang-shared"])
def test_preloaded_runtime_that_may_not_be_the_binarys(sanrun, scripted, owner):
    preload = Toolchain(owner).shared_asan_runtime()
    run = sanrun.run("-j1", "--env", f"LD_PRELOAD={preload}", scripted(around("leak")))
    assert (run.code in (2, 3) and "LD_PRELOAD" in run.console) or run.verdicts == LEAKED


def test_programs_that_a_test_starts_get_no_preload_of_sanruns(sanrun, scripted, tmp_path):
    binary = scripted(around(f"system perl -e 1; system sort /dev/null; system env >{tmp_path}/inherited"))
    assert sanrun.run("-j1", binary).verdicts == (0, {})
    inherited = dict(line.partition("=")[::2] for line in (tmp_path / "inherited").read_text().splitlines())
    assert inherited.get("LD_PRELOAD", "") == ""


def test_instrumented_library_that_a_plain_program_opens(sanrun, toolchain, scripted):
    library = toolchain.build_library("libbuggy.so", "library.cpp")
    run = sanrun.run("-j1", scripted(around(f"dlopen {library}"), sanitize=None))
    assert run.red <= {"S.Subject"} and run.statuses["S.After"] == "passed"
    assert "sanitizer" in run.warnings


def test_library_opened_with_deepbind(sanrun, toolchain, scripted):
    library = toolchain.build_library("libpreloaded.so", PRELOADED, sanitize=None)
    run = sanrun.run("-j1", scripted(around(f"dlopen_deepbind {library}")))
    assert run.verdicts == (1, {"S.Subject": "crashed"})
    assert "RTLD_DEEPBIND" in run.junit_text("S.Subject")


def test_missing_library_is_said_once(sanrun, toolchain, scripted):
    library = toolchain.build_library("libgone.so", PRELOADED, sanitize=None, link_flags=["-Wl,-soname,libgone.so"])
    run = sanrun.run("-j2", scripted(passing(40), link_flags=["-Wl,--no-as-needed", library]))
    assert run.code == 3
    assert 1 <= run.console.count("libgone.so") <= 4


@pytest.mark.plain_sanrun
def test_leak_check_under_ptrace_gives_no_verdict(sanrun, scripted, mode):
    binary = scripted(passing(40))
    run = sanrun.run("-j1", *mode, binary, wrapper=["strace", "-f", "-e", "trace=none", "-o", "/dev/null"])
    assert (run.code, run.red) == (3, set())
    assert "passed" not in run.statuses.values()
    assert len(run.results["problems"]) == 1 and "ptrace" in run.console
    assert binary.launches <= 6


@pytest.mark.plain_sanrun
def test_limited_address_space(sanrun, scripted):
    run = sanrun.run("-j1", scripted(passing(40)), wrapper=["sh", "-c", 'ulimit -v 8000000 && exec "$@"', "sh"])
    assert run.code == 3
    assert "ulimit" in run.console


def test_endless_output_is_bounded(sanrun, one_scripted):
    binary = one_scripted({"S.Loops": "print_forever AddressSanitizer:DEADLYSIGNAL", "S.After": ""})
    run = sanrun.run("-j1", "--timeout", "1.5s", binary)
    assert (run.red, run.statuses["S.After"]) == ({"S.Loops"}, "passed")
    assert (run.out / "junit.xml").stat().st_size < 2_000_000 and len(run.console) < 100_000


def test_odr_violation_before_main(sanrun, toolchain, scripted):
    library = toolchain.build_library("libbuggy.so", "library.cpp")
    link_flags = ["-rdynamic", "-Wl,--no-as-needed", library]
    binary = scripted(around(""), sources=[SECOND_TABLE], link_flags=link_flags)
    run = sanrun.run("-j1", binary)
    assert run.code in (1, 3) and "odr-violation" in run.console
    assert sanrun.run("-j1", "--env", "ASAN_OPTIONS=detect_odr_violation=1", binary).verdicts == (0, {})


@pytest.mark.parametrize(
    ("steps", "kind", "option"),
    [
        ("mismatched_free", "alloc-dealloc-mismatch", "alloc_dealloc_mismatch=0"),
        ("container_overflow", "container-overflow", "detect_container_overflow=0"),
    ],
)
def test_check_that_the_user_can_turn_off(sanrun, scripted, steps, kind, option):
    binary = scripted({"S.Subject": steps})
    run = sanrun.run("-j1", binary)
    assert (run.red, run.kinds) == ({"S.Subject"}, [kind])
    assert sanrun.run("-j1", binary, env={"ASAN_OPTIONS": option}).verdicts == (0, {})


@pytest.mark.parametrize("exists", [True, False], ids=["unknown", "missing"])
def test_symbolizer_that_cannot_be_used(sanrun, scripted, tmp_path, exists):
    if exists:
        shutil.copy("/bin/true", tmp_path / "my-tool")
    run = sanrun.run("-j1", "--env", f"ASAN_SYMBOLIZER_PATH={tmp_path}/my-tool", scripted(around("leak")))
    if run.code in (2, 3):
        assert "my-tool" in run.console
    else:
        assert run.verdicts == LEAKED
        assert run.findings[0]["function"] == "leak_workspace" or "symbolizer" in run.warnings.lower()


def test_pointer_that_only_a_mapping_holds(sanrun, scripted, tmp_path):
    binary = scripted(around("keep_in_mapping"))
    assert sanrun.run("-j1", binary).verdicts == LEAKED
    (tmp_path / "mapping.supp").write_text("leak:keep_in_mapping\n")
    assert sanrun.run("-j1", "--suppressions", "mapping.supp", binary).verdicts == (0, {})


def test_runtime_notice_is_not_a_finding(sanrun, scripted, mode):
    binary = scripted(around("allocate_too_much"))
    run = sanrun.run("-j1", *mode, binary, env={"ASAN_OPTIONS": "allocator_may_return_null=1"})
    assert run.verdicts == (0, {})
    assert run.findings == []


def test_probe_hides_its_own_signal_handlers(sanrun, scripted):
    assert sanrun.run("-j1", scripted(around("expect_default_handler"))).verdicts == (0, {})


def test_main_that_starts_itself_afresh_runs_without_the_probe(sanrun, scripted):
    run = sanrun.run("-j1", scripted(around("leak"), start_of_main="start_afresh"))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert "the probe does not work" in run.warnings
