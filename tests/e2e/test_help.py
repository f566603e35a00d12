"""The help, the man page and the completions, which the real shells are asked to use."""

import os
import pty
import re
import select
import shlex
import subprocess

import pytest
from support.project import output_of
from support.runner import SANRUN, clean_environment


@pytest.fixture(scope="module")
def helps():
    commands = re.findall(r"^  (\w+) ", output_of(SANRUN, "--help").split("Subcommands:")[1], re.MULTILINE)
    assert "run" in commands and "generate" not in commands
    return {command: output_of(SANRUN, command, "--help") for command in commands}


def flags_in(help):
    return set(re.findall(r"^  (?:-\w, ?)? *(--[\w-]+)", help, re.MULTILINE))


def examples_in(help):
    return re.findall(r"^ +# .*\n +(.*)", help, re.MULTILINE)


def test_every_command_has_examples_with_real_flags(helps):
    for command, help in helps.items():
        assert examples_in(help), f"give {command} an example in cli/commands.cpp"
        for example in examples_in(help):
            assert f"sanrun {command}" in example
            assert set(re.findall(r" (--[\w-]+)", example.split(" -- ")[0])) <= flags_in(help)


@pytest.mark.parametrize(
    "words, message",
    [
        ("docter x", "unknown command 'docter'; did you mean 'doctor'?"),
        ("run --filtr=a x", "unknown flag '--filtr'; did you mean '--filter'? (see sanrun run --help)"),
        ("env --suppresions x", "did you mean '--suppressions'?"),
        ("--verison", "did you mean '--version'?"),
        ("run --out", "; see sanrun run --help"),
    ],
)
def test_mistyped_words(sanrun, words, message):
    done = sanrun(*words.split())
    assert done.code == 2 and message in done.stderr


def test_man_page(helps):
    page = output_of(SANRUN, "generate", "man")
    assert output_of("groff", "-man", "-ww", "-z", "-Tutf8", input=page) == ""
    text = output_of("groff", "-man", "-Tutf8", "-rLL=300n", "-P-cbou", input=page)
    sections = dict(re.findall(r"^   sanrun (\w+)\n((?: {4}.*\n|\n)+)", text, re.MULTILINE))
    assert sections.keys() == helps.keys()
    for command, help in helps.items():
        assert [part for part in (*flags_in(help), *examples_in(help)) if part not in sections[command]] == []
    assert re.findall(r"^ {7}(\d\S*) ", text.split("EXIT STATUS")[1], re.MULTILINE) == ["0", "1", "2", "3", "128+n"]


# What is typed before Tab, and the words that the command then gets.
TABS = {
    "doc": "doctor",
    "run --startup-t": "run --startup-timeout",
    "run --isolate b": "run --isolate batch",
    "run --isolate=t": "run --isolate=test",
    "run --out my": "run --out 'my folder'",
    "run --suppressions my\\ fi": "run --suppressions 'my file'",
    "run -j 2 my\\ fi": "run -j 2 'my file'",
    "run --retries my\\ fi": "run --retries 'my fi'",
    "report my": "report 'my folder'",
    "exec -- cat my\\ fi": "exec -- cat 'my file'",
}
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source _sanrun"),
    "zsh": (["zsh", "-f", "-i"], "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my folder").mkdir()
    (tmp_path / "my file").touch()
    return tmp_path


def read_until(terminal, text):
    seen = b""
    while text not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(folder, shell):
    (folder / "_sanrun").write_text(output_of(SANRUN, "generate", shell))
    command, setup = SHELLS[shell]
    terminal, other_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
    environment = clean_environment({"HOME": folder, "TERM": "xterm", "PS1": "ready>"})
    process = subprocess.Popen(["setsid", "--ctty", *command], cwd=folder, env=environment, **streams)
    try:
        read_until(terminal, b"ready>")
        recorder = 'sanrun() { printf "%s|" "$@" >>got; echo >>got; echo "do"ne; }'
        lines = [f"{setup}; {recorder}; sanrun", *(f"sanrun {typed}\t" for typed in TABS)]
        for line in lines:
            os.write(terminal, line.encode() + b"\n")
            read_until(terminal, b"done")
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(other_end)
    got = [[word.rstrip("/") for word in line.split("|")[:-1]] for line in (folder / "got").read_text().splitlines()]
    assert got[1:] == [shlex.split(words) for words in TABS.values()]


def test_fish_completes(folder, helps):
    (folder / "sanrun.fish").write_text(output_of(SANRUN, "generate", "fish"))

    def offers(typed):
        script = "source sanrun.fish; complete -C $argv[1]"
        text = output_of("fish", "--no-config", "-c", script, f"sanrun {typed}", cwd=folder, env={"HOME": folder})
        return {line.split("\t")[0] for line in text.splitlines()}

    assert offers("") == helps.keys()
    assert offers("run --") == flags_in(helps["run"])
    assert offers("run --isolate ") == {"batch", "test"}
    assert offers("run --out my") == offers("report my") == {"my folder/"}
    assert offers("run my") == offers("exec -- cat my") == {"my folder/", "my file"}
