"""Where an old and a new GoogleTest, each a shared library, differ from the one that the other tests use."""

import functools

import pytest
from support.builder import ROOT
from support.scripted import passing


@pytest.fixture(params=["1.10.0", "1.18.0"])
def versioned(request, one_scripted):
    prefix = ROOT / "build" / f"googletest-{request.param}"
    if not prefix.is_dir():
        pytest.skip(f"needs GoogleTest {request.param}")
    return functools.partial(one_scripted, googletest=prefix)


@pytest.mark.parametrize("style", ["", "threadsafe"])
def test_death_tests(sanrun, versioned, style):
    tests = {"S.Dies": "expect_death abort", "S.Survives": "expect_death sleep 0", "S.Asks": "expect_report use_after_free"}
    assert sanrun.run("-j1", versioned(tests, main=style)).verdicts == (1, {"S.Survives": "failed"})


@pytest.mark.parametrize("flags", [("-j2",), ("-j1", "--filter", "-Z.Out")], ids=["dealt", "filtered"])
def test_each_test_of_a_long_batch_runs_once(sanrun, versioned, flags):
    binary = versioned(passing(1000) | {"Z.größe": "", "Z.Out": ""})
    run = sanrun.run(*flags, binary)
    assert (run.verdicts, run.warnings) == ((0, {}), "")
    assert sorted(binary.ran) == sorted(run.tests) and "Z.größe" in run.tests


def test_failure_in_a_suites_set_up_is_never_silent(sanrun, versioned):
    run = sanrun.run(versioned({"Gemm.A": ""}, suite_setup={"Gemm": "fail"}))
    assert run.code == 1 or "ignored a failure or a skip in the set-up or tear-down of suite Gemm" in run.warnings
