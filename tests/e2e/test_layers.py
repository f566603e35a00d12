"""The compiler finds every module's headers, so only this keeps them to what runner/CMakeLists.txt declares,
and POSIX to the module `os`."""

import re

import pytest

from support.builder import ROOT

RUNNER = ROOT / "runner"
PROTOCOLS = {"probe/protocol.hpp", "checkers/protocol.hpp"}


def modules_included_by(module):
    texts = [source.read_text() for source in (RUNNER / module).rglob("*.?pp")]
    headers = {header for text in texts for header in re.findall(r'#include "(\w+/.*)"', text)}
    return {header.split("/")[0] for header in headers - PROTOCOLS} - {module}


def test_each_module_uses_just_those_that_it_names_and_that_come_before_it():
    earlier = set()
    for module, uses in re.findall(r"sanrun_module\((\w+)(?: USES([a-z_\s]+))?", (RUNNER / "CMakeLists.txt").read_text()):
        assert modules_included_by(module) == set(uses.split()) <= earlier, module
        earlier.add(module)
    on_their_own = {folder.name for folder in RUNNER.iterdir() if folder.is_dir()} - earlier
    assert {module: modules_included_by(module) for module in on_their_own} == {"probe": set(), "checkers": set()}


# The probe and the checkers run inside or beside the tests. The others describe Linux rather than call it.
MAY_USE_POSIX = ("os/", "probe/", "checkers/", "binary/elf_file.")
MAY_NAME_SYSTEM_PATHS = ("gpu/", "binary/libraries.")
PORTABLE_C_HEADERS = r"fmt/|spdlog/|toml\+\+/|yaml-cpp/|xxhash\.h|utf8\.h|zlib\.h|zstd\.h"
POSIX_IN_CODE = [
    rf"#include <(?!{PORTABLE_C_HEADERS})[^>]*\.h>",
    r"#include <(cerrno|csignal|boost/(asio|process)[^>]*)>",
    r"(?<![\w>])::(?!uncompress\()[a-z_]\w*\(",
    r"\b(SIG[A-Z]{2,}\d?|SIG_[A-Z]+|errno|E(AGAIN|ACCES|EXIST|INTR|INVAL|[MN]FILE|NO[A-Z]+|PERM|PIPE)|STD[A-Z]+_FILENO)\b",
    r"\b(pid_t|ssize_t|environ|\w+_np)\b",
    # What the C library declares in the standard's own headers.
    r"(?<![\w.>])(setenv|unsetenv|putenv|popen|fileno|fdopen|mkstemp|mkdtemp|realpath|memmem|strsignal|strcasecmp"
    r"|strverscmp|strptime|timegm|gmtime_r|localtime_r|getpid|isatty|fork|kill|usleep)\(",
]
SYSTEM_PATH = r'"/?(proc|dev)/[^" ]*"|"/(sys|etc|bin|tmp)(/[^" ]*)?"'
LITERAL_OR_COMMENT = r"""R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|//[^\n]*"""


def posix_in(name, text):
    if name.startswith(MAY_USE_POSIX):
        return []
    code = re.sub(LITERAL_OR_COMMENT, "", text, flags=re.S)
    found = [match[0] for pattern in POSIX_IN_CODE for match in re.finditer(pattern, code)]
    if not name.startswith(MAY_NAME_SYSTEM_PATHS):
        found += [match[0] for match in re.finditer(LITERAL_OR_COMMENT, text, re.S) if re.fullmatch(SYSTEM_PATH, match[0])]
    return found


def test_posix_stays_in_os():
    sources = {str(source.relative_to(RUNNER)): source.read_text() for source in RUNNER.rglob("*.?pp")}
    assert {name: found for name, text in sources.items() if (found := posix_in(name, text))} == {}


@pytest.mark.parametrize("line", [
    "#include <unistd.h>", "#include <sys/wait.h>", "#include <csignal>", "return ::close(fd);", "stop(SIGKILL);",
    "sigabbrev_np(9);", "if (code == EMFILE) {}", "message(errno);", 'setenv("A", "b", 1);', 'run({"/bin/sh"});',
    'read("/dev/null");', 'system_path(variables, "proc/self/status");',
])
def test_posix_is_seen_in_code_but_not_in_a_comment(line):
    assert posix_in("launch/launch.cpp", line)
    assert not posix_in("launch/launch.cpp", "// " + line) and not posix_in("os/files.cpp", line)
