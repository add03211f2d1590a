"""Runs the built command, in a scratch folder that holds a copy of the examples."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ODDSMITH", ROOT / "build/bin/oddsmith")).resolve()


class Command:
    program = PROGRAM

    def run(self, *words, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            [PROGRAM, *words], stderr=subprocess.PIPE, text=True, timeout=60, check=False, **options
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--format", "json", **options).stdout)

    def refusal(self, *words, **options):
        done = self.run(*words, status=2, **options)
        assert done.stdout == ""
        return done.stderr


@pytest.fixture
def oddsmith(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/anes96.csv", tmp_path / "votes.csv")
    monkeypatch.chdir(tmp_path)
    return Command()


@pytest.fixture
def votes():
    """The words that define a small model."""
    return ["votes.csv", "vote ~ age + ideology + party", "--event", "Dole"]


@pytest.fixture
def model(oddsmith, votes):
    """The words that name that model, saved."""
    oddsmith.run("fit", *votes, "--save", "model.json")
    return ["--model", "model.json"]
