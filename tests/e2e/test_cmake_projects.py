"""find_package(sanrun), FetchContent and sanrun_add_test(), in projects outside the checkout."""

import json
import shutil

import pytest
from support.builder import ROOT
from support.ctest import ctest_statuses
from support.project import BUILD, attempt, check_demo_results, configure_command, output_of, write_project

pytestmark = pytest.mark.plain_sanrun

DEMO_TEST = "add_subdirectory(demo)\nsanrun_add_test(NAME demo TARGETS matrix-test)\n"
SANITIZED = {"CXXFLAGS": "-fsanitize=address -DFROM_THE_USER", "LDFLAGS": "-fsanitize=address"}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """The setting that finds an installation which has been moved."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return f"-DCMAKE_PREFIX_PATH={(folder / 'first').rename(folder / 'my tools')}"


def configured(folder, found, text):
    """The build folder of a project that compiles nothing."""
    project = write_project(folder / "my project", "find_package(sanrun REQUIRED)\n" + text, "NONE")
    output_of(*configure_command(project, found))
    return project / "build"


def statuses(build, test):
    results = json.loads((build / "sanrun-results" / test / "results.json").read_text())
    return {test["name"]: test["status"] for test in results["tests"]}


def build_and_check_demo(project):
    output_of("cmake", "--build", project / "build")
    assert ctest_statuses(project / "build") == {"demo": "red"}
    results = project / "build/sanrun-results/demo"
    check_demo_results(results, attempt("sanrun", "report", results).returncode)


def test_demo_through_find_package(found, tmp_path):
    project = write_project(tmp_path / "my project", "find_package(sanrun 0.1 REQUIRED)\n" + DEMO_TEST)
    output_of(*configure_command(project, found))
    build_and_check_demo(project)


def test_shards_hold_every_test_once_whatever_the_job_says(found, one_scripted, tmp_path):
    script = {f"S.T{number}": "" for number in range(12)}
    binary = one_scripted(script)
    build = configured(
        tmp_path,
        found,
        f"sanrun_add_test(NAME cut COMMAND {binary} SHARDS 2)\nsanrun_add_test(NAME whole COMMAND {binary})",
    )
    output_of("ctest", "-j3", cwd=build, env={"SHARD_INDEX": 1, "TOTAL_SHARDS": 5})
    first, second = statuses(build, "cut.1-of-2"), statuses(build, "cut.2-of-2")
    assert first and second
    assert sorted([*first, *second]) == sorted(statuses(build, "whole")) == sorted(script)


def test_arguments_reach_sanrun_and_ctest(found, tmp_path):
    (tmp_path / "my project").mkdir()
    for name in ("my.supp", "my.toml"):
        (tmp_path / "my project" / name).touch()
    build = configured(
        tmp_path,
        found,
        """sanrun_add_test(NAME a/b COMMAND /bin/true "x;y" ARGS "one word" "p;q" OPTIONS -j 2 TIMEOUT 10m
             SUPPRESSIONS my.supp rocm-runtime LABELS gpu quick WORKING_DIRECTORY .. PROPERTIES COST 7)
           sanrun_add_test(NAME a_b SUITE my.toml)""",
    )
    first, second = json.loads(output_of("ctest", "--show-only=json-v1", cwd=build))["tests"]
    project = build.parent
    assert first["command"][4:] == [
        *("--shard", "1/1", "--suppressions", str(project / "my.supp"), "--suppressions", "rocm-runtime"),
        *("--timeout", "10m", "/bin/true", "-j", "2", "--", "x;y", "one word", "p;q"),
    ]
    properties = {entry["name"]: entry["value"] for entry in first["properties"]}
    assert [properties[name] for name in ("COST", "LABELS", "WORKING_DIRECTORY")] == [7, ["gpu", "quick"], str(project)]
    assert second["command"][6:8] == ["--suite", str(project / "my.toml")]
    assert first["command"][3] != second["command"][3], "one result folder for both"


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("TARGETS x", "NAME is missing"),
        ("NAME x", "give TARGETS, COMMAND or SUITE"),
        ("NAME x TARGET y", "unknown arguments: TARGET;y"),
        ("NAME x TARGETS y COMMAND z", "not both"),
        ("NAME x TARGETS y SHARDS 0", "SHARDS must be a number from 1"),
    ],
)
def test_wrong_arguments(found, tmp_path, arguments, complaint):
    project = write_project(tmp_path, f"find_package(sanrun REQUIRED)\nsanrun_add_test({arguments})", "NONE")
    done = attempt(*configure_command(project, found))
    assert done.returncode != 0 and complaint in " ".join(done.stdout.split())


def test_sanrun_meets_its_own_entries_in_ctest(sanrun, found, one_scripted, tmp_path):
    binary = one_scripted({"S.Leaks": "leak", "S.Fails": "fail", "S.Fine": ""})
    entries = [
        f"sanrun_add_test(NAME {name} COMMAND {binary} OPTIONS --filter S.{name})"
        for name in ("Leaks", "Fails", "Fine", "Missing")
    ]
    build = configured(tmp_path, found, "\n".join(entries))
    run = sanrun.run("--ctest", build)
    assert run.verdicts == (1, {"Leaks": "failed", "Fails": "failed", "Missing": "failed"})
    assert run.statuses["Fine"] == "passed"
    assert run.results["processes"] == len(entries)
    assert statuses(build, "Leaks") == {"S.Leaks": "failed"}


def test_subproject_and_its_user_keep_their_settings(tmp_path):
    settings = ["-DCMAKE_CXX_STANDARD=14", "-DCMAKE_CXX_FLAGS=-DFROM_THE_USER"]
    line = "add_compile_options(-fsanitize=address)\n"
    project = write_project(tmp_path / "user", line)
    output_of(*configure_command(project, *settings), env=SANITIZED)

    def cache():
        lines = (project / "build/CMakeCache.txt").read_text().splitlines()
        return {line for line in lines if "=" in line and not line.startswith("CMAKE_NUMBER_OF_MAKEFILES")}

    before = cache()
    with open(project / "CMakeLists.txt", "a") as file:
        file.write(f'add_subdirectory("{ROOT}" sanrun)\nsanrun_add_test(NAME x COMMAND /bin/true)\n')
    output_of(*configure_command(project), env=SANITIZED)
    assert cache() == before

    output_of("cmake", "--build", project / "build", "--target", "sanrun-tree-configure", env=SANITIZED)
    rules = (project / "build/sanrun/tree/build.ninja").read_text()
    assert "-std=c++20" in rules and "libsanrun-probe.so" in rules
    assert "-fsanitize=" not in rules and "FROM_THE_USER" not in rules


@pytest.mark.slow
def test_demo_through_fetch_content(tmp_path):
    """It fetches the last commit, not the working tree."""
    commit = output_of("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    launcher = "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache" if shutil.which("ccache") else ""
    project = write_project(
        tmp_path / "my project",
        f"""add_compile_options(-fsanitize=address)
            add_link_options(-fsanitize=address)
            set(SANRUN_CMAKE_ARGS -DCMAKE_BUILD_TYPE=None {launcher})
            include(FetchContent)
            FetchContent_Declare(sanrun GIT_REPOSITORY "file://{ROOT}" GIT_TAG {commit})
            FetchContent_MakeAvailable(sanrun)
            {DEMO_TEST}""",
    )
    output_of(*configure_command(project, "-DCMAKE_CXX_FLAGS=-fsanitize=address"))
    build_and_check_demo(project)
    tree = project / "build/_deps/sanrun-build/tree"
    for program in (tree / "bin/sanrun", tree / "lib/sanrun/libsanrun-probe.so"):
        assert "libasan" not in output_of("ldd", program)
