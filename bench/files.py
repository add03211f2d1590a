"""Whole processes, from a file to the answer."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import parquet

from bench import data
from bench.harness import COMMAND, Result, benchmark, best_time, require_close

PEER = """
import sys, numpy, polars
from sklearn.linear_model import LogisticRegression
frame = (polars.read_csv if sys.argv[1].endswith("csv") else polars.read_parquet)(sys.argv[1])
model = LogisticRegression(C=numpy.inf, solver="newton-cholesky")
print(model.fit(frame.drop("y").to_numpy(), frame["y"].to_numpy()).coef_[0].tolist())
"""


def output_of(*command: str | Path) -> Any:
    return json.loads(subprocess.check_output(command))


def file_to_answer(kind: str, target: float) -> Result:
    x, y = data.binary(1_000_000, 50)
    frame = pl.DataFrame(data.named(np.round(x, 4), y.astype(np.int64)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table.{kind.lower()}")
        frame.write_csv(path) if kind == "CSV" else parquet.write_table(frame.to_arrow(), path)
        size = path.stat().st_size
        os.sync()
        ours, theirs = [], []
        command = (COMMAND, "fit", path, "y ~ .", "--format", "json")
        seconds = best_time(lambda: ours.append(output_of(*command)), 3)
        peer = best_time(lambda: theirs.append(output_of(sys.executable, "-c", PEER, path)), 3)
    slopes = ours[0]["coefficients"][1:]
    errors = np.array([slope["std_error"] for slope in slopes])
    require_close("a slope", [slope["estimate"] for slope in slopes], theirs[0], errors / 2)
    work = f"{kind} to answer, 1,000,000 × 50"
    return Result(work, seconds, {"Polars and scikit-learn": peer}, target, f"{size / 1e6:.0f} MB")


@benchmark
def csv_to_answer() -> Result:
    return file_to_answer("CSV", 2.5)


@benchmark
def parquet_to_answer() -> Result:
    return file_to_answer("Parquet", 5)


def fit_from_disk(block: Any, copies: int) -> tuple[float, float, Any]:
    """The seconds, peak resident megabytes and result of a fit to copies of a block of rows."""
    with tempfile.TemporaryDirectory() as folder:
        parquet.write_table(block, Path(folder, "part000.parquet"))
        for copy in range(1, copies):
            Path(folder, f"part{copy:03}.parquet").hardlink_to(Path(folder, "part000.parquet"))
        # A child of this large process would inherit its peak, so GNU time starts the command.
        with tempfile.NamedTemporaryFile("r") as peak:
            measure = ("time", "--format", "%M", "--output", peak.name)
            start = time.perf_counter()
            result = output_of(
                *measure, COMMAND, "fit", folder, "y ~ .", "--memory", "500M", "--format", "json"
            )
            return time.perf_counter() - start, int(peak.read()) * 1024 / 1e6, result


@benchmark
def larger_than_memory() -> Result:
    block = pa.table(data.named(*data.binary(2_000_000, 10)))
    tenth, _, small = fit_from_disk(block, 5)
    seconds, peak, large = fit_from_disk(block, 50)
    assert large["n"] == 100_000_000
    assert peak <= 500 + 150, f"{peak:.0f} MB were resident"
    for few, many in zip(small["coefficients"], large["coefficients"], strict=True):
        require_close(many["term"], many["estimate"], few["estimate"], 1e-6 * many["std_error"])
    work = "Fit 100,000,000 × 10 from Parquet with --memory 500M"
    peers = {"ten times a tenth of the rows": 10 * tenth}
    return Result(work, seconds, peers, 0.9, f"peak {peak:.0f} MB")
