"""`oddsmith.LogisticRegression` beside scikit-learn's, on the matrices that its users have."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import linear_model

from bench import data
from bench.fits import check_converged, time_sklearn, with_factors
from bench.harness import Result, benchmark, best_time, require_close
from oddsmith import LogisticRegression


def time_ours(work: Callable[[], object]) -> float:
    # The peers' threads spin for a moment after their work.
    time.sleep(0.3)
    return best_time(work, 5)


def fit_to(work: str, x: Any, y: data.Floats, target: float) -> Result:
    model = LogisticRegression()
    seconds = time_ours(lambda: model.fit(x, y))
    errors = np.sqrt(np.diag(model.vcov_))
    check_converged(
        {"coef": [*model.intercept_, *model.coef_[0]], "std_error": errors}, x, y[:, None]
    )
    return Result(f"Estimator: fit {work}", seconds, {"scikit-learn": time_sklearn(x, y)}, target)


@benchmark
def estimator_rows() -> Result:
    x, y = data.binary(1_000_000, 50)
    return fit_to("1,000,000 × 50, row-major", np.ascontiguousarray(x), y, 10)


@benchmark
def estimator_float32() -> Result:
    x, y = data.binary(1_000_000, 50)
    return fit_to("1,000,000 × 50, row-major float32", np.ascontiguousarray(x, np.float32), y, 2)


@benchmark
def estimator_sparse() -> Result:
    columns, matrix = with_factors(1_000_000)
    return fit_to(f"1,000,000 × {matrix.shape[1]}, sparse", matrix, columns["y"], 2)


def probabilities(rows: int, width: int) -> Result:
    x, y = data.binary(rows, width)
    x = np.ascontiguousarray(x)
    ours = LogisticRegression().fit(x, y)
    with warnings.catch_warnings(action="ignore"):
        peer = linear_model.LogisticRegression().fit(x[:100], y[:100])
    peer.coef_, peer.intercept_ = ours.coef_, ours.intercept_
    require_close("a probability", ours.predict_proba(x), peer.predict_proba(x), 1e-12)
    seconds = time_ours(lambda: ours.predict_proba(x))
    peers = {"scikit-learn": best_time(lambda: peer.predict_proba(x), 5)}
    return Result(f"Estimator: predict_proba {rows:,} × {width}", seconds, peers, 2)


@benchmark
def estimator_probabilities_medium() -> Result:
    return probabilities(1_000_000, 50)


@benchmark
def estimator_probabilities_tall() -> Result:
    return probabilities(10_000_000, 8)
