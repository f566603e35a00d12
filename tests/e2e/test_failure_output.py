"""A red program's last words reach every place where people read of its failure."""

import subprocess

from support.topology import write

SUITE = """format = 1
[[test]]
name = "talks"
command = ["sh", "-c", "seq 5000; echo '``` <b>'; echo ::error::forged; echo the $((6 * 7))nd row differs; exit 1"]
[[test]]
name = "passes"
command = ["sh", "-c", "echo all $((1 + 1)) are well"]
"""


def test_end_of_a_red_programs_output_is_shown(sanrun, tmp_path):
    write(tmp_path, "suite.toml", SUITE)
    run = sanrun.run("--suite", "suite.toml", env={"GITHUB_ACTIONS": "true"})
    lines = run.stdout.splitlines()
    [annotation] = [line for line in lines if line.lstrip().startswith("::error")]
    console = "\n".join(line for line in lines if line != annotation)
    summary = (run.out / "summary.md").read_text()
    for text in (console, annotation, summary):
        assert "the 42nd row differs" in text and "exited with code 1" in text
        assert "2500" not in text and "all 2 are well" not in text
    assert "````text" in summary


def test_peak_memory_of_each_process(sanrun, tmp_path):
    hungry = 'command = ["dd", "if=/dev/zero", "of=/dev/null", "bs=600M", "count=1"]'
    write(tmp_path, "suite.toml", f'format = 1\n[[test]]\n{hungry}\n[[test]]\ncommand = ["true"]\n')
    peaks = {peak["binary"]: peak["bytes"] for peak in sanrun.run("--suite", "suite.toml").results["peak_memory"]}
    assert peaks["true"] < 600 << 20 < peaks["dd"] < 700 << 20


def test_a_relative_source_is_taken_from_beside_its_binary(sanrun, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "t.cpp").write_text("#include <gtest/gtest.h>\nTEST(S, Fails) { FAIL(); }  // the right file\n")
    (tmp_path / "t.cpp").write_text("// another file\n" * 3)
    subprocess.run("g++ t.cpp -o t -lgtest_main -lgtest".split(), cwd=tmp_path / "project", check=True)
    page = (sanrun.run("project/t").out / "report.html").read_text()
    assert "the right file" in page and "another file" not in page
