"""`sanrun rerun` shows a failure again from a result folder alone, wherever that folder has gone."""

import os
import re
import shutil
import subprocess

import pytest
from support.ctest import add_test, ctest_folder, shell_test
from support.runner import SANRUN, clean_environment
from support.scripted import around, install, passing


def rerun(sanrun, folder, *flags, out="sanrun-rerun", **how):
    return sanrun.finish(sanrun.start("rerun", folder, *flags, **how), sanrun.folder / out)


def shell(script):
    done = subprocess.run(
        ["sh", "-c", script], cwd="/", env=clean_environment(), capture_output=True, text=True, timeout=60
    )
    print(script, done.stdout, done.stderr)
    return done.returncode, done.stdout + done.stderr


def printed(sanrun, folder, *flags):
    outcome = sanrun("rerun", folder, "--print", *flags)
    assert outcome.code == 0
    return outcome.stdout


def ids(run):
    return {finding["id"] for finding in run.findings}


def changes(run):
    return [" ".join(line.split()) for line in run.stdout.partition("Since the earlier run:\n")[2].splitlines()]


def red(tests, shows, flags=(), fails_bare=True, **settings):
    return around(tests) if isinstance(tests, str) else tests, shows, flags, fails_bare, settings


RED_ROWS = {
    "leak": red("thread leak", "leak_workspace"),
    "dropped pointer": red({"S.Fills": "fill_cache", "S.Between": "", "S.Drops": "drop_cache"}, "fill_cache"),
    "dropper not found": red({"S.Fills": "fill_cache", "S.Drops": "drop_cache"}, "fill_cache", ["--confirm", "0"]),
    "inherited leak": red({"S.Leaks": "leak", "S.Forks": "expect_exit_0 exit 0"}, "leak_workspace"),
    "suite set-up": red("", "planted failure", suite_setup={"S": "fail_fatally"}),
    "global set-up": red("", "planted failure", global_setup="fail_fatally"),
    "after the last test": red("at_exit use_after_free", "heap-use-after-free"),
    "leak in main": red("", "leak_workspace", main="leak"),
    "leak in a set-up": red({"A.A": "", "B.A": ""}, "leak_workspace", suite_setup={"B": "leak"}),
    "sanitizer error": red("use_after_free", "heap-use-after-free"),
    "signal": red("abort", "S.Subject"),
    "exit 0": red("_exit 0", "S.Subject"),
    "leak before a crash": red({"S.Leaks": "leak", "S.Dies": "kill"}, "leak_workspace"),
    "child": red("child use_after_free", "heap-use-after-free", fails_bare=False),
    "ubsan": red("signed_overflow", "signed integer overflow", sanitize="address,undefined"),
    "captured stderr": red("captured use_after_free", "S.Subject"),
    "death test": red("expect_death use_after_free", "S.Subject", ["--death-reports", "fail"], fails_bare=False),
    "hang": red("hang", "S.Subject", ["--timeout", "1"]),
    "poisoned": red({"S.Culprit": "poison; fail", "S.Victim": "fail_if_poisoned"}, "planted failure"),
    "passes alone": red({"S.Poisons": "poison", "S.Between": "", "S.Victim": "fail_if_poisoned"}, "poisoned"),
    "awkward name": red({"S.it's $(a) *": "fail", "S.Other": ""}, "planted failure"),
}


@pytest.mark.parametrize("row", RED_ROWS)
def test_every_red_case_comes_again_from_a_moved_folder(sanrun, one_scripted, tmp_path, row):
    tests, shows, flags, fails_bare, settings = RED_ROWS[row]
    first = sanrun.run("-j1", *flags, one_scripted(tests, **settings))
    assert first.code == 1
    first.out.rename(tmp_path / "down load")

    again = rerun(sanrun, "down load", "-j2", env={"ASAN_OPTIONS": "detect_leaks=0", "GTEST_FILTER": "None"})
    assert (again.verdicts, ids(again)) == (first.verdicts, ids(first))
    assert {line.split()[0] for line in changes(again)} - {"unknown"} == {"remains"}

    code, output = shell(printed(sanrun, "down load"))
    assert shows in output
    assert code != 0 or not fails_bare


def test_it_says_what_is_fixed_and_what_remains(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.Green": "", "S.Mended": "leak", "S.Still": "leak_handle", "S.Gone": "fail"})
    first = sanrun.run(binary)
    mended, still = (first.tests[name]["findings"][0] for name in ("S.Mended", "S.Still"))
    (tmp_path / "fixture.script").write_text("test\tS.Green\ntest\tS.Mended\ntest\tS.Still\tleak_handle\n")
    # Another build: it differs only in its build id.
    subprocess.run(["objcopy", "-R", ".note.gnu.build-id", binary.path, tmp_path / "rebuilt"], check=True)
    os.replace(tmp_path / "rebuilt", binary.path)

    again = rerun(sanrun, "sanrun-out")
    assert again.statuses == {"S.Mended": "passed", "S.Still": "failed", "S.Gone": "not-run"}
    assert {line.split(",")[0] for line in changes(again)} >= {
        "fixed fixture::S.Mended",
        f"fixed finding {mended}",
        "remains fixture::S.Still (failed)",
        f"remains finding {still}",
        "unknown fixture::S.Gone (not-run)",
    }
    code, output = shell(f"cd {tmp_path} && {again.findings[0]['rerun']}")
    assert code == 1 and "sanrun-rerun-2" in output
    assert rerun(sanrun, "sanrun-out", "--finding", mended[:6].upper()).statuses == {"S.Mended": "passed"}
    assert rerun(sanrun, "sanrun-out", "--test", "*::S.Gr*").statuses == {"S.Green": "passed"}


def test_settings_come_from_the_folder_after_the_tree_has_moved(sanrun, one_toolchain, tmp_path):
    old, new = tmp_path / "ci" / "build", tmp_path / "home" / "b=1"
    binary = install(one_toolchain, old / "bin", {"S.A": "log_variable DATA; leak; leak_handle; system touch here"})
    (tmp_path / "ci.supp").write_text("leak:leak_handle\n")
    variables = {"LSAN_OPTIONS": f"suppressions={tmp_path}/ci.supp", "TOKEN": "a secret"}
    flags = ["--env", f"DATA={old}/data:{old}2", binary, "--", f"--in={old}/x"]
    first = sanrun.run(*flags, cwd=old, out=tmp_path / "out", env=variables)
    assert "a secret" not in (first.out / "journal.jsonl").read_text()
    new.parent.mkdir()
    old.rename(new)
    for path in (tmp_path / "ci.supp", new / "here", new / "bin" / "fixture.log"):
        path.unlink()
    binary.path = new / "bin" / "fixture"

    lost = sanrun("rerun", "out")
    assert lost.code == 2 and "--root" in lost.stderr
    again = rerun(sanrun, "out", "--root", new)
    assert ids(again) == ids(first) and len(again.findings) == 1
    assert (set(binary.details("DATA")), set(binary.details("argument"))) == ({f"{new}/data:{old}2"}, {f"--in={new}/x"})
    assert (new / "here").exists() and "same build" not in again.warnings
    assert again.results["suppressions"][0]["file"].endswith("ci.supp")
    code, output = shell(printed(sanrun, "out", "--root", new))
    assert code != 0 and "in leak_workspace" in output and "in leak_handle" not in output


def test_fixtures_and_ending_rules_outlive_the_ctest_folder(sanrun, tmp_path):
    program = tmp_path / "check.sh"
    program.write_text('#!/bin/sh\ncat ready && echo "$WORD"\n')
    program.chmod(0o755)
    folder = ctest_folder(
        tmp_path / "build",
        add_test("check", program, FIXTURES_REQUIRED="f", FAIL_REGULAR_EXPRESSION="bad", ENVIRONMENT="WORD=bad"),
        shell_test("up", "echo prepared > ready", FIXTURES_SETUP="f"),
        shell_test("down", "rm ready", FIXTURES_CLEANUP="f"),
        shell_test("other", "true"),
    )
    assert sanrun.run("--ctest", folder).verdicts == (1, {"check": "failed"})
    (folder / "CTestTestfile.cmake").unlink()
    assert rerun(sanrun, "sanrun-out").statuses == {"up": "passed", "check": "failed", "down": "passed"}
    assert "prepared\nbad" in shell(printed(sanrun, "sanrun-out"))[1]
    assert not (folder / "ready").exists()

    program.write_text("#!/bin/sh\ncat ready\n")
    mended = rerun(sanrun, "sanrun-out")
    assert mended.code == 0 and "not the same build" in mended.warnings


def test_shard_is_replayed_in_its_batches(sanrun, one_scripted, tmp_path):
    binary = one_scripted(passing(40))

    def batches():
        by_process = {}
        for pid, name in binary.log("test"):
            by_process.setdefault(pid, []).append(name)
        (tmp_path / "fixture.log").unlink()
        return by_process

    first = sanrun.run("-j3", "--shard", "2/2", binary)
    before = sorted(batches().values(), key=lambda names: first.tests[names[0]]["attempts"][0]["process"])
    assert rerun(sanrun, "sanrun-out", "--shard", "2", "-j1", env={"SHARD_INDEX": 1, "TOTAL_SHARDS": 9}).code == 0
    assert list(batches().values()) == before and len(before) >= 3


def test_repeat_counts_failures_and_keeps_a_red_round(sanrun, one_scripted, tmp_path):
    assert sanrun.run(one_scripted({"S.Flaky": "once fail"})).code == 1
    (tmp_path / "fixture.once").unlink()
    again = rerun(sanrun, "sanrun-out", "--repeat", "4")
    assert again.verdicts == (1, {"S.Flaky": "failed"})
    assert "1 of 4  fixture::S.Flaky" in again.stdout
    assert len(list((again.out / "logs").glob("process-*"))) == 1


@pytest.mark.parametrize(
    ("causes", "victim", "most_launches"),
    [
        ({"Suite7.Test377": "poison"}, "fail_if_poisoned", 15),
        ({"Suite2.Test100": "call set_first", "Suite17.Test871": "call set_second"}, "call abort_if_both", 26),
    ],
    ids=["one", "two"],
)
def test_bisect_names_the_causes(sanrun, one_scripted, causes, victim, most_launches):
    source = """#include <cstdlib>
        static bool first, second;
        extern "C" void set_first() { first = true; }
        extern "C" void set_second() { second = true; }
        extern "C" void abort_if_both() { if (first && second) std::abort(); }
        """
    binary = one_scripted(passing(1000) | causes | {"Z.Victim": victim}, sources=[source], link_flags=["-rdynamic"])
    assert sanrun.run("-j1", binary).tests["Z.Victim"]["passes_alone"]
    before = binary.launches
    found = sanrun("rerun", "sanrun-out", "--bisect")
    assert (found.code, re.findall(r"^  fixture::(\S+)$", found.stdout, re.MULTILINE)) == (1, list(causes))
    assert binary.launches - before <= most_launches
    assert shell(found.stdout.partition("\n\n")[2])[0] != 0


def debugged(folder):
    done = subprocess.run(
        [SANRUN, "rerun", "sanrun-out", "--gdb"],
        input="set width 0\necho selected:\nframe\n",
        cwd=folder,
        env=clean_environment({"DEBUGINFOD_URLS": ""}),
        capture_output=True,
        text=True,
        timeout=100,
    )
    print(done.stdout, done.stderr)
    return done.stdout


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
@pytest.mark.parametrize(
    ("steps", "function"), [("strcpy_overflow", "copy_past_end"), ("leak", "leak_workspace")], ids=["error", "leak"]
)
def test_gdb_stops_in_the_faulting_frame(sanrun, scripted, tmp_path, steps, function):
    assert sanrun.run(scripted(around(steps))).code == 1
    output = debugged(tmp_path)
    assert re.search(rf"selected:.*#\d+ .*{function}.* at .*bugs.cpp:\d+", output)
    assert "leak check is off" in output


LEAKS_ONCE = """#include <gtest/gtest.h>
    char* volatile block;
    char* xmalloc(int bytes) { return static_cast<char*>(malloc(bytes)); }
    void handle(int request) {
      block = xmalloc(request == 9 ? 100 : 24);
      if (request != 7 && request != 9) free(block);
      block = nullptr;
    }
    TEST(S, Serves) { for (int request = 0; request < 12; ++request) handle(request); }
    """


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_at_the_allocation_that_leaks(sanrun, toolchain, tmp_path):
    assert sanrun.run(toolchain.build("leaks-once", LEAKS_ONCE, flags=["-g"])).code == 1
    assert re.search(r"selected:.*#\d+ .*handle \(request=[79]\)", debugged(tmp_path))


def test_bad_requests_are_refused_and_leave_the_folder_alone(sanrun, one_scripted, tmp_path):
    journal = sanrun.run(one_scripted(around("leak"))).out / "journal.jsonl"
    before = journal.read_bytes()
    os.symlink("sanrun-out", tmp_path / "link")
    for flags, message in {
        "--out link/": "being rerun",
        "--test Nothing": "matches no test",
        "--finding xyz": "unknown finding",
        "--shard 2": "only shard 1",
        "--root sanrun-out": "holds no fixture",
        "--repeat 0": "--repeat",
        "--gdb --print": "do not go together",
        "--bisect": "passes alone",
    }.items():
        refused = sanrun("rerun", "sanrun-out", *flags.split())
        assert refused.code == 2 and message in refused.stderr, flags
    assert journal.read_bytes() == before and not (tmp_path / "sanrun-rerun").exists()


def test_rerun_of_a_merged_folder_can_be_laid_over_it(sanrun, one_scripted, tmp_path):
    binary = one_scripted({f"S.T{index}": "" if index % 2 else "fail" for index in range(12)})
    failed = [sanrun.run("--shard", f"{index}/2", binary, out=f"s{index}").red for index in (1, 2)]
    assert all(failed) and sanrun("merge", "s1", "s2", "--out", "all").code == 1
    (tmp_path / "fixture.script").write_text("".join(f"test\tS.T{index}\n" for index in range(12)))
    assert rerun(sanrun, "all").statuses == dict.fromkeys(failed[0] | failed[1], "passed")
    joined = sanrun.finish(sanrun.start("merge", "all", "sanrun-rerun", "--out", "both"), tmp_path / "both")
    assert len(joined.results["tests"]) == 12
    assert all(joined.tests[name]["attempts"][-1]["status"] == "passed" for name in failed[0] | failed[1])


def test_suppressed_is_not_fixed(sanrun, one_scripted, tmp_path):
    sanrun.run(one_scripted({"S.A": "leak"}))
    (tmp_path / "new.supp").write_text("leak:leak_workspace\n")
    again = rerun(sanrun, "sanrun-out", "--suppressions", "new.supp")
    assert again.code == 0 and [line.split()[0] for line in changes(again)] == ["unknown"] * 2


def test_program_inside_a_shell_command_moves_too(sanrun, one_scripted, tmp_path):
    binary = one_scripted({"S.A": "leak"}, name="ci/fixture")
    sanrun.run("--ctest", ctest_folder(tmp_path / "ci", shell_test("piped", f"{binary} | cat")))
    (tmp_path / "ci").rename(tmp_path / "my tree")
    refused = sanrun("rerun", "sanrun-out", "--root", "my tree")
    assert refused.code == 2 and "quoted" in refused.stderr
    (tmp_path / "link").symlink_to("my tree")
    assert rerun(sanrun, "sanrun-out", "--root", "link").verdicts == (1, {"piped": "failed"})


def test_printed_command_keeps_a_long_selection_in_a_file(sanrun, one_scripted):
    before = {f"S.{index}{'Long' * 10}": "" for index in range(100)} | {"S.Poisons": "poison"}
    binary = one_scripted(before | {"S.Victim": "fail_if_poisoned", "S.After": ""})
    run = sanrun.run("-j1", binary)
    script = printed(sanrun, run.out)
    ran_before = len(binary.ran)
    assert "--gtest_flagfile=" in script and shell(script)[0] == 1
    assert binary.ran[ran_before:] == [*before, "S.Victim"]
