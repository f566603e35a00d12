"""The tarball and the .deb, made from the build under test and used outside the checkout."""

import re
import shutil
from pathlib import Path

import pytest
from support.builder import ROOT, Toolchain
from support.project import BUILD, DEMO, attempt, check_demo_results, output_of

GLIBC = re.compile(r"(linux-vdso|ld-linux.*|lib(c|m|dl|pthread|rt))\.so\.\d+")

pytestmark = pytest.mark.skipif(
    "SANRUN_STATIC:BOOL=ON" not in "".join(path.read_text() for path in BUILD.glob("CMakeCache.txt")),
    reason="needs a build with -DSANRUN_STATIC=ON",
)


def package(generator, folder, pattern):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    [file] = folder.glob(pattern)
    return file


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tarball = package("TGZ", tmp_path_factory.mktemp("tarball"), "*.tar.gz")
    folder = tmp_path_factory.mktemp("unpacked") / "my tools"
    folder.mkdir()
    output_of("tar", "-xf", tarball, "-C", folder)
    [top] = folder.iterdir()
    return top


def check_installation(executable, folder):
    built = Toolchain("gcc-shared").build("matrix-test", str(DEMO / "matrix.cpp"), str(DEMO / "matrix_test.cpp"))
    binary = shutil.copy(built, folder)
    run = attempt(executable, "run", "--suppressions", "rocm-runtime", binary, cwd=folder)
    check_demo_results(folder / "sanrun-out", run.returncode)
    assert "probe" not in run.stdout.replace(str(folder), ""), "it had to do without its probe"
    output_of(executable, "doctor", binary, cwd=folder)


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_demo_runs_from_the_tarball_through_a_link(tree, tmp_path):
    (tmp_path / "sanrun").symlink_to(tree / "bin" / "sanrun")
    check_installation(tmp_path / "sanrun", tmp_path)


def test_tarball_loads_only_glibc(tree):
    programs = [tree / "bin" / "sanrun", *(tree / "lib" / "sanrun").iterdir()]
    for program in programs:
        loaded = [Path(line.split()[0]).name for line in output_of("ldd", program).splitlines() if "(0x" in line]
        assert "libc.so.6" in loaded or program.suffix == ".so"
        assert [name for name in loaded if not GLIBC.fullmatch(name)] == [], program
        assert "PATH)" not in output_of("readelf", "-d", program)


def test_tarball_holds_all_that_is_shipped(tree):
    for folder in ("lib/sanrun", "share/sanrun"):
        assert files_in(tree / folder) == files_in(BUILD / folder) != set()
    assert files_in(tree / "share/doc/sanrun/docs") == files_in(ROOT / "docs")
    assert output_of(tree / "bin/sanrun", "generate", "man") == (tree / "share/man/man1/sanrun.1").read_text()
    for file in ("bash-completion/completions/sanrun.bash", "zsh/site-functions/_sanrun"):
        assert "--suppressions" in (tree / "share" / file).read_text()
    assert "-l suppressions" in (tree / "share/fish/vendor_completions.d/sanrun.fish").read_text()


def test_every_library_whose_headers_were_used_has_its_licence(tree):
    records = output_of("ninja", "-C", BUILD, "-t", "deps").split("\n\n")
    ours = "\n".join(record for record in records if record.startswith("runner/"))
    one_header_a_library = {match[1]: match[0] for match in re.finditer(r"/usr/include/([^/\n]+).*", ours)}
    owners = set(re.findall(r"^([^:]+):", output_of("dpkg", "-S", *one_header_a_library.values()), re.MULTILINE))
    licences = {path.name for path in (tree / "share/doc/sanrun/licences").iterdir()}
    libraries = {re.sub(r"\+\+-\d+-dev", "++6", owner) for owner in owners} - {"libc6-dev", "linux-libc-dev"}
    assert "libfmt-dev" in libraries
    assert libraries - licences == set(), "add it to packaging/licences.cmake"


def test_deb(tree, tmp_path):
    deb = package("DEB", tmp_path / "made", "*.deb")
    control = dict(re.findall(r"^(\S+): (.*)", output_of("dpkg", "--field", deb), re.MULTILINE))
    assert output_of(tree / "bin/sanrun", "--version").split() == [control["Package"], control["Version"]]
    assert control["Architecture"] == output_of("dpkg", "--print-architecture").strip()
    assert re.fullmatch(r"libc6 \(>= [\d.]+\)", control["Depends"])
    assert {line.split()[1] for line in output_of("dpkg", "--contents", deb).splitlines()} == {"root/root"}

    output_of("dpkg", "-x", deb, tmp_path / "root")
    assert files_in(tmp_path / "root" / "usr") == files_in(tree)
    check_installation(tmp_path / "root/usr/bin/sanrun", tmp_path)
