"""What someone who watches a run sees."""

import os
import pty
import re
import subprocess

import pytest
from support.runner import SANRUN, clean_environment
from support.scripted import around

LEAKS_AT_LINE_4 = """#include <gtest/gtest.h>
void* volatile kept;
void make_buffer() {
  kept = malloc(9);  // never freed
  kept = nullptr;
}
TEST(S, Leaks) { make_buffer(); }
"""


def on_a_terminal(*words, cwd, env):
    ours, theirs = pty.openpty()
    with subprocess.Popen([SANRUN, *map(str, words)], cwd=cwd, env=clean_environment(env), stdout=theirs):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how Linux ends a terminal's output
            os.close(ours)
    return shown.decode()


def test_source_lines_stand_under_the_users_frame_and_move_with_the_folder(sanrun, one_toolchain, tmp_path):
    source = tmp_path / "leaky.cpp"
    source.write_bytes(LEAKS_AT_LINE_4.replace("\n", "\r\n").encode())
    run = sanrun.run(one_toolchain.build("leaky", str(source)))
    source.unlink()
    for console in (run.stdout, sanrun("report", "sanrun-out").stdout):
        assert re.search(r"#1 make_buffer at .*\n.*2 \| void\* volatile kept;\n.*\n +> 4 \|   kept = malloc\(9\);", console)


@pytest.mark.parametrize("no_color, has_colour", [("", True), ("1", False)])
def test_colour_obeys_no_color(one_scripted, tmp_path, no_color, has_colour):
    shown = on_a_terminal("run", one_scripted(around("fail")), cwd=tmp_path, env={"NO_COLOR": no_color, "TERM": "xterm"})
    assert "FAILED" in shown and bool(re.search(r"\x1b\[[\d;]+m", shown)) == has_colour


def test_slow_test_is_announced_and_its_stack_shown(sanrun, one_scripted):
    run = sanrun.run("--timeout", "1s", one_scripted(around("hang")))
    assert re.search(r"slow fixture::S.Subject, for \d", run.stdout)
    assert re.search(r"#\d+ hang_forever at .*mischief.cpp:\d+\n", run.stdout) and "testing::" not in run.stdout


def test_stream_shows_output_while_the_test_runs_and_keeps_it_text(sanrun, one_scripted, tmp_path):
    (tmp_path / "wait.sh").write_text(f"echo '::error::early'\nuntil test -f {tmp_path}/go; do sleep 0.05; done\n")
    binary = one_scripted({"S.A": f"system sh {tmp_path}/wait.sh; print_unended late"})
    process = sanrun.start("run", "-j1", "--timeout", "30s", "--stream", binary)
    early = next(line for line in process.stdout if b"early" in line)
    (tmp_path / "go").touch()
    assert early.startswith(b"| ") and b"| late" in process.stdout.read()
    assert sanrun.finish(process).code == 0
