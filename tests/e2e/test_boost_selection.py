"""Boost.Test's own filters and arguments select what they select in the bare binary."""

import subprocess

import pytest
from support.ctest import add_test, ctest_folder, ctest_statuses
from support.runner import clean_environment
from test_ctest_opening import ids_of, run_again
from test_frameworks import build

TREE = """
#include <boost/test/unit_test.hpp>
#include <fstream>
namespace utf = boost::unit_test;
struct Logged {
  Logged() {
    const std::string name = utf::framework::current_test_case().full_name();
    std::ofstream("ran", std::ios::app) << name << '\\n';
  }
};
#define CASE(...) BOOST_FIXTURE_TEST_CASE(__VA_ARGS__) { BOOST_CHECK(true); }
CASE(top, Logged, *utf::label("fast"))
BOOST_FIXTURE_TEST_CASE(reads_data, Logged, *utf::disabled()) {
  const auto& master = utf::framework::master_test_suite();
  BOOST_CHECK(master.argc == 2 && master.argv[1] == std::string("data"));
}
BOOST_AUTO_TEST_SUITE(io, *utf::label("slow") * utf::label("very fast"))
CASE(read, Logged)
CASE(write, Logged, *utf::label("fast"))
CASE(reread, Logged, *utf::depends_on("io/write"))
CASE(off, Logged, *utf::disabled())
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(net, *utf::depends_on("top"))
BOOST_AUTO_TEST_SUITE(deep)
CASE(read, Logged)
BOOST_AUTO_TEST_SUITE_END()
CASE(read, Logged)
BOOST_AUTO_TEST_SUITE_END()
"""

FILTERS = [
    *("io", "io/re*", "*/read", "*/*ea*", "io/*d,write", "net/deep", "top/top:io/read", "/io//read/"),
    *("@fast", "@slow", "@very fast", "!@fast", "!io:!reads_data", "io:!io/write", "+io/off", "+io", "io:io/read", "io/read:io"),
]


@pytest.fixture
def tree(one_toolchain):
    return build(one_toolchain, "boost", source=TREE)


def take_log(folder):
    names = (folder / "ran").read_text().splitlines()
    (folder / "ran").unlink()
    return set(names)


@pytest.mark.parametrize("isolation", [["-j1"], ["--isolate", "test"]], ids=" ".join)
def test_filter_selects_what_it_does_in_the_bare_binary(sanrun, tree, tmp_path, isolation):
    for text in FILTERS:
        subprocess.run([tree, "-t", text], cwd=tmp_path, env=clean_environment(), capture_output=True)
        wanted = take_log(tmp_path)
        run = sanrun.run(*isolation, tree, "--", "-t", text)
        passed = {name for name, status in run.statuses.items() if status == "passed"}
        assert (text, run.code, passed, take_log(tmp_path)) == (text, 0, wanted, wanted)


def test_entries_run_the_tests_that_ctest_would(sanrun, tree, tmp_path, mode):
    folder = ctest_folder(
        tmp_path / "b",
        add_test("variable", tree, ENVIRONMENT="BOOST_TEST_RUN_FILTERS=reads_data"),
        add_test("both", tree, "--run=io/read", "-t", "top", ENVIRONMENT="BOOST_TEST_RUN_FILTERS=reads_data"),
        add_test("data", tree, "--log_level=all", "--no_color_output", "--run_test=reads_data", "--", "data"),
        add_test("word", tree, "--log_level=all", "data", "--run_test=reads_data"),
        add_test("slip", tree, "--run_test=absent"),
        add_test("malformed", tree, "--run_test=top:!"),
        add_test("no code", tree, "--run_test=reads_data", "--result_code=no"),
        add_test("log", tree, "--logger=JUNIT,all,log.xml"),
    )
    run = sanrun.run(*mode, "--ctest", folder)
    red = ["variable::reads_data", "slip::slip", "malformed::malformed"]
    green = ["both::io/read", "both::top", "data::reads_data", "word::reads_data", "no code::no code", "log::log"]
    assert ids_of(run) == dict.fromkeys(red, "failed") | dict.fromkeys(green, "passed")
    assert (folder / "log.xml").exists()
    assert {name for name, status in ctest_statuses(folder).items() if status == "red"} == {id.split("::")[0] for id in red}


def test_inherited_filter_counts_and_comes_back_in_a_rerun(sanrun, tree, tmp_path):
    folder = ctest_folder(tmp_path / "b", add_test("all", tree))
    for words in [(tree,), ("--ctest", folder)]:
        run = sanrun.run(*words, env={"BOOST_TEST_RUN_FILTERS": "top:reads_data"})
        assert run.statuses == {"top": "passed", "reads_data": "failed"}
        assert sanrun("rerun", "sanrun-out").code == 1
        assert run_again(run, "reads_data", tmp_path).returncode == 1
