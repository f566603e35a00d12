"""Suite files: categories, environment, GPUs, known failures, reruns and bad input."""

import json
import subprocess

import pytest
from support.ctest import ctest_folder, shell_test
from support.runner import TIME_LIMIT, clean_environment
from support.topology import make_sysroot

TIERS = {"A.smoke": "", "A.smoke_f64": "", "B.nightly": ""}
TEST = '[[test]]\nbinary = "fixture"\n'


@pytest.fixture
def suite(tmp_path):
    def write(text, name="s.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"format = 1\n{text}\n")
        return path

    return write


def test_categories(sanrun, one_scripted, suite):
    one_scripted(TIERS)
    path = suite(f"""default_category = "quick"
        category_aliases = {{ pre_checkin = "full" }}
        {TEST}categories = {{ quick = "*smoke*", Full = {{ filter = "*" }}, empty = "*absent*" }}
        [[test]]
        name = "lint"
        command = ["true"]
        categories.full = {{}}""")

    def listed(*words, **env):
        return sanrun("list", "--suite", path, *words, env=env).stdout.split()

    assert listed() == listed("--category", " Quick", TEST_TYPE="full") == ["A.smoke", "A.smoke_f64"]
    assert listed(TEST_TYPE="PRE_CHECKIN") == [*(f"fixture::{name}" for name in TIERS), "lint"]
    assert listed("--filter", "*f64:B.*") == ["A.smoke_f64"]
    assert listed("--category", "full", "--entry", "lint") == ["lint"]
    for words, message in [
        (["--category", "quik"], "did you mean 'quick'"),
        (["--category", "empty"], "the category 'empty' selects no test"),
        (["--entry", "fixtur"], "did you mean 'fixture'"),
        (["--arch", "gfx9O8"], "did you mean 'gfx908'"),
    ]:
        refused = sanrun.run("--suite", path, *words)
        assert refused.code == 2 and message in refused.stderr


def test_paths_start_at_the_file_unless_a_variable_gives_them(sanrun, one_scripted, suite):
    for name in ("ci/a-test", "ci/b-test", "build/c-test", "other/c-test"):
        one_scripted({"S.T": ""}, name=name)
    path = suite('[[test]]\nbinary = "*-test"\n[[test]]\nbinary = "${BIN:-${TREE}}/c-test"', "ci/s.toml")
    run = sanrun.run("--suite", path, env={"TREE": "./build"})
    assert [test["binary"] for test in run.results["tests"]] == ["a-test", "b-test", "c-test"]
    listed = sanrun("list", "--json", "--suite", path, "other/c-test")
    assert len(json.loads(listed.stdout)["tests"]) == 3


def test_environment_in_its_order(sanrun, suite, tmp_path):
    path = suite("""env = { A = "suite", B = "suite", C = "suite", D = "suite", EMPTY = "", PRICE = "$$${A}" }
        options.asan = { quarantine_size_mb = 600, redzone = 32 }
        [[test]]
        command = ["sh", "-c", "env > seen"]
        env = { B = "test", C = "test", D = "test" }
        [[arch]]
        match = "GFX12-GENERIC"
        env = { C = "arch", D = "arch" }
        unset = "GONE"
        [[arch]]
        match = "gfx90a"
        env = { A = "${NEVER_READ}" }""")
    inherited = {"A": "5", "GONE": "1", "ASAN_OPTIONS": "quarantine_size_mb=1:malloc_context_size=9"}
    flags = ["--arch", "gfx1201", "--env", "D=flag", "--env", "ASAN_OPTIONS=redzone=64"]
    assert sanrun.run("--suite", path, *flags, env=inherited).code == 0
    seen = dict(line.partition("=")[::2] for line in (tmp_path / "seen").read_text().splitlines())
    values = [seen.get(name) for name in ("A", "B", "C", "D", "EMPTY", "GONE", "PRICE")]
    assert values == ["suite", "test", "arch", "flag", "", None, "$5"]
    assert {"quarantine_size_mb=600", "redzone=64", "malloc_context_size=9"} <= set(seen["ASAN_OPTIONS"].split(":"))


def test_which_gpu_counts(sanrun, one_scripted, suite, tmp_path):
    one_scripted(TIERS)
    path = suite(f'{TEST}[[arch]]\nmatch = ["gfx11-generic", "gfx94X-dcgpu"]\nexclude = "*f64"')

    def excludes(*words, **env):
        listed = sanrun("list", "--suite", path, *words, env=env)
        assert listed.code == 0
        return "A.smoke_f64" not in listed.stdout

    gfx90a = make_sysroot(tmp_path / "one", gpus=1)
    mixed = make_sysroot(tmp_path / "two", arch=["gfx90a", "gfx942"])
    assert excludes("--arch", "GFX1151") and not excludes("--arch", "gfx1170")
    assert excludes(AMDGPU_FAMILIES="gfx110X-all") and not excludes(AMDGPU_FAMILIES="dgpu-all")
    assert excludes("--arch", "gfx942", **gfx90a) and excludes("--gpus", "1", **mixed)
    assert sanrun("list", "--suite", path, env=mixed).code == 2
    run = sanrun.run("--suite", path, env=gfx90a | {"AMDGPU_FAMILIES": "gfx94X-dcgpu"})
    assert list(run.tests) == list(TIERS) and run.results["arch"] == "gfx90a" and "AMDGPU_FAMILIES" in run.warnings


def test_skip_needs_neither_gpu_nor_binary(sanrun, suite):
    path = suite('require = "gpu"\n[[test]]\nbinary = "${UNSET}/t"\n[[arch]]\nmatch = "gfx103X"\nskip = "not built"')
    run = sanrun.run("--suite", path, env={"AMDGPU_FAMILIES": "gfx103X-dgpu"})
    assert (run.code, run.results["skip_reason"]) == (0, "not built") and "not built" in run.junit_text("s")
    assert "not built" in sanrun("report", run.out).stdout
    listed = sanrun("list", "--suite", path, "--arch", "gfx1030")
    assert (listed.code, listed.stdout) == (0, "")


def test_settings_stand_for_flags_and_lose_to_them(sanrun, one_scripted, suite, tmp_path):
    one_scripted({"S.Leaks": "leak_handle", "S.Flaky": "once fail", "S.Slow": "sleep 2000"})
    (tmp_path / "my.supp").write_text("leak:leak_handle\n")
    path = suite(f'suppressions = ["rocm-runtime", "my.supp"]\nretries = 1\ntimeout = 1\nout = "o"\n{TEST}')
    run = sanrun.finish(sanrun.start("run", "--suite", path), tmp_path / "o")
    assert run.verdicts == (1, {"S.Slow": "timeout"})
    assert sanrun.run("--suite", path, "--timeout", "1m", out="p").verdicts == (0, {})
    assert sanrun.run("--suite", suite('require = "asan"\n[[test]]\ncommand = "true"')).code == 3


def test_known_failures(sanrun, one_scripted, suite):
    tests = {"K.Leaks": "leak", "K.Both": "leak; leak_handle", "K.Fails": "leak; fail", "K.Fixed": "", "N.Leaks": "leak"}
    first = sanrun.run("-j1", one_scripted(tests))
    [leak] = first.tests["K.Leaks"]["findings"]

    def gating(known, *words):
        run = sanrun.run("-j1", "--suite", suite(f'{TEST}[[known]]\nreason = "bug 123"\n{known}'), *words)
        assert run.results["verdict"] == "failed" and sanrun("report", run.out).code == run.code
        return run, {name for name in run.red if run.tests[name]["gates"]}

    assert gating(f'finding = "{leak.upper()}"')[1] == {"K.Both", "K.Fails"}
    assert gating(f'test = "K.*"\nfinding = "{leak}"')[1] == {"K.Both", "K.Fails", "N.Leaks"}
    assert gating('test = "*"\narch = "gfx942"', "--arch", "gfx90a")[1] == first.red
    assert "0123456789ab" in gating('finding = "0123456789ab"')[0].warnings
    run, red = gating('test = "K.*"')
    assert red == {"N.Leaks"} and [found["id"] for found in run.findings if found["gates"]] == [leak]
    run, red = gating('test = ["K.*", "fixture::N.Leaks"]')
    assert (run.code, red, run.results["known_passes"]) == (0, set(), ["fixture::K.Fixed"])
    assert "bug 123" in run.junit_text("K.Fails") and run.junit.find("testsuite").get("skipped") == "4"
    assert "known, but passed: K.Fixed" in run.stdout


def test_known_test_does_not_cover_what_is_outside_it(sanrun, one_scripted, suite):
    one_scripted({"K.Fails": "fail"}, main="leak")
    run = sanrun.run("--suite", suite(f'{TEST}[[known]]\ntest = "*"\nreason = "r"'))
    assert run.code == 1
    by_id = f'[[known]]\nfinding = "{run.findings[0]["id"]}"\nreason = "r"'
    assert sanrun.run("--suite", suite(f'{TEST}[[known]]\ntest = "*"\nreason = "r"\n{by_id}')).code == 0


@pytest.mark.parametrize(("places", "verdict", "code"), [({}, "failed", 1), ({"listing": "abort"}, "incomplete", 3)])
def test_gpu_that_does_not_gate(sanrun, one_scripted, suite, places, verdict, code):
    one_scripted({"S.Leaks": "leak"}, **places)
    path = suite(f'{TEST}[[arch]]\nmatch = "gfx942"\ngating = false')
    assert sanrun.run("--suite", path, "--arch", "gfx90a").code == code
    run = sanrun.run("--suite", path, "--arch", "gfx942")
    assert (run.code, run.results["verdict"], sanrun("report", run.out).code) == (0, verdict, 0)
    assert int(run.junit.get("failures")) + int(run.junit.get("errors")) == 1 and "gfx942 does not gate" in run.stdout


def test_rerun_from_another_folder_and_shell(sanrun, one_scripted, suite, tmp_path):
    binary = one_scripted({"S.Fails": "fail", "S.Other": "fail"}, name="my build/fixture", main="log_variable MODE")
    ctest_folder(
        tmp_path / "my build/ctest/small",
        shell_test("makes", "touch made", FIXTURES_SETUP="f"),
        shell_test("cleans", "rm made", FIXTURES_CLEANUP="f"),
        shell_test("uses", 'test ! -f made || test "$HSA_XNACK" != 1', FIXTURES_REQUIRED="f"),
    )
    suite("""[[test]]
        binary = "${BIN}/fixture"
        env.MODE = "${WANTED:-plain}"
        [[test]]
        ctest = "${BIN}/ctest"
        categories.quick.ctest = "small"
        [[arch]]
        match = "gfx942"
        env.HSA_XNACK = 1""")
    ci = {"BIN": "./my build", "TEST_TYPE": "quick", "AMDGPU_FAMILIES": "gfx94X-dcgpu", "HSA_XNACK": "0"}
    run = sanrun.run("--suite", "s.toml", env=ci)
    other = {"WANTED": "x", "TEST_TYPE": "full", "AMDGPU_FAMILIES": "gfx90a", "SHARD_INDEX": 2, "TOTAL_SHARDS": 9}
    for name, statuses in [("S.Fails", {}), ("uses", {"makes": "passed", "cleans": "passed"})]:
        command = run.tests[name]["rerun"]
        done = subprocess.run(command, shell=True, cwd="/", env=clean_environment(other), timeout=TIME_LIMIT)
        tests = json.loads((tmp_path / "sanrun-rerun/results.json").read_text())["tests"]
        assert (done.returncode, {test["name"]: test["status"] for test in tests}) == (1, {name: "failed"} | statuses)
    assert set(binary.details("MODE")) == {"plain"}


def test_crlf_and_bom(sanrun, one_scripted, suite):
    one_scripted(TIERS)
    path = suite(f'{TEST}filter = """\nB.*"""')
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert sanrun("list", "--suite", path).stdout == "B.nightly\n"


BAD_SUITES = {
    "key": ('timout = "1m"', "s.toml:2: unknown key 'timout'; did you mean 'timeout'?"),
    "key of a category": (f"{TEST}categories.quick = {{ filtr = '*' }}", "s.toml:4: unknown key 'filtr'; did you"),
    "type": ('[[arch]]\nmatch = "gfx90a"\ngating = "no"', "s.toml:4: 'gating' has the type string"),
    "table for a list": ('[test]\nbinary = "x"', "s.toml:2: 'test' has the type table; give sections that start with"),
    "syntax": ("name = gemm", "s.toml:2: this is not TOML"),
    "value": (f"retries = -1\n{TEST}", "s.toml:2: retries is '-1'"),
    "variable": ('[[test]]\nbinary = "${HOMEE}/t"', "s.toml:3: binary: the variable HOMEE is not set"),
    "open variable": ('[[test]]\nbinary = "${A:-b"', "s.toml:3: binary: write ${NAME}"),
    "gpu": ('[[arch]]\nmatch = ["gfx90a",\n"gfx11-generc"]', "s.toml:4: match: unknown GPU 'gfx11-generc'; did you mean"),
    "framework": (f'{TEST}framework = "doctst"', "did you mean 'doctest'"),
    "suppressions": (f'suppressions = "rocm-runtim"\n{TEST}', "did you mean 'rocm-runtime'"),
    "no binary": ('[[test]]\nbinary = "*-test"', "s.toml:3: binary: there is no program"),
    "two kinds": (f'{TEST}ctest = "."', "s.toml:2: a [[test]] needs exactly one"),
    "known without a reason": ('[[known]]\ntest = "*"', "s.toml:2: a [[known]] needs a 'reason'"),
    "deep key": ("a." * 200_000 + "a = 1", "s.toml:2: a dotted key has over 16 parts"),
    "deep list": ("a = " + "[" * 200_000, "s.toml:2: this is not TOML"),
    "deep default": ('[[test]]\nbinary = "' + "${A:-" * 100_000 + '"', "over 16 variables within each other"),
}


@pytest.mark.parametrize("case", BAD_SUITES)
def test_bad_suite(sanrun, suite, tmp_path, case):
    text, message = BAD_SUITES[case]
    suite(text)
    refused = sanrun.run("--suite", "s.toml")
    assert refused.code == 2 and message in refused.stderr and not (tmp_path / "sanrun-out").exists()


def test_doctor_judges_a_binary_in_the_suites_environment(sanrun, suite):
    checked = sanrun("doctor", "--suite", suite('env.LD_PRELOAD = "/absent.so"\n[[test]]\ncommand = "true"'))
    assert checked.code == 3 and "/absent.so" in checked.stdout and "Settings" in checked.stdout


def test_doctor_checks_a_suites_binaries(sanrun, suite):
    checked = sanrun("doctor", "--suite", suite('require = "asan"\n[[test]]\ncommand = "true"'))
    assert checked.code == 3 and "true" in checked.stdout
