"""Data and the built command, for the tests of the Python package."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def votes():
    return pd.read_csv(ROOT / "examples/anes96.csv")


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the command in a scratch folder, where votes.csv lies, and returns what it prints."""
    (tmp_path / "votes.csv").symlink_to(ROOT / "examples/anes96.csv")
    monkeypatch.chdir(tmp_path)

    def run(*words, format="json"):
        program = ROOT / "build/bin/oddsmith"
        printed = subprocess.check_output([program, *words, "--format", format], text=True)
        return json.loads(printed) if format == "json" else printed

    return run


@pytest.fixture
def simulate():
    """Makes predictors whose values float32 holds exactly, and an outcome."""

    def make(rows, width, classes=2, density=1.0):
        rng = np.random.default_rng(rows + width)
        x = np.round(rng.normal(0.5, 1, (rows, width)) * 64) / 64
        x *= rng.random(x.shape) < density
        utilities = (x - x.mean(0)) @ rng.normal(0, width**-0.5, (width, classes))
        return x, np.argmax(utilities + rng.gumbel(size=utilities.shape), axis=1)

    return make
