"""The manual's commands print what it shows, its links lead somewhere, and its reference has the flags of the help."""

import re
import shutil
import subprocess

import pytest
from support.builder import ROOT
from support.project import attempt, output_of
from support.runner import SANRUN, TIME_LIMIT
from support.standin import gpu_machine

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "tests/gpu/README.md", *sorted(DOCS.rglob("*.md"))]
# They share one folder, so the guide that mends the demo comes last.
GUIDES = [
    ROOT / "README.md",
    *(DOCS / f"{name}.md" for name in ("first-run", "coming-from-ctest", "ci", "gpus", "flaky-tests")),
    DOCS / "mending-a-finding.md",
]
VARYING = re.compile(r"\d+ process(es)? in [^;]+|\d+ jobs?$|^FINDING \d+")


def commands_in(page):
    """Each command of the page's console blocks, with the lines that it shows."""
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    steps = [step.splitlines() for block in blocks for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]
    return [(command, shown) for command, *shown in steps]


def steady(line):
    return " ".join(VARYING.sub("N", line).split()) + "\n"


def check_command(command, shown, folder, env=None):
    done = attempt("bash", "-c", command, cwd=folder, env=env, stdin=subprocess.DEVNULL, timeout=TIME_LIMIT)
    if not shown:
        assert done.returncode == 0, command
        return
    printed = "".join(map(steady, done.stdout.replace(f"{folder}/", "").splitlines()))
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(steady(line)) for line in shown)
    assert re.fullmatch(pattern, printed), f"the manual shows other output for: {command}"


def test_guides_show_what_their_commands_print(tmp_path):
    folder = shutil.copytree(ROOT / "examples", tmp_path.resolve() / "examples")
    builds = [step for step in commands_in(DOCS / "first-run.md") if not step[1]]
    for step in builds:
        check_command(*step, folder)

    for page in GUIDES:
        env = gpu_machine(tmp_path) if page.name == "gpus.md" else None
        for step in commands_in(page):
            if page.name != "first-run.md" or step not in builds:
                check_command(*step, folder, env)


def test_only_the_guides_have_console_blocks():
    assert {page for page in PAGES if commands_in(page)} == set(GUIDES)


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


@pytest.fixture(scope="module")
def flags():
    """For each command, the long flags in its help, with the text that follows each."""
    commands = re.findall(r"^  (\w+) ", output_of(SANRUN, "--help").split("Subcommands:")[1], re.MULTILINE)
    row = re.compile(r"^  (?:-\w, ?)? *(--[\w-]+)(.*(?:\n {10,}.*)*)", re.MULTILINE)
    return {command: dict(row.findall(output_of(SANRUN, command, "--help"))) for command in commands}


def reference_of(command):
    """The command's section, as far as its first subsection."""
    return prose_of(DOCS / "reference/commands.md").split(f"\n## {command}\n")[1].split("\n#")[0]


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


def test_reference_has_every_flag(flags):
    for command, in_help in flags.items():
        named = flags_in(reference_of(command)) | {"--help", "--verbose"}
        if command in ("list", "plan"):
            named |= flags_in(reference_of("run"))
        assert in_help.keys() - named == set(), f"add them to {command} in docs/reference/commands.md"


def test_reference_has_no_other_flags(flags):
    for command, in_help in flags.items():
        section = reference_of(command)
        first_cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
        own = " ".join(first_cells or re.findall(rf"`(?:--|sanrun {command} )[^`]*", section))
        assert flags_in(own) - in_help.keys() == set(), command


def test_reference_has_the_defaults_of_run(flags):
    rows = re.findall(r"^\| `(--[\w-]+).*Default: `([^`]+)` \|$", reference_of("run"), re.MULTILINE)
    in_help = {flag: re.search(r"\(default: ([^ A-Z]+)\)", text) for flag, text in flags["run"].items()}
    plain_defaults = {flag: found[1] for flag, found in in_help.items() if found}
    assert {flag: value for flag, value in rows if not value.isupper()} == plain_defaults
