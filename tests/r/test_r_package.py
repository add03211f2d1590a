"""The R package as users install it. R CMD check runs its testthat suite and its examples."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def run(tmp_path):
    """Runs a command outside the checkout, compiling as build/ does so that ccache has it all."""
    cache = (ROOT / "build/CMakeCache.txt").read_text().splitlines()
    shared = ("CMAKE_CXX_COMPILER:", "CMAKE_CXX_COMPILER_LAUNCHER:", "ODDSMITH_WERROR:")
    environment = {name: value for name, value in os.environ.items() if name != "ODDSMITH_CORE"} | {
        "ODDSMITH_CMAKE_ARGS": " ".join(f"-D{line}" for line in cache if line.startswith(shared)),
        "ODDSMITH_COMMAND": str(ROOT / "build/bin/oddsmith"),
        "R_MAKEVARS_USER": str(ROOT / "tools/ccache.Makevars"),
        "R_LIBS": "",
        # With no repository, R CMD check does not go looking for packages.
        "R_PROFILE_USER": str(tmp_path / "profile"),
    }
    (tmp_path / "repository/src/contrib").mkdir(parents=True)
    (tmp_path / "repository/src/contrib/PACKAGES").touch()
    (tmp_path / "profile").write_text(
        f'options(repos = c(CRAN = "file://{tmp_path}/repository"))\n'
    )

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def assert_fits(run, library):
    code = f"""
        library(oddsmith, lib.loc = "{library}")
        cat(all.equal(coef(oddsmith(vs ~ mpg, mtcars)), coef(glm(vs ~ mpg, binomial, mtcars))))
    """
    assert run("Rscript", "-e", code) == "TRUE"


def test_the_tarball_passes_r_cmd_check_and_fits_where_that_installs_it(run, tmp_path):
    run("R", "CMD", "build", ROOT / "r")
    (tarball,) = tmp_path.glob("oddsmith_*.tar.gz")
    report = run("R", "CMD", "check", "--no-manual", tarball)
    assert "Status: OK" in report, report
    tests = (tmp_path / "oddsmith.Rcheck/tests/testthat.Rout").read_text()
    assert "FAIL 0 | WARN 0 | SKIP 0" in tests, tests
    assert_fits(run, tmp_path / "oddsmith.Rcheck")


def test_install_git_installs_from_a_repository(run, tmp_path):
    source = tmp_path / "source"
    for name in ("r", "cmake", "include", "src"):
        shutil.copytree(ROOT / name, source / name, symlinks=True)
    shutil.copy(ROOT / "CMakeLists.txt", source)
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "-m", "Test")
    (tmp_path / "library").mkdir()
    arguments = f'"file://{source}", subdir = "r", dependencies = FALSE, lib = "library"'
    run("Rscript", "-e", f"remotes::install_git({arguments})")
    assert_fits(run, tmp_path / "library")


def test_the_package_links_to_the_core_and_holds_no_copy():
    links = [path for path in (ROOT / "r/tools/core").iterdir() if path.name != "build"]
    assert {path.resolve() for path in links} == {
        ROOT / name for name in ("CMakeLists.txt", "cmake", "include", "src")
    }
