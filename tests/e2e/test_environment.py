"""The environment that a binary gets, seen through `sanrun env` and `sanrun exec`."""

import re
import shlex
import shutil
import subprocess

import pytest
from support.builder import ROOT, Toolchain
from support.runner import SANRUN, clean_environment
from support.scripted import install

pytestmark = pytest.mark.every_toolchain

GCC, CLANG_STATIC, CLANG_SHARED = map(Toolchain, ["gcc-shared", "clang-static", "clang-shared"])
CALLS_LIBRARY = 'extern "C" void library_use_after_free();\nint main() { library_use_after_free(); }\n'
HARMLESS = 'extern "C" void harmless() {\n}\n'


def one_bug(toolchain, sanitize="address", **how):
    return toolchain.build("one-bug", "one_bug.cpp", sanitize=sanitize, gtest=False, **how)


def exported(outcome):
    assert outcome.code == 0
    return dict(word.split("=", 1) for word in shlex.split(outcome.stdout) if word != "export")


def merging_streams(binary, *words):
    """The end of an `exec` command. A UBSan report on stderr would be taken for one about sanrun itself."""
    return ["--for", binary, "--", "sh", "-c", 'exec "$@" 2>&1', "sh", binary, *words]


def place(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    target.symlink_to(source)
    return target


def with_runtime_renamed(tmp_path, name, original=None):
    """A binary that needs Clang's runtime under another name, which no system has."""
    old = CLANG_SHARED.shared_asan_runtime().name.encode()
    binary = tmp_path / "renamed"
    original = original or one_bug(CLANG_SHARED)
    binary.write_bytes(original.read_bytes().replace(old, name.encode().ljust(len(old), b"\0")))
    binary.chmod(0o755)
    return binary


def test_sanitized_binary_starts_and_names_its_frames(sanrun, toolchain):
    clean = sanrun("exec", "--", one_bug(toolchain))
    assert (clean.code, clean.console) == (0, "")
    buggy = sanrun("exec", "--", one_bug(toolchain), "use_after_free")
    assert buggy.code == 1 and re.search(r"in use_after_free.*one_bug.cpp:\d+", buggy.stderr)
    assert "LD_PRELOAD" not in exported(sanrun("env", one_bug(toolchain)))


def test_env_is_for_eval_and_a_second_eval_changes_nothing(toolchain, tmp_path):
    (tmp_path / "it's.supp").write_text("leak:leak_workspace\n")
    script = """
        eval "$("$0" env "$1" --suppressions "it's.supp" --env 'NOTE=$(false) "x"')"; first=$(env | sort)
        eval "$("$0" env "$1")"; [ "$first" = "$(env | sort)" ] && echo "$NOTE" && "$1" leak
    """
    shell = ["sh", "-c", script, SANRUN, one_bug(toolchain)]
    done = subprocess.run(shell, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, '$(false) "x"\n'), done.stderr
    assert re.search(r"1 +64 leak_workspace", done.stderr)


@pytest.mark.parametrize("compiler", [GCC, CLANG_STATIC], ids=["gcc", "clang"])
@pytest.mark.parametrize(
    ("sanitize", "bug", "code"),
    [("address", "leak", 1), ("leak", "leak", 23), ("thread", "race", 66), ("undefined", "overflow", 1)],
)
def test_each_tool_exits_with_its_usual_code(sanrun, compiler, sanitize, bug, code):
    flags = [f"--env={tool}SAN_OPTIONS=exitcode=0" for tool in ["A", "L", "T", "UB"]]
    command = merging_streams(one_bug(compiler, sanitize), bug)
    run = sanrun("exec", *flags, "--env=UBSAN_OPTIONS=halt_on_error=1", *command)
    assert run.code == code
    assert "has exitcode=0" in run.stderr and "SUMMARY:" in run.stdout


@pytest.mark.parametrize(
    "option", ["halt_on_error=0", "leak_check_at_exit=0", "malloc_context_size=1", "exitcode=512", "symbolize=0"]
)
def test_option_that_hides_a_result_is_overridden_also_in_an_include(sanrun, toolchain, tmp_path, option):
    (tmp_path / "asan.opts").write_text(f"{option}\n")
    run = sanrun("exec", "--env", "ASAN_OPTIONS=include=asan.opts", "--", one_bug(toolchain), "leak")
    assert run.code == 1 and "in leak_workspace" in run.stderr
    assert f"ASAN_OPTIONS has {option}" in run.stderr


def test_users_options_merge_key_by_key(sanrun, toolchain):
    inherited = {"ASAN_OPTIONS": "exitcode=42", "LSAN_OPTIONS": "detect_leaks=0"}
    off = sanrun("exec", "--", one_bug(toolchain), "leak", env=inherited)
    assert off.code == 0 and "LSAN_OPTIONS has detect_leaks=0" in off.stderr
    on = sanrun("exec", "--env", "ASAN_OPTIONS=detect_leaks=1", "--", one_bug(toolchain), "leak", env=inherited)
    assert on.code == 42 and "sanrun: warning" not in on.stderr


def test_relative_paths_survive_a_change_of_folder(sanrun, tmp_path):
    folder = tmp_path / "a b,c"
    symbolizer = re.search(r'symbolizer_path="(.*?)"', sanrun("env", one_bug(CLANG_STATIC)).stdout)[1]
    place(symbolizer, folder / "llvm-symbolizer")
    variables = {"ASAN_SYMBOLIZER_PATH": "./llvm-symbolizer", "ASAN_OPTIONS": "log_path=log", "LD_LIBRARY_PATH": "lib"}
    flags = [f"--env={name}={value}" for name, value in variables.items()]
    assert sanrun("exec", *flags, "--", one_bug(CLANG_STATIC), "leak", cwd=folder).code == 1
    [log] = folder.glob("log.*")
    assert "in leak_workspace" in log.read_text()
    printed = exported(sanrun("env", *flags, one_bug(CLANG_STATIC), cwd=folder))
    assert printed["LD_LIBRARY_PATH"] == f"{folder}/lib"
    assert f'"{folder}/llvm-symbolizer"' in printed["UBSAN_OPTIONS"]


def test_missing_symbolizer_matters_to_clang_only(sanrun, toolchain):
    run = sanrun("env", "--env", "PATH=/nowhere", one_bug(toolchain))
    assert ("no llvm-symbolizer" in run.stderr) == toolchain.is_clang


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"], ids=["runpath", "rpath"])
def test_runtime_is_preloaded_for_an_instrumented_library(sanrun, toolchain, tmp_path, tags):
    library = toolchain.build_library("libbuggy.so", "library.cpp", link_flags=["-Wl,-soname,libbuggy.so"])
    link_flags = [library, f"-Wl,--allow-shlib-undefined,{tags},-rpath,$ORIGIN/../lib"]
    program = toolchain.build("plain", CALLS_LIBRARY, sanitize=None, gtest=False, link_flags=link_flags)
    place(library, tmp_path / "tree/lib/libbuggy.so")
    (tmp_path / "tree/bin").mkdir()
    link = place(shutil.copy(program, tmp_path / "tree/bin"), tmp_path / "link")
    run = sanrun("exec", "--", link)
    assert run.code == 1 and "heap-use-after-free" in run.stderr and "sanrun: warning" not in run.stderr


def test_users_preload_stays_and_a_foreign_runtime_goes(sanrun, toolchain):
    library = GCC.build_library("libharmless.so", HARMLESS, sanitize=None)
    foreign = (GCC if toolchain.is_clang else CLANG_SHARED).shared_asan_runtime()
    flag = f"--env=LD_PRELOAD={library} {foreign}"
    run = sanrun("exec", flag, "--", one_bug(toolchain), "use_after_free")
    assert "heap-use-after-free" in run.stderr and f"{foreign} is left out" in run.stderr
    *runtime, kept = exported(sanrun("env", flag, one_bug(toolchain)))["LD_PRELOAD"].split(":")
    assert (len(runtime), kept) == (toolchain.has_shared_runtime, str(library))


def test_static_runtime_with_a_library_that_needs_a_shared_one(sanrun):
    library = GCC.build_library("libbuggy.so", "library.cpp")
    run = sanrun("env", one_bug(CLANG_STATIC, link_flags=["-Wl,--no-as-needed", library]))
    assert run.code == 3 and "-shared-libsan" in run.stderr


@pytest.mark.parametrize(
    ("folder", "flags"),
    [
        ("lib/llvm/lib/clang/22/lib/linux", ["--rocm", "my rocm"]),
        ("lib/llvm/lib/clang/22/lib/x86_64-unknown-linux-gnu", ["--env", "THEROCK_BIN_DIR=./my rocm/bin/"]),
        ("llvm/lib/clang/17.0.0/lib/linux", ["--env", "ROCM_PATH=my rocm"]),
    ],
)
def test_runtime_and_symbolizer_come_from_the_rocm_tree(sanrun, tmp_path, folder, flags):
    tree = tmp_path / "my rocm"
    runtime = CLANG_SHARED.shared_asan_runtime()
    place(runtime, tree / folder / runtime.name)
    (tree / "bin").mkdir()
    symbolizer = place(shutil.which("true"), tree / folder.partition("/lib/clang")[0] / "bin/llvm-symbolizer")
    printed = exported(sanrun("env", *flags, one_bug(CLANG_SHARED)))
    assert printed["LD_LIBRARY_PATH"].endswith(str(tree / folder))
    assert f'"{symbolizer}"' in printed["ASAN_OPTIONS"]
    assert sanrun("exec", *flags, "--", one_bug(CLANG_SHARED)).code == 0


def test_runtime_is_sought_by_the_name_that_the_binary_needs(sanrun, tmp_path):
    name = "libclang_rt.asan-x.so"
    binary = with_runtime_renamed(tmp_path, name)
    missing = sanrun("exec", "--", binary)
    assert missing.code == 3 and name in missing.stderr and "--rocm" in missing.stderr
    place(CLANG_SHARED.shared_asan_runtime(), tmp_path / "rocm/lib/llvm/lib/clang/22/lib/linux" / name)
    assert "heap-use-after-free" in sanrun("exec", "--rocm", "rocm", "--", binary, "use_after_free").stderr


def test_listing_without_the_runtime_is_a_set_up_error_that_a_tree_mends(sanrun, tmp_path):
    name = "libclang_rt.asan-x.so"
    original = install(CLANG_SHARED, tmp_path, {"S.Leaks": "leak", "S.Passes": ""}, name="renamed").path
    binary = with_runtime_renamed(tmp_path, name, original.rename(tmp_path / "original"))
    for command in ["list", "run"]:
        missing = sanrun(command, binary)
        assert missing.code == 3 and missing.console.count(name) == 1
    folder = tmp_path / "build/lib/llvm/lib/clang/22/lib/x86_64-unknown-linux-gnu"
    place(CLANG_SHARED.shared_asan_runtime(), folder / name)
    (tmp_path / "build/bin").mkdir()
    assert sanrun.run(binary, env={"THEROCK_BIN_DIR": "./build/bin"}).verdicts == (1, {"S.Leaks": "failed"})


def test_rocm_tree_does_not_replace_the_library_under_test(sanrun, toolchain, tmp_path):
    def version(number, folder):
        source = f"int version() {{\n  return {number};\n}}\n"
        library = GCC.build_library("libv.so", source, sanitize=None, link_flags=["-Wl,-soname,libv.so"])
        place(library, tmp_path / folder / "libv.so")
        return library

    main = "int version();\nint main() { return version(); }\n"
    link_flags = [version(10, "rocm/lib"), "-Wl,--enable-new-dtags,-rpath,$ORIGIN/built"]
    program = shutil.copy(toolchain.build("asks", main, gtest=False, link_flags=link_flags), tmp_path)
    assert "libv.so" in sanrun("env", program).stderr
    assert sanrun("exec", "--rocm", "rocm", "--", program).code == 10
    version(11, "rocm/lib/asan")
    # ROCm's instrumented libraries would bring a second runtime to any other binary.
    assert sanrun("exec", "--rocm", "rocm", "--", program).code == (11 if toolchain == CLANG_SHARED else 10)
    version(12, "built")
    assert sanrun("exec", "--rocm", "rocm", "--", program).code == 12


def needing(library):
    """An ASan program that needs an empty library of that name, with no rpath. Gives both."""
    built = GCC.build_library(library, HARMLESS, sanitize=None, link_flags=[f"-Wl,-soname,{library}"])
    return one_bug(GCC, link_flags=["-Wl,--no-as-needed", built]), built


def rocm_tree(folder, library):
    place(library, folder / "lib" / library.name)
    place(shutil.which("true"), folder / "bin/rocminfo")
    (folder / "lib/rocm_sysdeps/lib").mkdir(parents=True)
    return folder


def install_rocm_sdk(tmp_path, script):
    """Gives the variables with which it is on PATH, and /opt lies in `tmp_path`."""
    program = tmp_path / "venv/rocm-sdk"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$*" >>"$0.calls"\n{script}\n')
    program.chmod(0o755)
    return {"PATH": f"{program.parent}:/usr/bin:/bin", "SANRUN_SYSROOT": tmp_path}


HIP = "libamdhip64.so.77"


def test_named_tree_serves_any_binary(sanrun, tmp_path):
    tree = rocm_tree(tmp_path / "rocm/core-7.14", needing(HIP)[1])
    (tmp_path / "rocm/core-7.9/lib").mkdir(parents=True)
    show = ["--", "sh", "-c", 'echo "$ROCM_PATH $HIP_PATH $(command -v rocminfo)"']
    stale = {"ROCM_PATH": "/usr", "HIP_PATH": "/usr"}
    assert sanrun("exec", "--rocm", "rocm", *show, env=stale).stdout.split() == [f"{tree}", f"{tree}", f"{tree}/bin/rocminfo"]
    assert sanrun("exec", "--rocm", "rocm", "--env=HIP_PATH=/mine", *show).stdout.split()[1] == "/mine"


def test_relocated_tree_serves_the_binaries_in_it_that_need_it(sanrun, tmp_path):
    program, library = needing("librocblas.so.77")
    tree = rocm_tree(tmp_path / "moved", library)
    (tree / "bin/rocblas").mkdir()
    inside = shutil.copy(program, tree / "bin/rocblas")
    assert sanrun("exec", "--", inside).code == 0
    assert exported(sanrun("env", inside))["LD_LIBRARY_PATH"] == f"{tree}/lib:{tree}/lib/rocm_sysdeps/lib"
    assert "ROCM_PATH" not in exported(sanrun("env", shutil.copy(one_bug(GCC), tree / "bin")))


def test_tree_is_that_of_the_hip_library_which_the_loader_finds(sanrun, tmp_path):
    program, library = needing(HIP)
    variables = install_rocm_sdk(tmp_path, "exit 1")
    rocm_tree(tmp_path / "opt/rocm", library)
    tree = rocm_tree(tmp_path / "mine", library)
    place(library, tmp_path / "system" / HIP)
    (tree / "lib" / HIP).unlink()
    shutil.copy(library, tree / "lib")
    assert exported(sanrun("env", program, env=variables | {"LD_LIBRARY_PATH": "mine/lib"}))["ROCM_PATH"] == str(tree)
    assert "ROCM_PATH" not in exported(sanrun("env", program, env=variables | {"LD_LIBRARY_PATH": "system"}))
    assert not (tmp_path / "venv/rocm-sdk.calls").exists()


def test_installed_tree_is_the_default_or_newest_that_has_the_library(sanrun, tmp_path):
    program, library = needing(HIP)
    variables = {"SANRUN_SYSROOT": tmp_path}
    rocm_tree(tmp_path / "opt/rocm-8.0.0", needing("libamdhip64.so.78")[1])
    for name in ["rocm-6.4.1", "rocm-6.10.0", "rocm/core-7.9", "rocm/core-7.14", "rocm"]:
        tree = rocm_tree(tmp_path / "opt" / name, library)
        assert exported(sanrun("env", program, env=variables))["ROCM_PATH"] == str(tree)
    assert sanrun("exec", "--", program, env=variables).code == 0
    assert "ROCM_PATH" not in exported(sanrun("env", one_bug(CLANG_SHARED), env=variables))


def test_rocm_sdk_is_asked_once_and_only_when_needed(sanrun, one_scripted, tmp_path):
    library = needing(HIP)[1]
    tree = rocm_tree(tmp_path / "site packages/_rocm_sdk_devel", library)
    rocm_tree(tmp_path / "opt/rocm", library)
    variables = install_rocm_sdk(tmp_path, f"echo 'a warning' >&2; echo '{tree}'")
    first = one_scripted({"S.A": ""}, link_flags=["-Wl,--no-as-needed", library])
    assert sanrun("env", one_bug(CLANG_SHARED), env=variables).code == 0
    assert sanrun("env", "--rocm", "opt/rocm", first, env=variables).code == 0
    assert not (tmp_path / "venv/rocm-sdk.calls").exists()
    shutil.copy(f"{first}.script", tmp_path / "second.script")
    listed = sanrun("list", first, shutil.copy(first.path, tmp_path / "second"), env=variables)
    assert (listed.code, len(listed.stdout.split())) == (0, 2)
    assert (tmp_path / "venv/rocm-sdk.calls").read_text() == "path --root\n"
    assert exported(sanrun("env", first, env=variables))["ROCM_PATH"] == str(tree)


def test_wheels_supply_a_runtime_that_the_system_lacks(sanrun, tmp_path):
    name = "libclang_rt.asan-x.so"
    place(CLANG_SHARED.shared_asan_runtime(), tmp_path / "devel/lib/llvm/lib/clang/22/lib/linux" / name)
    variables = install_rocm_sdk(tmp_path, f"echo {tmp_path}/devel")
    run = sanrun("exec", "--", with_runtime_renamed(tmp_path, name), "use_after_free", env=variables)
    assert "heap-use-after-free" in run.stderr


def test_failing_rocm_sdk_is_named_and_passed_over(sanrun, tmp_path):
    program, library = needing(HIP)
    rocm_tree(tmp_path / "opt/rocm", library)
    run = sanrun("exec", "--", program, env=install_rocm_sdk(tmp_path, "echo /; echo 'no devel package'; exit 1"))
    assert run.code == 0 and "exited with code 1: no devel package" in run.stderr


def test_binary_with_weak_or_no_checks_is_named(sanrun, toolchain):
    assert "one-bug is not built with a sanitizer" in sanrun("env", one_bug(toolchain, None)).stderr
    only_linked = toolchain.link("linked", [toolchain.compile("one_bug.cpp", sanitize=None)])
    assert "linked has no compiled-in checks" in sanrun("env", only_linked).stderr
    stripped = sanrun("env", one_bug(toolchain, link_flags=["-s"]))
    assert "no compiled-in" not in stripped.stderr and "not built" not in stripped.stderr


@pytest.mark.parametrize("strip", [[], ["-s"]], ids=["symbols", "stripped"])
def test_gcc_static_runtime_is_recognised(sanrun, strip):
    flag = f"--env=LD_PRELOAD={GCC.shared_asan_runtime()}"
    run = sanrun("exec", flag, "--", one_bug(GCC, link_flags=["-static-libasan", *strip]), "use_after_free")
    assert "heap-use-after-free" in run.stderr and ("is stripped" in run.stderr) == bool(strip)


def test_one_file_of_mixed_kinds_serves_every_tool(sanrun, toolchain, tmp_path):
    text = "\ufeffleak: leak_workspace # known\r\n\r\nsigned-integer-overflow:one_bug.cpp\r\nrace:counter\r\n"
    (tmp_path / "all.supp").write_bytes(text.encode())
    for sanitize, bug in [("address", "leak"), ("undefined", "overflow"), ("thread", "race")]:
        command = ["--env=UBSAN_OPTIONS=halt_on_error=1", *merging_streams(one_bug(toolchain, sanitize), bug)]
        assert "SUMMARY:" in sanrun("exec", *command).stdout
        assert sanrun("exec", "--env", "LSAN_OPTIONS=suppressions=all.supp", *command).code == 0


@pytest.mark.parametrize("word", ["one-bug", "toolbox"], ids=["binary", "runtime"])
def test_rule_that_matches_a_path_on_every_stack_is_named(sanrun, tmp_path, word):
    runtime = CLANG_SHARED.shared_asan_runtime()
    place(runtime, tmp_path / "toolbox/lib/llvm/lib/clang/22/lib/linux" / runtime.name)
    (tmp_path / "broad.supp").write_text(f"leak:{word}\n")
    flags = ["--rocm", "toolbox", "--suppressions", "broad.supp"]
    run = sanrun("exec", *flags, "--", one_bug(CLANG_SHARED), "leak")
    assert run.code == 0 and f"broad.supp:1: the rule 'leak:{word}' would hide everything" in run.stderr


GPU_RUNTIME = """
#include <cstdlib>
void* volatile state;
extern "C" void START() { state = malloc(11); state = nullptr; }
extern "C" void* ALLOCATE() { START(); return malloc(4096); }
"""
FORGETS_TO_FREE = """
#include <thread>
extern "C" void* ALLOCATE();
int main() { std::thread(ALLOCATE).join(); }
"""


@pytest.mark.parametrize(
    ("name", "library", "start", "allocate"),
    [("rocm-runtime", "libamdhip64.so", "hsa_init", "hipMalloc"), ("cuda-runtime", "libcudart.so", "cuInit", "cudaMallocHost")],
)
def test_shipped_set_hides_start_up_but_not_a_forgotten_free(sanrun, toolchain, name, library, start, allocate):
    flags = [f"-DSTART={start}", f"-DALLOCATE={allocate}"]
    runtime = toolchain.build_library(library, GPU_RUNTIME, sanitize=None, flags=flags)
    program = toolchain.build("forgets", FORGETS_TO_FREE, flags=flags, link_flags=[runtime], gtest=False)
    run = sanrun("exec", "--suppressions", name, "--", program)
    assert run.code == 1 and "4096 byte(s) leaked in 1 allocation" in run.stderr
    assert "sanrun: warning" not in run.stderr


@pytest.mark.parametrize("path", sorted((ROOT / "suppressions").glob("*.supp")), ids=lambda path: path.stem)
def test_every_shipped_rule_has_its_reason(path):
    lines = path.read_text().splitlines()
    rules = [number for number, line in enumerate(lines) if line and not line.startswith("#")]
    assert rules and all(lines[number - 1].startswith("# ") for number in rules)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["env", "absent"], 2, "absent: no such file"),
        (["env", "."], 2, "is a folder"),
        (["env", "bad.supp"], 2, "chmod +x"),
        (["exec"], 2, "exec -- COMMAND"),
        (["exec", "--", "absent-command"], 2, "not found on PATH"),
        (["exec", "--env", "A B=1", "--", "true"], 2, "NAME=VALUE"),
        (["exec", "--env", "LSAN_OPTIONS=log_path=/my logs", "--", "true"], 2, "LSAN_OPTIONS: expected NAME=VALUE at 'logs'"),
        (["exec", "--env", "ASAN_OPTIONS=include=absent", "--", "true"], 2, "ASAN_OPTIONS: cannot open"),
        (["exec", "--env", "LD_PRELOAD=./absent.so", "--", "true"], 3, "absent.so"),
        (["exec", "--rocm", "absent", "--", "true"], 2, "--rocm absent"),
        (["exec", "--suppressions", "rocm", "--", "true"], 2, "cuda-runtime, rocm-runtime"),
        (["exec", "--suppressions", "bad.supp", "--", "true"], 2, "bad.supp:2"),
    ],
)
def test_bad_input_gets_one_clear_message(sanrun, tmp_path, words, code, message):
    (tmp_path / "bad.supp").write_text("leak:fine\nleak:\n")
    run = sanrun(*words)
    assert (run.code, run.stdout, len(run.stderr.splitlines())) == (code, "", 1)
    assert message in run.stderr
