"""Packages the sanrun under test, and makes CMake projects outside the checkout that use it."""

import shutil
import subprocess
import sys

from .builder import ROOT
from .runner import SANRUN, clean_environment

BUILD = SANRUN.parents[1]
DEMO = ROOT / "examples" / "demo"


def attempt(*command, env=None, **how):
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=clean_environment(env), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **how
    )
    print("$", *words, "\n", done.stdout[-4000:])
    return done


def output_of(*command, **how):
    done = attempt(*command, **how)
    assert done.returncode == 0
    return done.stdout


def check_demo_results(folder, code):
    output_of(sys.executable, DEMO / "check.py", folder, code)


def write_project(folder, text, languages="CXX"):
    """The project has a copy of the demo in demo/."""
    shutil.copytree(DEMO, folder / "demo")
    start = f"cmake_minimum_required(VERSION 3.22)\nproject(user LANGUAGES {languages})\nenable_testing()\n"
    (folder / "CMakeLists.txt").write_text(start + text)
    return folder


def configure_command(project, *settings):
    return ["cmake", "-G", "Ninja", "-S", project, "-B", project / "build", *settings]
