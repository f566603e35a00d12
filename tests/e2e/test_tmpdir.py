"""Processes of one binary do not meet in their temporary files, and nothing of those is left."""

import os

import pytest
from support.topology import write

SOURCE = r"""#include <fcntl.h>
    #include <gtest/gtest.h>
    #include <sys/socket.h>
    #include <sys/stat.h>
    #include <sys/un.h>
    #include <fstream>
    struct Files : testing::TestWithParam<int> {};
    TEST_P(Files, AreMine) {
      static const int lock = open((testing::TempDir() + "/lock").c_str(), O_CREAT | O_EXCL | O_WRONLY, 0600);
      EXPECT_GE(lock, 0);
    }
    INSTANTIATE_TEST_SUITE_P(All, Files, testing::Range(0, 8));
    TEST(Folder, Tells) {
      for (const char* name : {"TMPDIR", "TEST_TMPDIR"})
        std::ofstream("told", std::ios::app) << (getenv(name) ? getenv(name) : "unset") << "\n";
    }
    TEST(Folder, HoldsASocket) {
      sockaddr_un address{AF_UNIX};
      const std::string path = std::string(getenv("TMPDIR")) + "/" + std::string(50, 's');
      ASSERT_LT(path.size(), sizeof address.sun_path);
      path.copy(address.sun_path, path.size());
      EXPECT_EQ(bind(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr*)&address, sizeof address), 0);
    }
    """


@pytest.fixture
def binary(one_toolchain):
    return one_toolchain.build("temporary", SOURCE)


@pytest.fixture
def outer(tmp_path):
    folder = tmp_path / ("long" * 20)
    folder.mkdir()
    return folder


def told(folder):
    return (folder / "told").read_text().splitlines()


def test_each_process_has_its_own_folder_with_room_for_a_socket(sanrun, binary, outer, tmp_path):
    run = sanrun.run("-j2", binary, env={"TMPDIR": outer, "TEST_TMPDIR": outer})
    assert (run.verdicts, run.results["cleared"]) == ((0, {}), 0)
    [folder] = set(told(tmp_path))
    assert not os.path.lexists(folder) and list(outer.iterdir()) == []


def test_shared_folder_is_left_alone(sanrun, binary, outer):
    run = sanrun.run("-j2", "--tmpdir", "shared", "--filter", "All/*", binary, env={"TEST_TMPDIR": outer})
    assert run.code == 1 and (outer / "lock").exists()


def test_chosen_values_are_kept(sanrun, binary, outer, tmp_path):
    assert sanrun.run("--filter", "*.Tells", "--env", f"TMPDIR={outer}", binary).code == 0
    write(tmp_path, "suite.toml", f'format = 1\n[[test]]\nbinary = "{binary}"\nenv = {{ TEST_TMPDIR = "{outer}" }}\n')
    assert sanrun.run("--filter", "*.Tells", "--suite", "suite.toml").code == 0
    *kept, private, test_tmpdir = told(tmp_path)
    assert (kept, test_tmpdir) == ([str(outer), "unset"], str(outer)) and "sanrun-" in private


def test_entries_that_are_tied_share_a_folder(sanrun, tmp_path):
    write(
        tmp_path,
        "build/CTestTestfile.cmake",
        """add_test(makes sh -c [[touch "$TMPDIR/made" && mkdir -m 0 "$TMPDIR/locked" && echo "$TMPDIR" >../told]])
        add_test(needs sh -c [[test -e "$TMPDIR/made"]])
        add_test(follows sh -c [[test -e "$TMPDIR/made"]])
        add_test(apart sh -c [[test -d "$TMPDIR" -a ! -e "$TMPDIR/made"]])
        set_tests_properties(makes PROPERTIES FIXTURES_SETUP files)
        set_tests_properties(needs PROPERTIES FIXTURES_REQUIRED files)
        set_tests_properties(follows PROPERTIES DEPENDS needs)
        """,
    )
    run = sanrun.run("-j1", "--ctest", "build")
    assert run.verdicts == (0, {}) and len(run.tests) == 4
    assert not os.path.lexists(told(tmp_path)[0])


def test_entry_that_must_not_run_beside_itself(sanrun, one_scripted, tmp_path):
    binary = one_scripted({f"S.T{number}": "" for number in range(8)})
    write(tmp_path, "suite.toml", f'format = 1\n[[test]]\nbinary = "{binary}"\nside_by_side = false\n')
    assert sanrun.run("-j4", "--suite", "suite.toml").results["processes"] == 2
    assert sanrun.run("-j4", binary).results["processes"] > 2
