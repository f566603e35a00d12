"""Input past a limit of docs/reference/commands.md is refused or cut, and none takes much memory or time."""

import json
import os

import pytest
from support.ctest import add_test, ctest_folder
from support.runner import sanrun_is_sanitized

MIB = 1 << 20
LIST = ("list", "/bin/true")
TEST = '[[test]]\nbinary = "/bin/true"\n'


def capped(mib=192):
    """Far more CPU time than any case takes, and far less than it would if it grew with its input's square."""
    return ["prlimit", "--cpu=40", *([] if sanrun_is_sanitized() else [f"--data={mib * MIB}"])]


@pytest.fixture
def refusal(sanrun):
    def message_of(*words, **how):
        refused = sanrun(*words, wrapper=capped(), **how)
        assert refused.code == 2 and len(refused.stderr) < 5000
        return refused.stderr

    return message_of


@pytest.fixture
def plain_scripted(one_scripted):
    """The tests inherit the cap on memory, under which no sanitizer starts."""
    return lambda tests, **places: one_scripted(tests, sanitize=None, **places)


FILE_FLAGS = {
    "--suite": 1,
    "--categories": 1,
    "--kfd-exclude": 1,
    "--suppressions": 1,
    "--resource-spec-file": 1,
    "--replay": 256,
    "--timings": 1024,
}


@pytest.mark.parametrize("flag", FILE_FLAGS)
def test_file_that_is_too_large_or_has_no_end(refusal, tmp_path, flag):
    with open(tmp_path / "large", "wb") as sparse:
        sparse.truncate(FILE_FLAGS[flag] * MIB + 1)
    assert f"large is over the limit of {FILE_FLAGS[flag]} MiB" in refusal("run", "/bin/true", flag, "large")
    assert f"{flag} /dev/zero holds NUL bytes" in refusal("run", "/bin/true", flag, "/dev/zero")


def test_pipe_with_no_end(sanrun):
    refused = sanrun(*LIST, "--suite", "/dev/stdin", wrapper=[*capped(), "sh", "-c", 'yes "#" | "$@"', "sh"])
    assert refused.code == 2 and "over the limit of 1 MiB" in refused.stderr


def test_device_or_pipe_where_none_can_serve(refusal, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "baseline").mkdir()
    (tmp_path / "baseline/journal.jsonl").symlink_to("/dev/zero")
    assert "/dev/zero is a device" in refusal("parse", "/dev/zero")
    assert "pipe: this is a device or a pipe" in refusal("run", "./pipe")
    assert "holds no journal.jsonl" in refusal("run", "/bin/true", "--baseline", "baseline")
    assert "over 32 KiB" in refusal(*LIST, "--env", "ASAN_OPTIONS=include=/dev/zero")


def test_baseline_with_a_deep_line(refusal, tmp_path):
    (tmp_path / "journal.jsonl").write_text("[" * (10 * MIB) + "\n")
    assert "journal.jsonl:1: this line is damaged (it has over 64" in refusal("run", "/bin/true", "--baseline", ".")


def test_pipe_serves_every_test_that_names_it(sanrun, one_scripted, tmp_path):
    one_scripted({"S.Leaks": "leak"})
    (tmp_path / "s.toml").write_text('format = 1\n[[test]]\nbinary = "fixture"\nenv.OWN = 1')
    piped = ["sh", "-c", 'echo leak:leak_workspace | "$@"', "sh"]
    assert sanrun.run("--suite", "s.toml", "--suppressions", "/dev/stdin", wrapper=piped).verdicts == (0, {})


def assignments(count):
    return "".join(f"A{index}=1\n" for index in range(count))


def timings(tests):
    return '{"format": 1, "binaries": {"true": {"startup_seconds": 0, "tests": ' + tests + "}}}"


LONG_EXCLUSION = f'[[arch]]\nmatch = "gfx90a"\nexclude = "{"x" * 900_000}"'
PAST_A_LIMIT = {
    "variable many times": ("--suite", lambda: f'{TEST}args = "{"${BIG}" * 100_000}"', "file:4: args: the settings"),
    "settings times tests": ("--suite", lambda: f"{TEST * 1000}{LONG_EXCLUSION}", "expand to over 64 MiB"),
    "long options": ("--suite", lambda: f"[options.asan]\n{assignments(20_000)}{TEST}", "ASAN_OPTIONS would be over"),
    "deep timings": ("--timings", lambda: '{"later": ' + "[" * (20 * MIB), "over 16 lists and objects"),
    "wide timings": ("--timings", lambda: timings("[" + "0," * (10 * MIB) + "0]"), '"tests" is not an object'),
    "long time": ("--timings", lambda: timings('{"true": 1e300}'), 'the time of "true"'),
    "deep resources": ("--resource-spec-file", lambda: "[" * 400_000, "not a CTest resource specification"),
    "long value": ("--suite", lambda: f'retries = "{"x" * 900_000}"\n{TEST}', "give a whole number"),
    "long replay": ("--replay", lambda: "a\n" * 4_000_001, "over 4000000 lines"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_file_past_a_limit(refusal, tmp_path, case):
    flag, text, message = PAST_A_LIMIT[case]
    (tmp_path / "file").write_text("format = 1\n" * (flag == "--suite") + text())
    assert message in refusal("run", "/bin/true", flag, "file", "--arch", "gfx90a", env={"BIG": "x" * 100_000})


def test_categories_times_tests(refusal, tmp_path):
    (tmp_path / "s.toml").write_text("format = 1\n" + TEST * 1000)
    (tmp_path / "c.yaml").write_text(f"test_categories:\n  q: ['*{'a' * 900_000}']")
    assert "expand to over 64 MiB" in refusal("list", "--suite", "s.toml", "--categories", "c.yaml", "--category", "q")


def test_many_variables_and_many_tests_of_one_name(sanrun, tmp_path):
    (tmp_path / "s.toml").write_text(f"format = 1\n{TEST * 3000}[test.env]\n{assignments(15_000)}")
    listed = sanrun("list", "--suite", "s.toml", wrapper=capped())
    assert listed.stdout.split() == ["true", *(f"true#{number}" for number in range(2, 3001))]


def test_timings_may_hold_what_a_later_version_adds(sanrun, tmp_path):
    later = [{"tests": {"true": -1}}, None]
    binary = {"later": later, "startup_seconds": 1, "tests": {"true": 2}}
    (tmp_path / "t.json").write_text(json.dumps({"later": later, "binaries": {"true": binary}, "format": 1}))
    plan = sanrun("plan", "/bin/true", "--shards", 1, "--timings", "t.json", "--format", "json")
    assert json.loads(plan.stdout)["shards"][0]["seconds"] == pytest.approx(3, abs=0.001)


def test_regular_expression_that_is_too_deep_or_too_slow(refusal, tmp_path):
    ctest_folder(tmp_path, add_test("one", "/bin/true", LABELS="a" * 60))
    assert "'(a*)*(a*)*b' takes too many steps" in refusal("list", "--ctest", ".", "--label", "(a*)*(a*)*b")
    assert "is not a regular expression" in refusal("list", "--ctest", ".", "--label", "(" * 50_000 + ")" * 50_000)


def test_filter_with_many_wildcards(refusal, plain_scripted):
    assert "matches no test" in refusal("list", plain_scripted({"S." + "a" * 2000: ""}), "--filter", "*a" * 500 + "b")


def test_longest_name(sanrun, one_scripted, mode):
    longest = "S." + "n" * 15_998
    binary = one_scripted({"S.Before": "", longest: "fail", f"{longest}x": ""})
    refused = sanrun.run(*mode, binary)
    assert refused.code == 2 and "has 16001 bytes, over the limit of 16000" in refused.stderr
    assert sanrun.run("-j1", *mode, "--filter", "-*x", binary).verdicts == (1, {longest: "failed"})


def test_listing_of_too_many_tests_is_refused(sanrun, tmp_path):
    (tmp_path / "lists").write_text("#!/bin/sh\necho S.; yes '  T' | head -n 8000001")
    (tmp_path / "lists").chmod(0o755)
    refused = sanrun("list", "--framework", "gtest", "./lists", wrapper=capped())
    assert (refused.code, refused.stdout) == (3, "") and "over the limit of 8000000 tests" in refused.stderr


def test_listing_that_is_cut_is_no_list(sanrun, tmp_path):
    (tmp_path / "lists").write_text(f"#!/bin/sh\nyes '  Test' | head -c {200 * MIB}")
    (tmp_path / "lists").chmod(0o755)
    refused = sanrun("list", "--framework", "catch2-v2", "./lists", wrapper=capped(768))
    assert (refused.code, refused.stdout) == (3, "") and "over the limit of 128 MiB" in refused.stderr


@pytest.mark.parametrize("form", ["xml", "printed"])
def test_listing_larger_than_memory(sanrun, tmp_path, form):
    (tmp_path / "lists").write_text(f"""#!/bin/sh
parameter=$(printf %050000d 0)
echo S.; seq -f '  T%g' 4000 | sed "s/$/  # GetParam() = $parameter/"
for word; do case $word in --gtest_output={form}:*)
    {{ echo '<testsuites><testsuite name="S">'; seq 4000 | sed "s|.*|<testcase name='T&' value_param=\\"$parameter\\"/>|"
      echo '</testsuite></testsuites>'; }} > "${{word#*:}}"
esac; done
""")
    (tmp_path / "lists").chmod(0o755)
    listed = sanrun("list", "--framework", "gtest", "./lists", wrapper=capped(160))
    assert listed.stdout.split() == [f"S.T{number}" for number in range(1, 4001)]


def test_framework_file_that_is_too_large(sanrun, plain_scripted):
    step = f"system truncate -s {8192 * MIB + 1} ${{SANRUN_PLACE%:*}}/framework.xml"
    run = sanrun.run("--no-probe", plain_scripted({"S.Fails": "fail"}, after_tests=step), wrapper=capped())
    assert run.verdicts == (1, {"S.Fails": "failed"}) and "over the limit of 8192 MiB" in run.warnings
    refused = sanrun("list", plain_scripted({"S.A": ""}, name="lists", end_of_main=step), wrapper=capped())
    assert (refused.code, refused.stdout) == (3, "") and "over the limit of 8192 MiB" in refused.stderr


def test_long_pattern_for_a_programs_output(sanrun, tmp_path):
    ctest_folder(tmp_path, add_test("one", "/bin/echo", "aab", FAIL_REGULAR_EXPRESSION="a?" * 10_000 + "b"))
    assert sanrun.run("--ctest", ".", wrapper=capped()).verdicts == (1, {"one": "failed"})


def test_line_with_no_end_is_cut(sanrun, plain_scripted):
    binary = plain_scripted({"S.Prints": f"system echo head; system head -c {200 * MIB} /dev/zero; system echo tail; fail"})
    run = sanrun.run("--isolate", "test", binary, wrapper=capped(128))
    assert run.verdicts == (1, {"S.Prints": "failed"})
    text = run.junit_text("S.Prints")
    assert text.index("head") < text.index("[sanrun cut") < text.rindex("tail")
    assert sum(file.stat().st_size for file in run.out.rglob("*")) < 8 * MIB


def test_huge_failure_message_is_cut(sanrun, plain_scripted, tmp_path, mode):
    (tmp_path / "message").write_text("head" + "m" * (4 * MIB))
    run = sanrun.run("-j1", *mode, plain_scripted({"S.Fails": "fail_with_file message", "S.After": ""}), wrapper=capped())
    assert run.verdicts == (1, {"S.Fails": "failed"})
    assert "headmmm" in run.junit_text("S.Fails") and "[sanrun cut" in run.junit_text("S.Fails")
    assert len(run.console) < 10_000 and all(file.stat().st_size < MIB for file in run.out.glob("*.*"))


def test_saved_log_with_a_line_longer_than_memory(sanrun):
    report = "==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x1"
    piped = ["sh", "-c", f'{{ head -c {100 * MIB} /dev/zero; echo; echo "{report}"; }} | "$@"', "sh"]
    parsed = sanrun("parse", "-", wrapper=[*capped(64), *piped])
    assert parsed.code == 1 and "heap-use-after-free" in parsed.stdout
