"""The compiler finds every module's headers, so only this keeps them to what runner/CMakeLists.txt declares."""

import re

from support.builder import ROOT

RUNNER = ROOT / "runner"
PROTOCOLS = {"probe/protocol.hpp", "checkers/protocol.hpp"}


def modules_included_by(module):
    texts = [source.read_text() for source in (RUNNER / module).rglob("*.?pp")]
    headers = {header for text in texts for header in re.findall(r'#include "(\w+/.*)"', text)}
    return {header.split("/")[0] for header in headers - PROTOCOLS} - {module}


def test_each_module_uses_just_those_that_it_names_and_that_come_before_it():
    earlier = set()
    for module, uses in re.findall(r"sanrun_module\((\w+)(?: USES([a-z\s]+))?", (RUNNER / "CMakeLists.txt").read_text()):
        assert modules_included_by(module) == set(uses.split()) <= earlier, module
        earlier.add(module)
    on_their_own = {folder.name for folder in RUNNER.iterdir() if folder.is_dir()} - earlier
    assert {module: modules_included_by(module) for module in on_their_own} == {"probe": set(), "checkers": set()}
