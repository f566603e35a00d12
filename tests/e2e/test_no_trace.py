"""What a test does with its descriptors loses no report, and sanrun's messages say each thing once."""

import pytest
from support.ctest import add_test, ctest_folder

DESCRIPTORS = """
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <filesystem>
extern "C" void __sanitizer_report_error_summary(const char*);
volatile int width = 40;
template <int Place> void shift() { width = (1 << width) * 0 + 40; }
template <typename Body> void with_no_descriptor_free(Body body) {
  rlimit usual;
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  body();
  setrlimit(RLIMIT_NOFILE, &usual);
}
long open_descriptors() { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); }
TEST(Full, Quiet) { with_no_descriptor_free([] { EXPECT_EQ(dup(1), -1); }); }
TEST(Full, Shifts) { with_no_descriptor_free(shift<0>); }
TEST(Full, Overruns) { with_no_descriptor_free([] { char* block = new char[8]; width = block[width - 32]; }); }
TEST(Count, RuntimeSpeaks) {
  const long before = open_descriptors();
  __sanitizer_report_error_summary("a remark");
  EXPECT_EQ(open_descriptors(), before);
}
TEST(Closed, OneByOne) { for (int fd = 100; fd < 1024; ++fd) close(fd); shift<1>(); }
TEST(Closed, AtOnce) { closefrom(100); width = width + 2147483647; width = 40; }
TEST(Closed, Replaced) { for (int fd = 701; fd < 720; ++fd) dup2(0, fd); closefrom(701); shift<3>(); }
TEST(Closed, Quiet) { closefrom(100); }
TEST(Bare, Closes) { syscall(SYS_close_range, 100, ~0U, 0); shift<2>(); }
"""


@pytest.fixture
def descriptors(toolchain):
    return toolchain.build("descriptors", DESCRIPTORS, sanitize="address,undefined", flags=["-fno-sanitize=vptr"])


def test_reports_survive_a_full_descriptor_table(sanrun, descriptors):
    run = sanrun.run(descriptors, "-j1", "--filter", "Full.*")
    assert (run.code, set(run.not_passed)) == (1, {"Full.Shifts", "Full.Overruns"})
    assert run.kinds == ["heap-buffer-overflow", "shift-exponent"]


def test_full_table_hides_nothing_from_ubsan_alone(sanrun, toolchain):
    binary = toolchain.build("descriptors", DESCRIPTORS, sanitize="undefined", flags=["-fno-sanitize=vptr"])
    run = sanrun.run(binary, "-j1", "--filter", "Full.Quiet:Full.Shifts")
    assert (run.code, set(run.not_passed), run.kinds) == (1, {"Full.Shifts"}, ["shift-exponent"])


def test_no_descriptor_appears_when_the_runtime_writes(sanrun, descriptors):
    assert sanrun.run(descriptors, "--filter", "Count.*").verdicts == (0, {})


def test_reports_survive_a_test_that_closes_every_descriptor(sanrun, descriptors):
    run = sanrun.run(descriptors, "-j1", "--filter", "Closed.*")
    assert run.not_passed == dict.fromkeys(["Closed.OneByOne", "Closed.AtOnce", "Closed.Replaced"], "failed")
    assert set(run.kinds) == {"shift-exponent", "signed-integer-overflow"}


def test_descriptors_closed_by_a_bare_system_call_are_never_green(sanrun, descriptors):
    run = sanrun.run(descriptors, "--filter", "Bare.*")
    assert run.code != 0 and "Bare.Closes" in run.not_passed


def test_one_warning_for_entries_that_share_its_cause(sanrun, one_toolchain, tmp_path):
    source = "#include <csignal>\nint main() { std::signal(SIGSEGV, [](int) {}); }\n"
    program = one_toolchain.build("handles", source, gtest=False)
    folder = ctest_folder(tmp_path / "build", *(add_test(f"entry {index}", program, index) for index in range(8)))
    [warning] = sanrun.run("--ctest", folder, "-j1").results["warnings"]
    assert "its own SIGSEGV handler" in warning and warning.endswith(" and 2 more)")


def test_remedy_of_several_lines_is_printed_as_lines(sanrun, one_toolchain):
    program = one_toolchain.build("silent", "int main() {\n  return 3;\n}\n", gtest=False)
    console = sanrun.run("--framework", "gtest", program).console
    assert "  If it is no gtest binary" in console and "\\n" not in console
