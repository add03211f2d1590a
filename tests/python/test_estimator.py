"""The scikit-learn estimator, against scikit-learn's own solver and the textbook information."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn import linear_model
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import parametrize_with_checks

import oddsmith
from oddsmith import LogisticRegression


@parametrize_with_checks([LogisticRegression()])
@pytest.mark.filterwarnings("ignore::oddsmith.OddsmithWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def peer(**options):
    options = {"C": np.inf, "solver": "newton-cholesky", "tol": 1e-13, "max_iter": 300} | options
    return linear_model.LogisticRegression(**options)


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, np.float32, sparse.csc_matrix])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("intercept", [True, False])
def test_weighted_fits(simulate, layout, classes, intercept):
    x, y = simulate(1001, 6, classes, density=0.2)
    weights = np.random.default_rng(0).uniform(0, 2, len(y))
    model = LogisticRegression(fit_intercept=intercept).fit(layout(x), y, weights)
    expected = peer(fit_intercept=intercept).fit(x, y, weights)
    p = expected.predict_proba(x)
    np.testing.assert_allclose(model.predict_proba(layout(x)), p, atol=1e-8)
    np.testing.assert_allclose(model.predict_log_proba(layout(x)), np.log(p), atol=1e-7)
    assert np.array_equal(model.predict(layout(x)), expected.predict(x))
    baseline = expected.coef_[0] if classes > 2 else 0
    np.testing.assert_allclose(model.coef_, expected.coef_ - baseline, atol=1e-7)

    design = np.column_stack([np.ones(len(y)), x])[:, 1 - intercept :]
    curvature = p[:, 1:, None] * (np.eye(classes - 1) - p[:, None, 1:])
    information = np.einsum("i,iab,ij,ik->ajbk", weights, curvature, design, design)
    size = (classes - 1) * design.shape[1]
    errors = np.diag(np.linalg.inv(information.reshape(size, size))).reshape(classes - 1, -1) ** 0.5
    np.testing.assert_allclose(model.std_error_[1 - classes :], errors[:, -6:], rtol=1e-6)
    wanted = errors[:, 0] if intercept else np.nan
    np.testing.assert_allclose(model.intercept_std_error_[1 - classes :], wanted, rtol=1e-6)


@pytest.mark.parametrize("shape", [(200, 3), (20, 40), (150, 100)])
def test_separated_classes_get_the_documented_ridge(simulate, shape):
    x, _ = simulate(*shape)
    y = x[:, 0] > x[:, 1]
    x *= 10.0 ** (np.arange(shape[1]) % 7 - 3)
    with pytest.warns(oddsmith.SeparationWarning, match="1e-06"):
        model = LogisticRegression().fit(x, y)
    residuals = y - special.expit(x @ model.coef_[0] + model.intercept_)
    standard = (x - x.mean(0)) / x.std(0)
    pull = 1e-6 * model.coef_[0] * x.std(0)
    np.testing.assert_allclose(standard.T @ residuals / len(y), pull, atol=1e-11)
    assert abs(residuals.mean()) < 1e-11
    assert model.separated_
    assert np.isnan(model.std_error_).all()
    assert np.isfinite(model.predict_log_proba(1000 * x)).all()


def test_long_rows_are_scored_alike_in_either_order(simulate):
    x, y = simulate(700, 19)
    model = LogisticRegression().fit(x, y)
    for layout in (x, np.asfortranarray(x), np.hstack([x, x])[:, :19]):
        logits = model.decision_function(layout)
        np.testing.assert_allclose(logits, x @ model.coef_[0] + model.intercept_, atol=1e-13)


def test_firth_is_the_formulas():
    x, y = np.arange(10.0)[:, None], np.arange(10) > 4
    model = LogisticRegression(firth=True).fit(x, y)
    fit = oddsmith.fit("y ~ x0", {"y": y, "x": x}, firth=True)
    assert (model.coef_.item(), model.std_error_.item()) == (fit.coef["x0"], fit.std_error["x0"])


def test_aliased_features(simulate):
    x, y = simulate(500, 3)
    wide = np.column_stack([x[:, :2], x[:, 0] + x[:, 1], x[:, 2]])
    with pytest.warns(oddsmith.OddsmithWarning, match="aliased_"):
        model = LogisticRegression().fit(wide, y)
    assert (list(model.aliased_), model.coef_[0, 2]) == ([2], 0)
    assert list(np.isnan(model.std_error_[0])) == [False, False, True, False]
    np.testing.assert_allclose(model.predict_proba(wide), peer().fit(x, y).predict_proba(x))
    wide[9, 2] = np.nan
    with pytest.raises(ValueError, match=r"Row 10.* NaN"):
        model.predict(wide)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_large_matrix_is_screened_too(simulate, value):
    x, y = simulate(30_000, 3)
    x[20_000, 1] = value
    with pytest.raises(oddsmith.InputError, match="x1"):
        LogisticRegression().fit(x, y)


def test_a_grid_search_over_a_pipeline():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=600), "b": rng.normal(size=600)})
    y = np.where(rng.logistic(size=600) < 2 * frame.a * frame.b, "yes", "no")
    pipeline = make_pipeline(PolynomialFeatures(include_bias=False), LogisticRegression())
    grid = {"polynomialfeatures__degree": [1, 2], "logisticregression__firth": [False, True]}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", error_score="raise").fit(frame, y)
    assert search.best_params_["polynomialfeatures__degree"] == 2
    assert set(search.predict(frame)) == {"no", "yes"}
