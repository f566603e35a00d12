"""Set-ups in which a bare binary exits 0 despite a bug. Each must end red, or be named in the summary."""

import pytest
from support.scripted import around

DEFAULT_OPTIONS = 'extern "C" const char* __asan_default_options() {\n  return "detect_leaks=0";\n}\n'
TURNED_OFF = 'extern "C" int __lsan_is_turned_off() {\n  return 1;\n}\n'
LEAKED = (1, {"S.Subject": "failed"})


@pytest.mark.parametrize("ending", ["_exit 0", "quick_exit 0"])
def test_main_that_skips_the_leak_check(sanrun, scripted, ending):
    assert sanrun.run("-j1", scripted(around("leak"), end_of_main=ending)).verdicts == LEAKED


def test_clean_tests_pass_though_main_skips_the_leak_check(sanrun, scripted):
    assert sanrun.run("-j1", scripted(around(""), end_of_main="_exit 0")).verdicts == (0, {})


def test_leak_check_that_was_used_up(sanrun, scripted):
    assert sanrun.run("-j1", scripted(around("leak"), before_tests="check_leaks_now")).verdicts == LEAKED


def test_leak_detection_off_in_the_binary(sanrun, scripted):
    assert sanrun.run("-j1", scripted(around("leak"), sources=[DEFAULT_OPTIONS])).verdicts == LEAKED


def test_lsan_turned_off_in_the_binary(sanrun, scripted):
    binary = scripted(around("leak"), sources=[TURNED_OFF], link_flags=["-rdynamic"])
    assert "__lsan_is_turned_off" in sanrun.run("-j1", binary).warnings


@pytest.mark.parametrize("variable", ["ASAN_OPTIONS", "LSAN_OPTIONS"])
def test_leak_detection_turned_off_by_the_user(sanrun, scripted, variable):
    run = sanrun.run("-j1", scripted(around("leak")), env={variable: "detect_leaks=0"})
    assert run.verdicts == (0, {})
    assert "detect_leaks" in run.warnings and "detect_leaks" in run.console


@pytest.mark.parametrize(
    ("variable", "option"),
    [
        ("ASAN_OPTIONS", "leak_check_at_exit=0"),
        ("ASAN_OPTIONS", "malloc_context_size=0"),
        ("LSAN_OPTIONS", "malloc_context_size=1"),
        ("ASAN_OPTIONS", "exitcode=256"),
        ("ASAN_OPTIONS", "halt_on_error=0"),
    ],
)
def test_option_that_hides_a_leak(sanrun, scripted, variable, option):
    assert sanrun.run("-j1", scripted(around("leak")), env={variable: option}).verdicts == LEAKED


def test_exit_code_zero_in_every_variable(sanrun, scripted, mode):
    options = dict.fromkeys(["ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS"], "exitcode=0")
    binary = scripted({"S.Leaks": "leak", "S.Clean": "", "S.Dies": "use_after_free"})
    run = sanrun.run("-j1", *mode, binary, env=options)
    assert run.verdicts == (1, {"S.Leaks": "failed", "S.Dies": "crashed"})


def test_errors_that_asan_is_told_to_survive(sanrun, scripted):
    binary = scripted({"S.A": "strcpy_overflow", "S.Clean": "", "S.B": "strcpy_overflow"})
    run = sanrun.run("-j1", binary, env={"ASAN_OPTIONS": "halt_on_error=0"})
    assert run.verdicts == (1, {"S.A": "crashed", "S.B": "crashed"})


@pytest.mark.plain_sanrun
def test_broken_options_that_end_the_process_with_zero(sanrun, scripted):
    run = sanrun.run("-j1", scripted(around("")), env={"ASAN_OPTIONS": "exitcode=0:detect_odr_violation=maybe"})
    assert run.code in (2, 3)
    assert "maybe" in run.console


@pytest.mark.parametrize(
    ("option", "steps"), [("quarantine_size_mb=0", "late_use_after_free"), ("poison_heap=0", "heap_overflow")]
)
def test_option_that_blinds_asan(sanrun, scripted, option, steps):
    run = sanrun.run("-j1", scripted(around(steps)), env={"ASAN_OPTIONS": option})
    assert run.red == {"S.Subject"} or option.partition("=")[0] in run.warnings


def test_stack_use_after_return_is_looked_for(sanrun, scripted):
    run = sanrun.run("-j1", scripted(around("use_after_return")))
    assert (run.red, run.kinds) == ({"S.Subject"}, ["stack-use-after-return"])


def test_own_sigsegv_handler_is_named(sanrun, scripted):
    run = sanrun.run("-j1", scripted(around("swallowing_faults write_null")))
    assert run.verdicts == (0, {})
    assert "SIGSEGV" in run.warnings


def test_binary_without_a_sanitizer(sanrun, scripted):
    binary = scripted(around("use_after_free") | {"S.Fails": "fail"}, sanitize=None)
    run = sanrun.run("-j1", binary)
    assert run.verdicts == (1, {"S.Fails": "failed"})
    assert "sanitizer" in run.warnings and "fixture" in run.warnings
    assert sanrun.run("-j1", "--require", "asan", "--filter", "S.Subject", binary).code == 3


def test_binary_that_only_links_the_runtime(sanrun, scripted):
    binary = scripted(around("leak"), sanitize=None, link_sanitize="address")
    run = sanrun.run("-j1", binary)
    assert run.verdicts == LEAKED
    assert "fixture" in run.warnings
    assert sanrun.run("-j1", "--require", "asan", "--filter", "S.After", binary).code == 3


def test_runtime_that_is_only_preloaded(sanrun, toolchain, scripted):
    binary = scripted(around("use_after_free"), sanitize=None)
    run = sanrun.run("-j1", "--env", f"LD_PRELOAD={toolchain.shared_asan_runtime()}", binary)
    assert run.verdicts == (0, {})
    assert "fixture" in run.warnings


def test_preload_that_does_not_exist(sanrun, scripted, tmp_path):
    run = sanrun.run("-j1", "--env", f"LD_PRELOAD={tmp_path}/libasan-typo.so", scripted(around("")))
    assert run.code == 3 and "libasan-typo.so" in run.console


@pytest.mark.parametrize("options", ["", "verify_asan_link_order=0"], ids=["plain", "order-unchecked"])
def test_instrumented_library_in_a_plain_program(sanrun, toolchain, scripted, options):
    library = toolchain.build_library("libbuggy.so", "library.cpp")
    link_flags = ["-Wl,--no-as-needed", library, "-Wl,--allow-shlib-undefined"]
    tests = {"S.Leaks": "call library_leak", "S.Dies": "call library_use_after_free", "S.Perl": "system perl -e 1"}
    binary = scripted(tests, sanitize=None, link_flags=link_flags)
    run = sanrun.run("-j1", binary, env={"ASAN_OPTIONS": options})
    assert run.verdicts == (1, {"S.Leaks": "failed", "S.Dies": "crashed"})


@pytest.mark.parametrize("rule", ["leak:", "leak:*", "leak:malloc", "leak:main", "leak:libc", "leak:fixture"])
def test_rule_that_hides_everything(sanrun, one_scripted, tmp_path, rule):
    (tmp_path / "broad.supp").write_text(f"{rule}\n")
    run = sanrun.run("-j1", "--suppressions", "broad.supp", one_scripted(around("leak")))
    assert "broad.supp" in (run.stderr if run.code == 2 else run.warnings)


@pytest.mark.parametrize("place", ["main", "test"])
def test_program_that_sends_reports_elsewhere(sanrun, scripted, place):
    redirect = "report_to stderr"
    tests = {"S.First": redirect if place == "test" else "", "S.Leaks": "leak"}
    run = sanrun.run("-j1", scripted(tests, main=redirect if place == "main" else ""))
    assert run.verdicts == (1, {"S.Leaks": "failed"})


@pytest.mark.parametrize("bug", ["leak", "signed_overflow"])
def test_report_that_cannot_be_written(sanrun, scripted, bug):
    run = sanrun.run("-j1", scripted({"S.A": f"forbid_writing_files; {bug}"}, sanitize="address,undefined"))
    assert run.code == 3 and "report was lost" in run.console


def test_test_that_empties_the_temporary_folder(sanrun, one_scripted, tmp_path):
    (tmp_path / "tmp").mkdir()
    binary = one_scripted({"S.Cleans": f"system rm -r {tmp_path}/tmp/*", "S.Leaks": "leak"})
    run = sanrun.run("-j1", binary, env={"TMPDIR": tmp_path / "tmp"})
    assert run.results and (run.red == {"S.Leaks"} or "report was lost" in run.console)
