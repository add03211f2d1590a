"""Turns whatever holds the user's rows into a table of the core."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from . import _core
from ._columns import add_column, from_arrow, is_from, is_sparse, readable, sparse_rows
from ._errors import InputError, rows_changed


def is_spark(value: object) -> bool:
    return any(is_from(value, f"pyspark.{api}", "DataFrame") for api in ("sql", "pandas"))


def refuse_spark(data: object) -> None:
    """Spark offers an Arrow stream too, which would bring every row to the driver."""
    if is_spark(data):
        raise InputError(
            "On Spark, oddsmith can fit, test and predict. This needs the rows in one place, so "
            "give it a sample, such as data.sample(0.01).toArrow()."
        )


class Data:
    """The names of some rows' columns, and a way to read the ones that a computation needs."""

    names: list[str]
    index: Any = None
    """The labels of the rows, if they have any."""

    def read(
        self, wanted: Iterable[str], where: str | None = None, label_case: object = None
    ) -> _core.Table:
        """A table with every column's name, and the values of those wanted."""
        if where is None:
            return self._read(self.find(wanted))
        if not isinstance(where, str):
            raise InputError("where= needs a condition as text, such as 'age >= 18'.")
        table = self._read(self.find([*wanted, *_core.condition_columns(where)]))
        return table.where(where, {"label_case": label_case})

    def find(self, wanted: Iterable[str]) -> set[int]:
        return set(_core.find_columns(list(wanted), self.names))

    def _read(self, places: set[int]) -> _core.Table:
        raise NotImplementedError

    def _build(
        self, places: set[int], rows: int, add: Callable[[_core.TableBuilder, int], None]
    ) -> _core.Table:
        builder = _core.TableBuilder()
        for place, name in enumerate(self.names):
            if place in places:
                add(builder, place)
            else:
                builder.unread(name)
        return builder.finish(rows)


class _PandasData(Data):
    def __init__(self, frame: Any) -> None:
        self._keys = frame.columns.tolist()
        self.names = [str(key) for key in self._keys]
        self.index = frame.index
        # While a second frame shares its values, pandas copies them before any change.
        large = len(self.index) * len(self.names) > _core.most_copied_cells
        self._frame = frame.copy(deep=False) if large else frame

    def _read(self, places: set[int]) -> _core.Table:
        if self._frame.columns.tolist()[: len(self._keys)] != self._keys:
            raise rows_changed()
        # Making a Series of each column, the public way, takes as long as a small fit.
        column = getattr(self._frame, "_get_column_array", lambda i: self._frame.iloc[:, i])
        return self._build(
            places, len(self.index), lambda b, i: add_column(b, self.names[i], column(i))
        )


class _SelectableData(Data):
    """A table of Polars or pyarrow, whose unwanted columns need never be converted."""

    def __init__(self, names: list[str], select: Callable[[list[str]], Any]) -> None:
        self.names = names
        self._select = select

    def _read(self, places: set[int]) -> _core.Table:
        refuse_repeats(self.names)
        # With no column at all, the number of rows would be lost.
        chosen = sorted(places) or range(len(self.names))[:1]
        table = from_arrow(self._select([self.names[place] for place in chosen]))
        order = {place: i for i, place in enumerate(chosen)}
        return self._build(
            places, table.rows, lambda b, i: b.borrow(self.names[i], table, order[i])
        )


class _StreamData(Data):
    def __init__(self, stream: Any) -> None:
        self._table = from_arrow(stream)
        self.names = self._table.names

    def _read(self, places: set[int]) -> _core.Table:
        return self._table


class _MappingData(Data):
    """Columns by name. A matrix under the name `x` stands for the columns `x0`, `x1` and so on."""

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        self.names = []
        self._parts: list[tuple[range, Any]] = []
        for key, column in columns.items():
            first = len(self.names)
            if _is_matrix(column):
                self.names += [f"{key}{j}" for j in range(column.shape[1])]
            else:
                self.names.append(str(key))
            self._parts.append((range(first, len(self.names)), column))
        indexes = [c.index for c in columns.values() if is_from(c, "pandas", "Series")]
        if any(not index.equals(indexes[0]) for index in indexes[1:]):
            raise InputError(
                "The Series have different indexes, so it is unclear which rows belong together. "
                "Put them in one DataFrame, or pass their values."
            )
        self.index = indexes[0] if indexes else None

    def _read(self, places: set[int]) -> _core.Table:
        builder = _core.TableBuilder()
        # With no column at all, the number of rows would be lost.
        places = places or {0}
        for span, column in self._parts:
            names = self.names[span.start : span.stop]
            if places.isdisjoint(span):
                for name in names:
                    builder.unread(name)
            elif _is_matrix(column):
                _add_matrix(builder, names, column)
            else:
                add_column(builder, names[0], column)
        return builder.finish(0)


def _is_matrix(value: Any) -> bool:
    return (isinstance(value, np.ndarray) or is_sparse(value)) and value.ndim == 2


def _add_matrix(builder: _core.TableBuilder, names: list[str], matrix: Any) -> None:
    if is_sparse(matrix):
        builder.sparse(names, sparse_rows(matrix))
        return
    if not isinstance(matrix, np.ma.MaskedArray):
        matrix = np.asarray(matrix)
        if matrix.dtype.kind in "fiub":
            builder.matrix(names, readable(matrix))
            return
    for j, name in enumerate(names):
        add_column(builder, name, matrix[:, j])


def refuse_repeats(names: list[str]) -> None:
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"Two columns are named {repeated!r}. Rename one.")


def as_data(data: Any) -> Data:
    refuse_spark(data)
    if is_from(data, "pandas", "DataFrame"):
        return _PandasData(data)
    if isinstance(data, Mapping):
        return _MappingData(data)
    if is_from(data, "polars", "DataFrame"):
        return _SelectableData(data.columns, lambda names: data[names])
    if is_from(data, "polars", "LazyFrame"):
        from polars.selectors import by_name

        return _SelectableData(
            data.collect_schema().names(), lambda names: data.select(by_name(names)).collect()
        )
    if is_from(data, "pyarrow", "Table", "RecordBatch"):
        return _SelectableData(data.column_names, data.select)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _MappingData({name: data[name] for name in data.dtype.names})
    if _is_matrix(data):
        return _MappingData({"x": data})
    if hasattr(data, "__arrow_c_stream__"):
        return _StreamData(data)
    if isinstance(data, str | os.PathLike):
        raise InputError(
            "The data must be a table, not text or a file's name. A formula comes before the "
            "data, and pandas or Polars can read a file."
        )
    raise InputError(
        "The data must be a data frame, an Arrow table or stream, a dict of columns or a matrix, "
        f"not {type(data).__name__}."
    )
