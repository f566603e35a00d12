"""The binary of tests/fixtures/tree_tests.cpp."""

OPTIMISED = ["-O2", "-fomit-frame-pointer"]


def tree_tests(toolchain, library_flags=()):
    objects = [toolchain.compile("tree_tests.cpp"), toolchain.compile("tree_library.cpp", flags=library_flags)]
    return toolchain.link("tree-test", objects, flags=["-lgtest_main", "-lgtest"])
