"""End-to-end tests run the executable in $SANRUN (build/bin/sanrun) on real sanitized binaries."""

import os
import signal
import zlib

import pytest

pytest.register_assert_rewrite("support.builder", "support.runner", "support.scripted")

from support.builder import TOOLCHAINS, Toolchain  # noqa: E402
from support.runner import Sanrun, sanrun_is_sanitized  # noqa: E402
from support.scripted import install  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--toolchain", action="append", choices=TOOLCHAINS, help="use only this toolchain")
    parser.addoption("--slow", action="store_true", help="also run the tests that take minutes, and every test on every toolchain")


def chosen_toolchains(config):
    return config.getoption("toolchain") or TOOLCHAINS


def pytest_generate_tests(metafunc):
    """To keep CI short, most tests take one toolchain, always the same, and leave the others to --slow."""
    if "toolchain" not in metafunc.fixturenames:
        return
    names = chosen_toolchains(metafunc.config)
    if not metafunc.config.getoption("toolchain") and not metafunc.definition.get_closest_marker("every_toolchain"):
        in_turn = ("gcc-shared", "clang-static", "clang-shared", "gcc-shared")
        kept = in_turn[zlib.crc32(metafunc.function.__name__.encode()) % len(in_turn)]
        names = [name if name == kept else pytest.param(name, marks=pytest.mark.slow) for name in names]
    metafunc.parametrize("toolchain", names, indirect=True)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("slow"):
        pytest.skip("needs --slow")
    if item.get_closest_marker("plain_sanrun") and sanrun_is_sanitized():
        pytest.skip("needs a sanrun that is not sanitized")


@pytest.fixture
def toolchain(request):
    """The test runs once for each compiler and kind of runtime."""
    return Toolchain(request.param)


@pytest.fixture(scope="session")
def one_toolchain(request):
    """For a test in which the runtime plays no part."""
    return Toolchain(chosen_toolchains(request.config)[0])


@pytest.fixture
def sanrun(tmp_path):
    return Sanrun(tmp_path)


@pytest.fixture(autouse=True)
def own_cache_folder(tmp_path, monkeypatch):
    """`env`, `exec` and `rerun --print` keep files in the user's."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))


@pytest.fixture(params=[(), ("--no-probe",)], ids=["probe", "no-probe"])
def mode(request):
    """The flags for each of sanrun's two ways to the same verdicts."""
    return request.param


def installer(toolchain, folder):
    installed = []

    def install_and_remember(tests, **settings):
        installed.append(install(toolchain, folder, tests, **settings))
        return installed[-1]

    yield install_and_remember
    for binary in installed:
        assert binary.details("unknown action") == []
        survivors = binary.survivors()
        for pid in survivors:
            os.kill(pid, signal.SIGKILL)
        assert survivors == [], "sanrun left processes behind"


@pytest.fixture
def scripted(toolchain, tmp_path):
    """Makes scripted binaries, on each toolchain. None of their processes may outlive the test."""
    yield from installer(toolchain, tmp_path)


@pytest.fixture
def one_scripted(one_toolchain, tmp_path):
    yield from installer(one_toolchain, tmp_path)
