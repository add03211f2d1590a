"""Hands single columns to the core, in place where their layout allows."""

import datetime
import sys
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InputError

_READ_IN_PLACE = frozenset(map(np.dtype, ["f8", "f4", "i8", "i4", "i2", "i1", "u1", "?"]))


def is_from(value: object, module: str, *classes: str) -> bool:
    """`isinstance` that never imports the module."""
    found = sys.modules.get(module)
    return found is not None and isinstance(value, tuple(getattr(found, c) for c in classes))


def is_sparse(value: object) -> bool:
    return is_from(value, "scipy.sparse", "sparray", "spmatrix")


def sparse_rows(matrix: Any) -> _core.SparseRows:
    """A SciPy matrix in any format. One of doubles in compressed rows is read in place."""
    if matrix.dtype.kind not in "fiub":
        raise InputError(f"A sparse matrix must hold real numbers, not {matrix.dtype}.")
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return _core.SparseRows(
        np.array(rows.indptr, np.int64),
        np.ascontiguousarray(rows.indices, np.int32),
        np.ascontiguousarray(rows.data, np.float64),
        rows.shape[1],
    )


def readable(array: NDArray[Any]) -> NDArray[Any]:
    """The numbers themselves if the core can read them in place, and otherwise a copy."""
    if array.dtype not in _READ_IN_PLACE:
        whole = array.dtype.kind in "iu" and array.max(initial=0) < 2**63
        return array.astype(np.int64 if whole else np.float64)
    if array.flags.forc and array.flags.aligned:
        return array
    regular = all(step >= 0 and step % array.itemsize == 0 for step in array.strides)
    return array if regular and array.flags.aligned else array.copy()


def add_column(builder: _core.TableBuilder, name: str, column: Any) -> None:
    """Adds a Series, an Arrow array, a NumPy array or a sequence."""
    if isinstance(column, np.ndarray):
        _add_array(builder, name, column)
    elif is_from(column, "pandas", "Series", "Index"):
        plain = isinstance(column.dtype, np.dtype)
        add_column(builder, name, column.values if plain else column.array)
    elif is_from(column, "pandas.api.extensions", "ExtensionArray"):
        _add_extension_array(builder, name, column)
    elif is_from(column, "polars", "Series"):
        builder.borrow(name, from_arrow(column.to_frame()), 0)
    elif is_from(column, "pyarrow", "Array", "ChunkedArray"):
        builder.borrow(name, from_arrow(sys.modules["pyarrow"].table([column], [name])), 0)
    else:
        # NumPy would spell out the numbers of a list that also holds text.
        listed = isinstance(column, list | tuple)
        _add_array(builder, name, np.asarray(column, dtype=object if listed else None))


def from_arrow(table: Any) -> _core.Table:
    return _core.Table.from_arrow(table.__arrow_c_stream__())


def _add_array(builder: _core.TableBuilder, name: str, array: NDArray[Any]) -> None:
    if array.ndim != 1:
        raise InputError(f"Column {name!r} must hold one value per row, not shape {array.shape}.")
    kind = array.dtype.kind
    if isinstance(array, np.ma.MaskedArray):
        missing = np.ma.getmaskarray(array)
        if kind in "fiub":
            _add_numbers(builder, name, array.data, missing)
        else:
            _add_array(builder, name, np.where(missing, np.array(None), array.data))
    elif kind in "fiub":
        builder.numbers(name, readable(array), None)
    elif kind == "M":
        _add_dates(builder, name, array)
    elif kind in "OUST":
        _add_objects(builder, name, *_factorize(name, array))
    else:
        builder.unread(name)


def _add_numbers(
    builder: _core.TableBuilder, name: str, values: NDArray[Any], missing: NDArray[np.bool_]
) -> None:
    present = np.packbits(~missing, bitorder="little") if missing.any() else None
    builder.numbers(name, readable(values), present)


def _add_dates(builder: _core.TableBuilder, name: str, dates: NDArray[Any]) -> None:
    distinct, codes = np.unique(dates.astype("datetime64[us]"), return_inverse=True)
    labels = ["" if np.isnat(x) else _core.date_label(int(x.view("i8")), 10**6) for x in distinct]
    builder.categories(name, codes.astype(np.int32), labels, False, True)


def _add_extension_array(builder: _core.TableBuilder, name: str, array: Any) -> None:
    pd = sys.modules["pandas"]
    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        builder.categories(name, readable(array.codes), dtype.categories.tolist(), True, False)
    elif isinstance(array, pd.arrays.ArrowExtensionArray):
        add_column(builder, name, array.__arrow_array__())
    elif dtype.kind == "M":
        _add_dates(builder, name, array.to_numpy("datetime64[us]"))
    elif dtype.kind in "fiub" and hasattr(dtype, "numpy_dtype"):
        zero = dtype.numpy_dtype.type(0)
        _add_numbers(builder, name, array.to_numpy(dtype.numpy_dtype, na_value=zero), array.isna())
    elif dtype.kind in "fiub":
        _add_array(builder, name, np.asarray(array))
    else:
        _add_objects(builder, name, *_factorize(name, array))


def _factorize(name: str, array: Any) -> tuple[NDArray[Any], list[Any]]:
    """Codes, which may be -1 for a missing value, and the distinct values."""
    try:
        if array.dtype.kind == "O" and "pandas" in sys.modules:
            codes, distinct = sys.modules["pandas"].factorize(array)
            return codes.astype(np.int32), distinct.tolist()
        seen: dict[Any, int] = {}
        return np.array([seen.setdefault(x, len(seen)) for x in array.tolist()], np.int32), [*seen]
    except TypeError as error:
        raise InputError(f"Column {name!r} must hold one value per row: {error}.") from None


def _add_objects(
    builder: _core.TableBuilder, name: str, codes: NDArray[Any], distinct: list[Any]
) -> None:
    values = [None if x is None or x != x else x for x in distinct]
    found = [x for x in values if x is not None]

    def all_are(*kinds: type) -> bool:
        return all(isinstance(x, kinds) for x in found)

    if found and all_are(str, bytes):
        labels = [x.decode() if isinstance(x, bytes) else x or "" for x in values]
        builder.categories(name, codes, labels, False, False)
    elif all_are(Real, Decimal, np.bool_):
        missing = np.array([x is None for x in (*values, None)])
        numbers = np.array([False if x is None else x for x in (*values, None)])
        _add_numbers(builder, name, numbers[codes], missing[codes])
    elif all_are(datetime.date):
        _add_dates(builder, name, np.array([*values, None], "datetime64[us]")[codes])
    elif any(isinstance(x, str) for x in found):
        examples = list({isinstance(x, str): x for x in reversed(found)}.values())
        raise InputError(
            f"Column {name!r} mixes text with other values, such as {examples[0]!r} and "
            f"{examples[1]!r}. Convert it to numbers or to text, with None for a missing value."
        )
    else:
        builder.unread(name)
