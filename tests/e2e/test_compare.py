"""./dev compare reports a planted difference between ctest and sanrun, and no other."""

import pytest
from support.builder import ROOT
from support.ctest import add_test, ctest_folder, discovered, shell_test


@pytest.fixture
def compared(monkeypatch, tmp_path):
    """The report on these entries, as if they were a project's finished build."""
    monkeypatch.syspath_prepend(ROOT / "tests" / "compare")
    from builds import Build
    from projects import Project
    from report import Comparison, report
    from runs import run_both

    def compare(*entries):
        monkeypatch.setattr(Build, "version", "1.0")
        build = Build(Project("planted", "GoogleTest"), tmp_path)
        ctest_folder(build.tests, *entries)
        return report([Comparison(build, run_both(build, runs=2, jobs=1))], runs=2, jobs=1)

    return compare


def test_planted_difference_is_the_only_one(compared, one_scripted):
    binary = one_scripted({"S.Passes": "", "S.Fails": "fail", "Other.Leaks": "leak"})
    text = compared(
        add_test("whole", binary, "--gtest_filter=S.*"),
        discovered(binary, ["S.Passes", "S.Fails"]),
        shell_test("skips", "exit 77", SKIP_RETURN_CODE=77),
        shell_test("hides a leak", f"{binary} --gtest_filter=Other.Leaks; true"),
    )
    assert "| planted 1.0 | GoogleTest | 5 | 6 | 2 | 3 | 1 |" in text
    assert [row for row in text.splitlines() if row.startswith("| planted |")] == ["| planted | `hides a leak` | passed | failed | 2 of 2 |"]
