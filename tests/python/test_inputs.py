"""Every container of the same rows gives the same fit."""

import datetime
import tracemalloc
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import oddsmith

FORMULA = "vote ~ age + young + party + log(income)"


@pytest.fixture
def gappy(votes):
    frame = votes[["vote", "age", "party", "income"]].assign(young=votes.age < 30)
    frame.loc[[3, 500], "age"] = np.nan
    frame.loc[7, "party"] = None
    return frame


def chunked(frame):
    table = pa.table(frame)
    return {
        name: pa.chunked_array([*table[name][:cut].chunks, *table[name][cut:].chunks])
        for cut, name in zip([1, 333, 100, 943, 5], table.column_names, strict=True)
    }


def lists(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


CONTAINERS = {
    "nullable": lambda d: d.convert_dtypes(),
    "arrow-backed": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "categorical": lambda d: d.astype({"party": "category", "vote": "category"}),
    "objects": lambda d: d.astype(object),
    "narrow": lambda d: d.astype({"age": "float16", "income": "uint32"}),
    "big-endian": lambda d: dict(d) | {"income": d.income.to_numpy(">i8")},
    "reversed": lambda d: d[::-1],
    "decimals": lambda d: d.assign(income=[Decimal(x) for x in d.income]),
    "pandas sparse": lambda d: d.astype({"age": pd.SparseDtype(float)}),
    "polars": pl.from_pandas,
    "polars lazy": lambda d: pl.from_pandas(d).lazy(),
    "polars series": lambda d: pl.from_pandas(d).to_dict(),
    "pyarrow": pa.table,
    "record batch": pa.record_batch,
    "stream": lambda d: pa.table(d).to_reader(max_chunksize=100),
    "chunked arrays": chunked,
    "duckdb": lambda d: duckdb.from_arrow(pa.table(d)).filter("income > 0"),
    "lists": lists,
    "masked": lambda d: dict(d) | {"age": np.ma.masked_equal(d.age.fillna(-1).to_numpy(), -1)},
    "records": lambda d: d.to_records(index=False),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_containers(gappy, name):
    expected = oddsmith.fit(FORMULA, gappy, event="Dole")
    fit = oddsmith.fit(FORMULA, CONTAINERS[name](gappy), event="Dole")
    assert (fit.n, fit.rows_dropped) == (941, 3)
    assert fit.coef.to_dict() == pytest.approx(expected.coef.to_dict(), rel=1e-9)
    assert fit.std_error.to_dict() == pytest.approx(expected.std_error.to_dict(), rel=1e-8)


def test_categories_keep_their_order_and_merge_equal_spellings(votes):
    order = ["Republican", "unused", "Democrat", "Independent"]
    votes["party"] = pd.Categorical(votes.party, order)
    assert oddsmith.fit("vote ~ party", votes, event="Dole").references == {"party": "Republican"}
    composed, decomposed = "\uc11c", "\u1109\u1165"
    with pytest.warns(oddsmith.OddsmithWarning, match="left out.*wait"):
        column, dates = oddsmith.describe(
            pd.DataFrame(
                {
                    decomposed: [composed, decomposed, "", "b"],
                    "day": [datetime.datetime(2024, 3, 9)] * 3 + [None],
                    "wait": pd.to_timedelta(range(4)),
                }
            )
        ).columns
    assert (column["name"], column["missing"]) == (composed, 1)
    assert [(x["name"], x["count"]) for x in column["levels"]] == [("b", 1), (composed, 2)]
    assert (dates["missing"], dates["levels"][0]["name"]) == (1, "2024-03-09")


def test_numbers_as_text_are_categories_on_request(votes):
    votes["band"] = (votes.age // 7).astype(str)
    for formula, options in [("vote ~ factor(band)", {}), ("vote ~ band", {"factor": "band"})]:
        fit = oddsmith.fit(formula, votes, event="Dole", firth=True, **options)
        assert len(fit.coef) == votes.band.nunique() >= 10


LAYOUTS = {
    "rows": np.ascontiguousarray,
    "float32 rows": lambda x: np.ascontiguousarray(x, np.float32),
    "float32 columns": lambda x: np.asfortranarray(x, np.float32),
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "csr": sparse.csr_array,
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_matrices_are_read_in_place(simulate, name):
    x, y = simulate(20_001, 21, density=0.2)
    expected = oddsmith.fit("y ~ .", {"y": y, "x": np.asfortranarray(x)})
    data = {"y": y, "x": LAYOUTS[name](x)}
    tracemalloc.start()
    fit = oddsmith.fit("y ~ .", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10
    np.testing.assert_allclose(fit.coef, expected.coef, atol=1e-9)
    np.testing.assert_allclose(fit.vcov, expected.vcov, rtol=1e-7, atol=1e-12)


def assert_same(got, expected):
    if isinstance(expected, dict):
        # A sparse column has no interquartile step.
        for key in expected.keys() - {"notes"}:
            if not key.startswith("step"):
                assert_same(got[key], expected[key])
    elif isinstance(expected, list):
        for a, b in zip(got, expected, strict=True):
            assert_same(a, b)
    elif isinstance(expected, int | float):
        assert got == pytest.approx(expected, rel=1e-6, abs=1e-8)
    else:
        assert got == expected


@pytest.fixture
def twins(simulate):
    """The same rows with a dense and a sparse matrix, of ragged rows and unlike columns."""
    x, y = simulate(3000, 12, density=0.1)
    rng = np.random.default_rng(0)
    x[:, 4] = rng.normal(1e4, 1, len(y))
    x[:, 7] *= 1e-6
    x[17, 8:] = x[17, :4] = 1
    others = {
        "y": y,
        "site": rng.choice(list("abcde"), len(y)),
        "z": np.where(rng.random(len(y)) < 0.02, np.nan, rng.normal(size=len(y))),
        "w": rng.integers(0, 3, len(y)),
        "g": rng.integers(0, 50, len(y)),
    }
    return x, lambda x: (others | {"x": x}, others | {"x": sparse.coo_array(x)})


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ .", {"ci": "profile"}),
        ("y ~ 0 + x3 + x1 + site + x2", {"weights": "w", "where": "g > 3"}),
        ("y ~ x0 * site + x1 + I(x1^2) + x2", {"vcov": "hc3"}),
        ("y ~ .", {"cluster": "g"}),
        ("y ~ .", {"firth": True}),
        ("site ~ .", {}),
    ],
)
@pytest.mark.filterwarnings("ignore:Not scored")
def test_sparse_equals_dense(twins, formula, options):
    x, make = twins
    dense, thin = make(x)
    expected, fit = (oddsmith.fit(formula, data, **options) for data in (dense, thin))
    assert_same(fit.to_dict(), expected.to_dict())
    assert_same(fit.test().to_dict(), expected.test().to_dict())
    assert_same(fit.evaluate().log_loss, expected.evaluate().log_loss)
    wanted = expected.predict(dense).to_pandas()
    for model, data in [(fit, thin), (fit, dense), (expected, thin)]:
        pd.testing.assert_frame_equal(model.predict(data).to_pandas(), wanted, rtol=1e-6)


def test_sparse_columns_that_are_aliased_or_separate(twins):
    x, make = twins
    x[:, 5] = 0
    x[:, 6] = x[:, 1] - 2 * x[:, 2]
    x[:, 9] = np.abs(x[:, 9]) * make(x)[0]["y"]
    with pytest.warns(oddsmith.SeparationWarning):
        expected, fit = (oddsmith.fit("y ~ .", data) for data in make(x))
    assert (fit.aliased, fit.infinite) == (["x5", "x6"], ["x9"])
    assert_same(fit.to_dict(), expected.to_dict())


def test_repeated_sparse_entries_add_up_and_the_matrix_is_left_alone():
    x = sparse.csr_array(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3, 3]), shape=(2, 2))
    assert [column["max"] for column in oddsmith.describe(x).columns] == [2, 5]
    assert x.nnz == 3


def test_changing_the_data_after_a_fit(simulate):
    x, y = simulate(500, 3)
    small = oddsmith.fit("y ~ .", {"y": y, "x": x})
    expected = oddsmith.fit("y ~ .", {"y": y, "x": x}).to_dict()
    x[:] = 0
    assert small.to_dict() == expected

    x, y = simulate(30_000, 3)
    frame = pd.DataFrame(x, columns=list("abc")).assign(y=y)
    fit = oddsmith.fit("y ~ .", frame)
    before = fit.test().to_dict()
    frame.loc[:100, "a"] = 50
    assert fit.test().to_dict() == before

    groups = np.arange(len(y)) % 5
    for column, value in [(x[:, 1], 2.5), (x[:, 2], np.nan), (groups, 10**9), (y, 7)]:
        fit = oddsmith.fit("y ~ .", {"y": y, "x": x, "g": groups}, factor="g")
        original, column[5] = column[5], value
        for use in (fit.test, fit.evaluate, fit.to_dict):
            with pytest.raises(oddsmith.InputError, match="changed since the fit"):
                use()
        column[5] = original
        assert fit.evaluate().n == len(y)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("votes.csv", "not text or a file's name"),
        ([1, 2], "not list"),
        ({"y": [0, 1], "x": [1, 2, 3]}, "'x' has 3 rows, but the others have 2"),
        ({"y": [0, 1], "x": [1, "n/a"]}, "mixes text with other values"),
        ({"y": [0, 1], "x": [[1, 2], [3, 4]]}, "one value per row"),
        ({"y": [0, 1], "x": 3}, "one value per row"),
        ({"y": [0, 1], "x": np.array([1j, 2j])}, "neither numbers, text nor dates"),
        ({"y": [0, 1], "x": np.array([1, 2], "datetime64[D]")}, "holds dates"),
        ({"y": [], "x": []}, "no data rows"),
        ({"y": [0, 1], "x": ["a", "\ud800"]}, "not valid Unicode"),
        ({"y": [0, 1] * 6, "x": [*map(str, range(11)), "?"]}, r"as text, beside '\?'.* factor="),
        ({"y": pd.Series([0, 1]), "x": pd.Series([1, 2], [1, 0])}, "different indexes"),
        ({"y": [0, 1], "x": sparse.csr_array([[np.nan], [1]])}, "NaN or infinity in row 1"),
        (pd.DataFrame([[0, 1, 2]], columns=["y", "x", "x"]), "Two columns are named 'x'"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(oddsmith.InputError, match=message):
        oddsmith.fit("y ~ .", data)
