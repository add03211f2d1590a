"""Seeded data whose predictors are correlated, uncentred and on different scales."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def predictors(rng: np.random.Generator, rows: int, width: int) -> tuple[Floats, Floats]:
    """The columns in column-major order, and their standardised values."""
    standard = rng.standard_normal((width, rows))
    for j in range(1, width):
        standard[j] = 0.5 * standard[j - 1] + np.sqrt(0.75) * standard[j]
    scales = 10 ** rng.uniform(-1, 2, (width, 1))
    return ((standard + rng.uniform(-3, 3, (width, 1))) * scales).T, standard.T


def signal(rng: np.random.Generator, standard: Floats) -> Floats:
    width = standard.shape[1]
    return np.asarray(standard @ rng.normal(0, 1.2 / np.sqrt(width), width))


def outcomes(rng: np.random.Generator, logits: Floats) -> Floats:
    return (rng.logistic(size=len(logits)) < logits).astype(float)


def binary(rows: int, width: int, seed: int = 1) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(seed)
    x, standard = predictors(rng, rows, width)
    return x, outcomes(rng, signal(rng, standard) - 0.8)


def named(x: Floats, y: Any) -> dict[str, Any]:
    return {"y": y} | {f"x{j + 1}": x[:, j] for j in range(x.shape[1])}
