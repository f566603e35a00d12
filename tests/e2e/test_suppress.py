"""sanrun suppress: drafts that the real runtimes obey, and no more than those."""

import pytest
from support.scripted import around
from support.standin import WITH_HIP, gpu_machine

SHAPES = """
#include <gtest/gtest.h>
void* volatile kept;
void lose(int bytes) { kept = malloc(bytes); kept = nullptr; }
namespace store {
template <typename T> struct Pool { template <typename U> T* grow(U) { kept = new T[3]; return nullptr; } };
}
namespace { void hidden(void (*)(int)) { kept = malloc(5); kept = nullptr; } }
void first_caller() { lose(1); }
void second_caller() { lose(2); }
TEST(S, Templates) { store::Pool<int>().grow(1); store::Pool<long>().grow('c'); kept = nullptr; }
TEST(S, Hidden) { hidden(nullptr); }
TEST(S, First) { first_caller(); }
TEST(S, Second) { second_caller(); }
TEST(S, Direct) { lose(3); }
TEST(S, Body) { kept = malloc(7); kept = nullptr; }
"""


def drafted(sanrun, *flags):
    draft = sanrun("suppress", "sanrun-out", *flags)
    assert draft.code == 0
    (sanrun.folder / "drafted.supp").write_text(draft.stdout)
    return draft.stdout


def with_drafts(sanrun, *words, **how):
    return sanrun.run("--suppressions", "drafted.supp", *words, out="again", **how)


def test_drafts_turn_the_run_green_and_a_new_leak_turns_it_red(sanrun, scripted):
    binary = scripted(around("leak"))
    assert sanrun.run(binary).code == 1
    assert "leak_workspace" in drafted(sanrun)
    run = with_drafts(sanrun, binary)
    assert run.verdicts == (0, {}) and run.warnings == ""

    run = with_drafts(sanrun, scripted(around("leak; leak_handle"), name="later"))
    assert run.verdicts == (1, {"S.Subject": "failed"})
    assert [finding["function"] for finding in run.findings] == ["leak_handle"]


def test_each_draft_hides_only_what_it_says(sanrun, toolchain):
    binary = toolchain.build("shapes", SHAPES)
    findings = sanrun.run(binary).findings
    assert len(findings) == 6
    for finding in findings:
        draft = drafted(sanrun, "--finding", finding["id"].upper())
        left = {other["id"] for other in with_drafts(sanrun, binary).findings}
        assert left == {other["id"] for other in findings} - {finding["id"]}
        assert ("whole test body" in draft) == (finding["tests"] in (["shapes::S.Body"], ["shapes::S.Direct"]))


@pytest.mark.parametrize("sanitize, bug", [("undefined", "signed_overflow"), ("thread", "race")])
def test_drafts_for_other_sanitizers(sanrun, scripted, sanitize, bug):
    binary = scripted(around(bug), sanitize=sanitize)
    assert sanrun.run(binary).code == 1
    drafted(sanrun)
    assert with_drafts(sanrun, binary).verdicts == (0, {})


def test_draft_for_a_device_leak(sanrun, one_scripted, tmp_path):
    words = ["--device-leaks", "fail", one_scripted(around("gpu_leak"), **WITH_HIP)]
    assert sanrun.run(*words, env=gpu_machine(tmp_path)).code == 1
    assert "\ndevice-leak:^leak_device_buffer(" in drafted(sanrun)
    assert with_drafts(sanrun, *words, env=gpu_machine(tmp_path)).verdicts == (0, {})


def test_what_no_rule_can_hide_is_said(sanrun, one_scripted):
    sanrun.run(one_scripted(around("use_after_free")))
    draft = drafted(sanrun)
    assert "No rule can hide this" in draft and all(line.startswith("#") for line in draft.splitlines())
    refused = sanrun("suppress", "sanrun-out", "--finding", "abc")
    assert refused.code == 2 and "abc" in refused.stderr


def test_check_names_malformed_unused_and_broad_rules(sanrun, one_scripted, tmp_path):
    sanrun.run(one_scripted({"S.A": "leak", "S.B": "leak_handle"}))
    rules = ["leak:leak_workspace", "leak:gone", "leak:malloc", "leak:bugs.cpp", "leak:leak_workspace"]
    (tmp_path / "a.supp").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(rules).encode())
    checked = sanrun("suppress", "--check", "a.supp", "sanrun-out")
    complaints = dict(line.split(": ", 1) for line in checked.stdout.splitlines()[:-1])
    assert checked.code == 1 and set(complaints) == {f"a.supp:{line}" for line in (2, 3, 4, 5)}
    for line, word in [(2, "unused"), (3, "hide everything"), (4, "2 findings"), (5, "repeats line 1")]:
        assert word in complaints[f"a.supp:{line}"]

    (tmp_path / "b.supp").write_text("laek:f\nleak:fine\nleak:\n")
    checked = sanrun("suppress", "--check", "b.supp")
    assert checked.code == 2 and [line[:8] for line in checked.stdout.splitlines()[:-1]] == ["b.supp:1", "b.supp:3"]
    (tmp_path / "c.supp").write_text("leak:leak_workspace\n")
    assert sanrun("suppress", "--check", "c.supp", "sanrun-out").code == 0
