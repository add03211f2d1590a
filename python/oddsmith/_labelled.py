"""A NumPy array with the coefficients' names on each axis."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray


class Labelled(NDArrayOperatorsMixin):
    """A vector or a square matrix that is indexed by name or by position.

    `numpy.asarray` gives its values. Arithmetic on it keeps the names.

    >>> coef = Labelled(np.array([0.0, 1.0]), ["(Intercept)", "dose"])
    >>> round(np.exp(coef)["dose"], 3)
    2.718
    """

    def __init__(self, values: NDArray[Any], names: Sequence[str]) -> None:
        self.values = values
        self.names = list(names)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def to_dict(self) -> dict[str, Any]:
        """Name to value, or for a matrix name to name to value."""
        rows = self.values.tolist()
        if self.values.ndim == 2:
            rows = [dict(zip(self.names, row, strict=True)) for row in rows]
        return dict(zip(self.names, rows, strict=True))

    def to_pandas(self) -> Any:
        """A Series, or for a matrix a DataFrame."""
        import pandas as pd

        if self.values.ndim == 1:
            return pd.Series(self.values, self.names, copy=True)
        return pd.DataFrame(self.values, self.names, self.names, copy=True)

    def __getitem__(self, key: Any) -> Any:
        found = self.values[self._positions(key)]
        return found.item() if found.ndim == 0 else found

    def _positions(self, key: Any) -> Any:
        if isinstance(key, tuple | list):
            return type(key)(map(self._positions, key))
        if not isinstance(key, str):
            return key
        if self.names.count(key) != 1:
            raise KeyError(f"{key!r} is not the name of exactly one of {self.names}")
        return self.names.index(key)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __bool__(self) -> bool:
        return bool(self.values)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(x, Labelled) and x.names != self.names for x in inputs):
            raise ValueError("The two sets of coefficients have different names.")
        # A fit's own values are never written to: `coef += 1` makes new ones.
        if any(isinstance(x, Labelled) for x in options.get("out", ())):
            del options["out"]
        plain = (x.values if isinstance(x, Labelled) else x for x in inputs)
        result = getattr(ufunc, method)(*plain, **options)
        elementwise = method == "__call__" and ufunc.signature is None
        if elementwise and isinstance(result, np.ndarray) and result.shape == self.shape:
            return Labelled(result, self.names)
        return result

    def __repr__(self) -> str:
        def width(text: str) -> int:
            return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)

        names = [name if name.isprintable() else repr(name) for name in self.names]
        rows = self.values.reshape(len(names), -1).tolist()
        grid = [[name, *(f"{x:.6g}" for x in row)] for name, row in zip(names, rows, strict=True)]
        if self.values.ndim == 2:
            grid.insert(0, ["", *names])
        widths = [max(map(width, column)) for column in zip(*grid, strict=True)]
        return "\n".join(
            first
            + " " * (widths[0] - width(first))
            + "".join(" " * (2 + w - width(x)) + x for x, w in zip(cells, widths[1:], strict=True))
            for first, *cells in grid
        )
