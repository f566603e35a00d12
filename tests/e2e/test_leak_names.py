"""One leak is one finding, at the line to change, with a rule that hides nothing else."""

import json
import re
import shutil
import subprocess

import pytest
from support.builder import Toolchain
from support.released import RELEASED
from support.trees import OPTIMISED, tree_tests

BLAME = {
    "open_store": ["Store.IsLost", "Store.IsLostInACycle"],
    "Context_First_Test::TestBody": ["Context.First"],
    "Context_Second_Test::TestBody": ["Context.Second"],
    "parse_and_forget": ["Parser.ReadsOne", "Parser.ReadsAnother"],
}
PROGRAM = """
#include "tree_library.hpp"
Node* volatile kept;
int main(int count, char**) {
  kept = count > 1 ? tree_init() : open_store();
  if (count == 1) append_to(kept);
  kept = nullptr;
}
"""


def blame_in(run):
    return {finding["function"]: [test.split("::")[1] for test in finding["tests"]] for finding in run.findings}


def ids_in(run):
    return {finding["function"]: finding["id"] for finding in run.findings}


def known_suite(tmp_path, binary, ids):
    known = "".join(f'[[known]]\nfinding = "{one}"\nreason = "old"\n' for one in ids)
    (tmp_path / "suite.toml").write_text(f'format = 1\n[[test]]\nbinary = "{binary}"\n{known}')
    return "--suite", tmp_path / "suite.toml"


def test_each_bug_is_one_finding_above_the_wrappers_however_it_is_built(sanrun, toolchain):
    plain = sanrun.run(tree_tests(toolchain))
    assert blame_in(plain) == BLAME and len(plain.findings) == 4
    [store] = [finding for finding in plain.findings if finding["function"] == "open_store"]
    assert store["bytes"] == 2 * (24 + 10 + 24 + 3000)
    assert "it holds: 3000 bytes from append_to" in plain.console
    for flags in (["-j1"], ["--confirm", "0"]):
        optimised = sanrun.run(tree_tests(toolchain, OPTIMISED), *flags)
        assert blame_in(optimised) == BLAME and ids_in(optimised) == ids_in(plain) and len(optimised.findings) == 4


def test_without_the_probe_what_one_call_allocated_is_folded(sanrun, one_toolchain):
    run = sanrun.run("--no-probe", "--filter", "Store.IsLost:Context.*", tree_tests(one_toolchain, OPTIMISED))
    assert run.red == {"Store.IsLost", "Context.First", "Context.Second"}
    assert set(blame_in(run)) == {"open_store", "append_to", "Context_First_Test::TestBody", "Context_Second_Test::TestBody"}


def test_plain_programs_get_the_same(sanrun, toolchain, tmp_path):
    objects = [toolchain.compile(PROGRAM), toolchain.compile("tree_library.cpp", flags=OPTIMISED)]
    program = toolchain.link("program", objects)
    [store] = sanrun.run(program).findings
    assert (store["function"], store["bytes"]) == ("open_store", 3058)
    assert sanrun.run(*known_suite(tmp_path, program, [store["id"]])).code == 0
    [context] = sanrun.run(program, "--", "init").findings
    assert (context["signature"], context["line"]) == (["tree_init", "main in inline.cpp"], 5)


def test_a_saved_log_is_folded_too(sanrun, one_toolchain, tmp_path):
    bare = subprocess.run([tree_tests(one_toolchain), "--gtest_filter=Store.IsLost"], capture_output=True, text=True)
    (tmp_path / "log").write_text(bare.stderr)
    findings = json.loads(sanrun("parse", "--json", "log").stdout)["findings"]
    assert {finding["function"]: finding["bytes"] for finding in findings} == {"open_store": 34, "append_to": 3024}


def test_known_leak_absorbs_no_other(sanrun, one_toolchain, tmp_path):
    binary = tree_tests(one_toolchain)
    before = sanrun.run(binary, out="before")
    for excuse in (["--baseline", "before", binary], known_suite(tmp_path, binary, ids_in(before).values())):
        assert sanrun.run(*excuse).code == 0
        more = sanrun.run(*excuse, env={"TREE_MORE": "cycle"})
        assert more.code == 1 and [one["function"] for one in more.findings if one["gates"]] == ["Store_IsLost_Test::TestBody"]
    assert sanrun.run("--baseline", "before", binary, env={"TREE_MORE": "held"}).code == 1


NEW_BUGS = """
#include <gtest/gtest.h>
#include "tree_library.hpp"
Node* volatile kept;
bool is_warm;
bool has(std::string bug) { return getenv("BUG") && getenv("BUG") == bug; }
void old_bug() { kept = tree_alloc(); kept = nullptr; }
void new_bug() { kept = tree_alloc(); kept = nullptr; }
void table_init() { kept = tree_alloc(); kept = nullptr; }
TEST(Order, Warms) { is_warm = true; }
TEST(Order, Leaks) { old_bug(); if (has("after another test") && is_warm) new_bug(); }
struct Many : testing::TestWithParam<int> {};
TEST_P(Many, Leak) { has("in a late test") && GetParam() == 95 ? new_bug() : old_bug(); }
INSTANTIATE_TEST_SUITE_P(All, Many, testing::Range(0, 100));
TEST(Constructor, Leaks) { kept = tree_init(); kept = nullptr; if (has("in a constructor")) table_init(); }
TEST(Holder, Leaks) {
  for (int round = 0; round < (has("more holders") ? 3 : 1); ++round) {
    kept = tree_alloc();
    if (!has("more holders")) append_to(kept);
  }
  kept = nullptr;
}
"""


def test_a_new_leak_does_not_take_a_known_ones_name(sanrun, one_toolchain, tmp_path):
    objects = [one_toolchain.compile(NEW_BUGS), one_toolchain.compile("tree_library.cpp", flags=OPTIMISED)]
    binary = one_toolchain.link("new-bugs", objects, flags=["-lgtest_main", "-lgtest"])
    before = sanrun.run("-j1", binary, out="before")
    known = known_suite(tmp_path, binary, ids_in(before).values())
    assert len(before.findings) == 3 and sanrun.run("-j1", *known).code == 0
    for bug in ("after another test", "in a late test", "in a constructor"):
        assert sanrun.run("-j1", *known, env={"BUG": bug}).code == 1, bug
    assert sanrun.run("-j1", "--baseline", "before", binary).code == 0
    assert sanrun.run("-j1", "--baseline", "before", binary, env={"BUG": "more holders"}).code == 1


@pytest.mark.parametrize(("folder", "flags"), [("trees", []), ("optimised-trees", OPTIMISED)])
def test_ids_of_the_first_release_go_on_matching(sanrun, one_toolchain, tmp_path, folder, flags):
    if one_toolchain.is_clang:
        pytest.skip("these folders are of GCC's build, and a short stack differs between compilers")
    binary = tree_tests(one_toolchain, flags)
    shutil.copytree(RELEASED / "64bd490" / folder, tmp_path / "old")
    old_ids = [finding["id"] for finding in json.loads((tmp_path / "old/results.json").read_text())["findings"]]
    known = sanrun.run(*known_suite(tmp_path, binary, old_ids))
    assert known.code == 0 and "did not show" not in known.warnings
    same = sanrun.run("--baseline", "old", binary)
    assert same.code == 0 and "fixed: 0 tests, 0 findings" in same.console
    for more in ("held", "cycle"):
        assert sanrun.run("--baseline", "old", binary, env={"TREE_MORE": more}).code == 1


@pytest.mark.parametrize("flags", [[], OPTIMISED])
def test_a_draft_hides_its_own_leak_only(sanrun, one_toolchain, tmp_path, flags):
    words = ["--filter", "-*Cycle", tree_tests(one_toolchain, flags)]
    ids = set(ids_in(sanrun.run(*words)).values())
    for one in ids:
        draft = sanrun("suppress", "sanrun-out", "--finding", one).stdout
        assert not re.search(r"^leak:.*(alloc|tree_init)", draft, re.MULTILINE)
        if f'finding = "{one}"' in draft:
            assert flags, "only a stack that stops in a wrapper leaves no rule"
            continue
        (tmp_path / "a.supp").write_text(draft)
        assert sanrun("suppress", "--check", "a.supp", "sanrun-out").code == 0
        assert set(ids_in(sanrun.run("--suppressions", "a.supp", *words, out="again")).values()) == ids - {one}
    (tmp_path / "a.supp").write_text("leak:^xmalloc$\n")
    checked = sanrun("suppress", "--check", "a.supp")
    assert checked.code == 1 and "name its caller" in checked.stdout


THREADS = """
#include <gtest/gtest.h>
#include <pthread.h>
#include <unistd.h>
void forget_a_thread() {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void*) -> void* { return nullptr; }, nullptr);
  usleep(20000);
}
TEST(Pool, Idles) {}
TEST(Pool, Forgets) { forget_a_thread(); }
namespace {
TEST(Pool, ForgetsUnnamed) { forget_a_thread(); }
TEST(Pool, IdlesUnnamed) {}
}
struct Sizes : testing::TestWithParam<int> {};
TEST_P(Sizes, One) { if (GetParam() == 1) forget_a_thread(); }
INSTANTIATE_TEST_SUITE_P(Few, Sizes, testing::Range(0, 3));
"""


def test_report_at_exit_goes_to_the_test_that_its_stack_shows(sanrun, toolchain):
    run = sanrun.run("-j1", toolchain.build("threads", THREADS, sanitize="thread"))
    assert (run.code, run.red) == (1, {"Pool.Forgets", "Pool.ForgetsUnnamed", "Few/Sizes.One/1"})


UNDEFINED = """
int* _Nonnull gives(int* value) { return value; }
void takes(int* _Nonnull) {}
volatile int zero = 0, large = 300;
volatile unsigned top = 0xffffffff;
float divides() { return 1.0F / float(zero); }
char truncates() { return large; }
signed char truncates_and_flips() { return top; }
int counts_zeros() { return __builtin_clz(zero); }
void passes_null() { takes((int*)(long)zero); }
int main() { gives((int*)(long)zero); divides(); truncates(); truncates_and_flips(); counts_zeros(); passes_null(); }
"""


def test_ubsan_rules_name_the_check_that_hides_the_report(sanrun, tmp_path):
    checks = "undefined,float-divide-by-zero,implicit-conversion,nullability"
    program = Toolchain("clang-static").build("undefined", UNDEFINED, sanitize=checks, gtest=False)
    assert len(sanrun.run(program).findings) == 6
    (tmp_path / "a.supp").write_text(sanrun("suppress", "sanrun-out").stdout)
    assert sanrun.run("--suppressions", "a.supp", program).verdicts == (0, {})


TWO_CALLERS = """#include <cstdlib>
    #define APART __attribute__((noinline))
    void* volatile block;
    APART void prepare(bool large) {
      if (large) block = std::malloc(640);
      asm volatile("" ::: "memory");
      block = std::malloc(24);
      block = nullptr;
    }
    APART void first() { prepare(true); block = nullptr; }
    APART void second() { prepare(false); block = nullptr; }
    APART void third() { prepare(false); block = nullptr; }
    int main() { first(); second(); third(); }
    """


def test_no_rule_is_drafted_for_a_function_that_other_findings_share(sanrun, one_toolchain):
    run = sanrun.run(one_toolchain.build("callers", TWO_CALLERS, gtest=False, flags=OPTIMISED))
    assert len(run.findings) == 3 and "at the same line as finding" in run.stdout
    assert "leak:" not in sanrun("suppress", "sanrun-out").stdout


PLUGIN = """#include <cstdlib>
    void* volatile block;
    extern "C" void inner_make() { block = std::malloc(48); }
    extern "C" void outer_lose() { inner_make(); block = nullptr; }
    """
HOST = """#include <dlfcn.h>
    #include <gtest/gtest.h>
    void use(const char* name, bool closes) {
      void* library = dlopen(getenv("PLUGIN"), RTLD_NOW);
      reinterpret_cast<void (*)()>(dlsym(library, name))();
      if (closes) dlclose(library);
    }
    TEST(Plugin, Stays) { use("outer_lose", false); }
    TEST(Plugin, Closes) { use("outer_lose", true); }
    TEST(Plugin, Holds) { use("inner_make", true); }
    TEST(Plugin, Fickle) {
      use("outer_lose", true);
      if (!fopen("ran", "wx")) std::vector<char>(1).data()[getenv("PLUGIN")[0] != 0] = 1;
    }
    """


def run_with_plugin(sanrun, toolchain, test, flags=()):
    plugin = toolchain.build_library("libplugin.so", PLUGIN, sanitize=None, flags=flags)
    return sanrun.run(toolchain.build("host", HOST), "--filter", test, "--env", f"PLUGIN={plugin}")


@pytest.mark.parametrize(("test", "flags"), [("Plugin.Stays", ["-fomit-frame-pointer", "-g0"]), ("Plugin.Closes", [])])
def test_leak_in_a_plugin_gets_the_frames_that_it_lacked(sanrun, toolchain, test, flags):
    [leak] = run_with_plugin(sanrun, toolchain, test, flags).findings
    assert leak["signature"][:2] == ["inner_make", "outer_lose"]
    assert [finding["id"] for finding in sanrun.finish(sanrun.start("rerun", "sanrun-out"), sanrun.folder / "sanrun-rerun").findings] == [leak["id"]]


def test_leak_that_a_kept_library_would_hide_remains(sanrun, one_toolchain):
    run = run_with_plugin(sanrun, one_toolchain, "Plugin.Holds")
    assert run.verdicts == (1, {"Plugin.Holds": "failed"}) and run.kinds == ["memory-leak"] and run.launches("naming")


def test_error_that_only_the_naming_launch_shows_is_not_lost(sanrun, one_toolchain):
    assert "heap-buffer-overflow" in run_with_plugin(sanrun, one_toolchain, "Plugin.Fickle").kinds


def test_a_known_leak_with_a_short_stack_stops_nothing(sanrun, one_toolchain, tmp_path):
    binary = tree_tests(one_toolchain, OPTIMISED)
    suite = known_suite(tmp_path, binary, ids_in(sanrun.run(binary)).values())
    run = sanrun.run(*suite, "-j1", "--until-fail", "--repeat", "4", "--filter", "Context.First")
    assert run.code == 0 and "4 of 4" in run.stdout
    assert sanrun.run(*suite, "-j1", "--isolate", "test", "--fail-fast").code == 0
