"""Writes CTest folders as CMake does, and runs the real ctest on them."""

import subprocess
import xml.etree.ElementTree as ElementTree

from .runner import clean_environment


def quoted(word):
    return f"[==[{word}]==]"


def add_test(name, *command, **properties):
    text = f"add_test({quoted(name)} {' '.join(map(quoted, command))})\n"
    pairs = " ".join(f"{key} {quoted(value)}" for key, value in properties.items())
    return text + (f"set_tests_properties({quoted(name)} PROPERTIES {pairs})\n" if pairs else "")


def shell_test(name, script, **properties):
    return add_test(name, "/bin/sh", "-c", script, **properties)


def discovered(binary, names, **properties):
    """What gtest_discover_tests writes."""
    properties = {"SKIP_REGULAR_EXPRESSION": r"\[  SKIPPED \]"} | properties
    flag = "--gtest_also_run_disabled_tests"
    return "".join(add_test(name, binary, f"--gtest_filter={name}", flag, **properties) for name in names)


def ctest_folder(folder, *tests):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "CTestTestfile.cmake").write_text("".join(tests))
    return folder


def ctest_statuses(folder, *flags):
    junit = folder / "ctest.xml"
    subprocess.run(["ctest", "--output-junit", junit, *flags], cwd=folder, env=clean_environment(), capture_output=True)
    return statuses_in_junit(junit)


def statuses_in_junit(junit):
    """By name: passed, skipped, not-run or red."""

    def status_of(case):
        if case.get("status") == "notrun":
            return "skipped" if case.find("skipped").get("message").startswith("SKIP_") else "not-run"
        return {"run": "passed", "fail": "red", "disabled": "skipped"}[case.get("status")]

    return {case.get("name"): status_of(case) for case in ElementTree.parse(junit).iter("testcase")}
