"""Suppression files, as `sanrun run` uses and accounts for them."""

from support.scripted import around

TWO_LEAKS = {"S.Known": "leak", "S.New": "leak_handle", "S.Clean": ""}


def hits(run):
    return {rule["rule"]: rule["hits"] for rule in run.results["suppressions"]}


def test_rules_hide_only_their_leaks_and_are_counted(sanrun, scripted, tmp_path, mode):
    (tmp_path / "lsan.supp").write_text("# known\nleak:leak_workspace\nleak:long_since_mended\n")
    run = sanrun.run("-j1", *mode, "--suppressions", "lsan.supp", scripted(TWO_LEAKS))
    assert run.verdicts == (1, {"S.New": "failed"})
    used, unused = run.results["suppressions"]
    assert (used["rule"], used["line"]) == ("leak:leak_workspace", 2) and used["file"].endswith("lsan.supp")
    assert used["hits"] >= 1
    assert (unused["rule"], unused["hits"]) == ("leak:long_since_mended", 0)
    assert "long_since_mended" in run.console


def test_hits_are_not_counted_again_at_each_leak_check(sanrun, scripted, tmp_path):
    (tmp_path / "lsan.supp").write_text("leak:leak_workspace\nleak:leak_handle\n")
    # The first check between tests is due after 2 s.
    binary = scripted({"S.A": "leak", "S.B": "leak; sleep 2100", "S.C": "leak_handle"})
    run = sanrun.run("-j1", "--suppressions", "lsan.supp", binary)
    assert (run.code, hits(run)) == (0, {"leak:leak_workspace": 2, "leak:leak_handle": 1})


def test_files_of_mixed_kinds_join_the_users_own(sanrun, scripted, tmp_path):
    (tmp_path / "mixed.supp").write_text("interceptor_name:strcpy\nsigned-integer-overflow:bugs.cpp\n")
    (tmp_path / "more.supp").write_text("leak:leak_workspace\n")
    (tmp_path / "own.supp").write_text("leak:leak_handle\n")
    tests = TWO_LEAKS | {"S.Overflows": "chdir /; signed_overflow", "S.Copies": "strcpy_overflow"}
    binary = scripted(tests | {"S.Cycle": "leak_cycle"}, sanitize="address,undefined")
    words = ["--suppressions", "mixed.supp", "--suppressions", "more.supp", "--suppressions", "rocm-runtime"]
    run = sanrun.run("-j1", *words, binary, env={"LSAN_OPTIONS": "suppressions=own.supp"})
    assert run.verdicts == (1, {"S.Cycle": "failed"})


def test_bad_line_stops_the_run_before_any_test(sanrun, one_scripted, tmp_path):
    (tmp_path / "lsan.supp").write_text("leak:fine_rule\n\nlaek:leak_workspace\n")
    binary = one_scripted(around(""))
    run = sanrun.run("--suppressions", "lsan.supp", binary)
    assert (run.code, binary.ran) == (2, [])
    assert "lsan.supp:3" in run.stderr
