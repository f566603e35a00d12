"""The files that ROCm's projects already have: test_categories.yaml and kfdtest.exclude."""

import pytest
from support.ctest import ctest_folder, shell_test
from support.topology import CPU_NODES, make_sysroot, write

TESTS = ["Fast.a", "Fast.wave", "Fast.apu", "Fast.broken", "Fast.win", "Slow.wave", "Slow.apu"]

GLOBS = """
shared: &shared ["*broken"]
waves: &waves ["*wave"]
base: &base {exclude: *shared}
test_categories:
  quick:
    test_patterns: ["Fast.*"]  # a comment
    exclude: ["*.a"]
    exclude: *shared
    exclude_linux: ["*win"]
    exclude_windows: ["*"]
    extra_args: --size 'a b'
    labels: [quick]
  standard:
    <<: *base
    test_patterns: ["Slow.*", "*broken"]
    labels: [standard, full]
  placeholder: {test_patterns: ["*broken"], exclude: *shared, labels: [none]}
exclude_gpu:
  exclude_gpu_gfx11X: {test_patterns: [*waves], labels: [quick, standard, ex_gpu_gfx11X]}
  exclude_gpu_gfx1151_linux: {test_patterns: ["*apu"], labels: [quick, ex_gpu_gfx1151]}
  exclude_gpu_gfx1150: {test_patterns: ["*"], labels: [quick]}
  exclude_gpu_gfx942_windows: {test_patterns: ["*"], labels: [quick, ex_gpu_gfx942]}
  exclude_gpu_gfx9X: {test_patterns: ["*"], labels: [quick, ex_gpu_gfx9X]}
execution_settings:
  timeout_multiplier: 1.5
  category_timeouts: {quick: 41}
  environment: {THREADS: 3}
"""

REGEXES = """
test_categories:
  quick: {test_patterns: [".* smoke"], exclude: ["flaky.*"]}
  standard: {test_patterns: ["(?!.* smoke$|big).*"], exclude: ["gemm smoke"]}
  full: {test_labels: [long, unused], exclude_tests: [bigger]}
"""

KFD = r"""declare -A FILTER
# Some "notes" with a $(dollar)
FILTER[core]=\
"Fast.a:"\
"Slow.apu"
EVERYWHERE=\
"-*broken:"\
"${FILTER[core]}"
FILTER[aldebaran]=\
"$EVERYWHERE:"\
"*wave"\

FILTER[gfx942]="$EVERYWHERE:Fast.*"
FILTER[gfx950]="$EVERYWHER:Fast.*"
FILTER[upstream]='*win'
"""


def saved_on_windows(path, text):
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    return path


@pytest.fixture
def binary(one_scripted):
    return one_scripted(dict.fromkeys(TESTS, ""), main="log_variable THREADS")


def test_googletest_dialect(sanrun, binary, tmp_path):
    path = saved_on_windows(tmp_path / "c.yaml", GLOBS)
    expected = {
        ("quick", "gfx942"): "Fast.a Fast.wave Fast.apu",
        ("Full", "gfx942"): "Slow.wave Slow.apu",
        ("quick", "gfx110X-dgpu"): "Fast.a Fast.apu",
        ("quick", "gfx1150"): "Fast.a Fast.apu",
        ("quick", "GFX1151"): "Fast.a",
        ("full", "gfx1100"): "Slow.apu",
        ("full", "gfx1151"): "",
        ("none", "gfx942"): "",
    }
    for (category, arch), names in expected.items():
        listed = sanrun("list", binary, "--categories", path, "--arch", arch, env={"TEST_TYPE": category})
        assert (listed.code, listed.stdout.split()) == (0 if names else 2, names.split())
    assert set(binary.details("THREADS")) == {"3"} and "a b" in binary.details("argument")


def test_time_limit_is_for_the_run(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"Fast.a": "sleep 1200"})
    (tmp_path / "c.yaml").write_text(GLOBS.replace("41", "1"))
    words = [binary, "--categories", "c.yaml", "--category", "quick"]
    run = sanrun.run(*words)
    assert run.code == 3 and "at most 1.0 s for the run" in run.stdout
    assert sanrun.run(*words, "--run-timeout", "1m").verdicts == (0, {})


def test_ctest_dialect(sanrun, tmp_path):
    small = [shell_test(name, "true") for name in ("gemm", "gemm smoke", "flaky smoke")]
    folder = ctest_folder(tmp_path / "b", *small, *(shell_test(name, "true", LABELS="long") for name in ("big", "bigger")))
    (tmp_path / "c.yaml").write_text(REGEXES)
    for category, names in {
        "quick": {"gemm smoke"},
        "standard": {"gemm", "flaky smoke"},
        "full": {"gemm", "gemm smoke", "flaky smoke", "big"},
    }.items():
        listed = sanrun("list", "--ctest", folder, "--categories", "c.yaml", "--category", category)
        assert sorted(listed.stdout.splitlines()) == sorted(names)


def test_file_beats_the_suites_own_filter_where_it_exists(sanrun, binary, tmp_path):
    (tmp_path / "s.toml").write_text(
        'format = 1\n[[test]]\nbinary = "fixture"\ncategories.full = "Fast.a"\n'
        'categories_file = { path = "c.yaml", optional = true }'
    )
    words = ["list", "--suite", "s.toml", "--category", "full"]
    assert sanrun(*words).stdout.split() == ["Fast.a"]
    (tmp_path / "c.yaml").write_text(GLOBS)
    assert sanrun(*words).stdout.split() == ["Slow.wave", "Slow.apu"]


def test_kfd_exclude(sanrun, binary, tmp_path):
    path = saved_on_windows(tmp_path / "kfdtest.exclude", KFD)
    machine = make_sysroot(tmp_path / "root", gpus=1)
    write(tmp_path / "root", f"sys/class/kfd/kfd/topology/nodes/{CPU_NODES}/name", "aldebaran\n")

    def listed(*words):
        return sanrun("list", binary, "--kfd-exclude", path, *words, env=machine)

    assert listed().stdout.split() == ["Fast.apu"]
    write(tmp_path / "root", "proc/kallsyms", "0000 t rdma_get_pages [amdgpu]\n")
    assert listed().stdout.split() == ["Fast.apu", "Fast.win"]
    assert listed("--arch", "gfx942").stdout.split() == ["Slow.wave"]
    assert listed("--kfd-platform", "Core").stdout.split() == ["Fast.a", "Slow.apu"]
    assert listed("--kfd-platform", "all").stdout.split() == TESTS
    assert "kfdtest.exclude:14: unknown variable 'EVERYWHER'; did you mean" in listed("--arch", "gfx950").stderr
    refused = listed("--arch", "gfx1201")
    assert refused.code == 2 and "unknown platform 'gfx1201'" in refused.stderr


def test_bad_expression_in_one_part_of_a_category_drops_no_tests(sanrun, tmp_path):
    ctest_folder(tmp_path, shell_test("named", "true"), shell_test("labelled", "false", LABELS="gpu"))
    (tmp_path / "c.yaml").write_text("test_categories:\n  quick: {test_patterns: [named], test_labels: ['gpu(']}")
    refused = sanrun.run("--ctest", ".", "--categories", "c.yaml", "--category", "quick")
    assert refused.code == 2 and "is not a regular expression" in refused.stderr


MANY_ALIASES = "l: &l [" + "a," * 1000 + "a]\ntest_categories:\n  q:\n    test_patterns: [" + "*l," * 1000 + "a]"
BAD_FILES = {
    "yaml syntax": ("--categories", "a: b\nc: [d\n", "this is not YAML"),
    "yaml key": ("--categories", "test_categores:\n  q: [a]", "did you mean 'test_categories'"),
    "yaml type": ("--categories", "test_categories:\n  q:\n    labels: [{a: b}]", "file:3: 'labels' needs text"),
    "yaml dialect": ("--categories", REGEXES, "file:3: test_patterns: '.* smoke' is no GoogleTest glob"),
    "yaml aliases": ("--categories", MANY_ALIASES, "expand to over 16 MiB"),
    "yaml cycle": ("--categories", "test_categories: &a\n  <<: *a", "over 16 merges"),
    "yaml depth": ("--categories", "[" * 20_000, "within each other"),
    "kfd command": ("--kfd-exclude", 'A="a"\ntouch ran', "file:2: this is not an assignment"),
    "kfd substitution": ("--kfd-exclude", 'FILTER[a]="$(touch ran)"', "file:1: only $NAME"),
    "kfd quote": ("--kfd-exclude", '\nA="a\nB="b"', "file:2: a quote is not closed"),
    "kfd doubling": ("--kfd-exclude", "A=a\n" + 'A="$A$A"\n' * 60, "expand to over 16 MiB"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_file(sanrun, tmp_path, case):
    flag, text, message = BAD_FILES[case]
    (tmp_path / "file").write_text(text)
    refused = sanrun("list", "/bin/true", flag, "file")
    assert refused.code == 2 and message in refused.stderr and not (tmp_path / "ran").exists()
