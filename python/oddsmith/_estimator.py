"""The scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._columns import is_sparse, readable, sparse_rows
from ._errors import InputError, warn

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    error.add_note(
        "oddsmith.LogisticRegression needs scikit-learn: pip install 'oddsmith[sklearn]'"
    )
    raise

Floats = NDArray[np.float64]

# The core finds values that are not finite as it goes, which saves a pass over them.
_FEATURES = {"accept_sparse": "csr", "dtype": "numeric", "ensure_all_finite": False}


class LogisticRegression(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Unpenalized binary or multinomial logistic regression, with standard errors.

    It needs no scaling, solver or tolerance. Where the classes are separated, the likelihood has no
    finite maximum: it then warns, and minimises the mean log loss plus 1e-6 / 2 times the sum of
    the squared slopes, each measured per standard deviation of its feature.

    Args:
        fit_intercept: Whether the model has an intercept.
        firth: Use Firth's penalized likelihood, which is finite under separation too.

    Attributes:
        classes_: The classes that have a positive weight, sorted.
        coef_, intercept_: For two classes, one row: the log-odds of the second. For more, a row
            for each class: its log-odds against the first, whose own row is 0.
        std_error_, intercept_std_error_: Their standard errors, or NaN where there are none.
        vcov_: The covariance of each intercept and then its slopes, for every class but the first.
        aliased_: The features that are combinations of earlier ones. Unless the classes are
            separated, their coefficients are 0.
        separated_, log_likelihood_: Whether the classes are separated, and the maximum's value.

    >>> X, y = [[0], [0], [1], [1]], ["well", "ill", "well", "ill"]
    >>> model = LogisticRegression().fit(X, y, sample_weight=[45, 5, 35, 15])
    >>> model.predict_proba([[1]]).round(2), model.std_error_.round(2)
    (array([[0.3, 0.7]]), array([[0.56]]))
    """

    def __init__(self, *, fit_intercept: bool = True, firth: bool = False) -> None:
        self.fit_intercept = fit_intercept
        self.firth = firth

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fits the model. A weight counts as that many observations, and may be a fraction."""
        for name, value in (("fit_intercept", self.fit_intercept), ("firth", self.firth)):
            if not isinstance(value, bool | np.bool_):
                raise InputError(f"{name}= needs True or False, not {value!r}.")
        X, labels = validate_data(self, X, y, **_FEATURES)
        weights = _weights(sample_weight, len(labels))
        classes, codes = _encode(labels, weights)
        coefficients, covariance, aliased, separated, log_likelihood = _core.fit_classifier(
            _features(X), codes, weights, bool(self.fit_intercept), bool(self.firth)
        )

        def by_class(values: Floats, baseline: float) -> tuple[Floats, Floats]:
            rows = values.reshape(len(classes) - 1, -1)
            if len(classes) > 2:
                rows = np.insert(rows, 0, baseline, axis=0)
            return rows[:, 0].copy(), rows[:, 1:].copy()

        self.classes_ = classes
        self.intercept_, self.coef_ = by_class(coefficients, 0)
        self.vcov_ = covariance.reshape(coefficients.size, coefficients.size)
        self.intercept_std_error_, self.std_error_ = by_class(np.diag(self.vcov_) ** 0.5, np.nan)
        self.aliased_ = np.array(aliased, dtype=np.intp)
        self.separated_ = separated
        self.log_likelihood_ = log_likelihood
        warn(self._doubts())
        return self

    def _doubts(self) -> list[str]:
        if self.separated_:
            return [
                "Separation: some coefficients have no finite estimate, so they and the "
                f"predictions come from a ridge penalty of {_core.separation_ridge:g}. Use "
                "firth=True for finite estimates with standard errors."
            ]
        if len(self.aliased_) == 0:
            return []
        return [
            f"{len(self.aliased_)} of the features, listed in aliased_, are combinations of "
            "earlier ones, and have the coefficient 0."
        ]

    def decision_function(self, X: Any) -> Floats:
        """The log-odds against the first class: one per row, or for more classes one per class."""
        logits = self._respond(X, _core.Response.logit)
        return logits[:, 0] if len(self.classes_) == 2 else np.insert(logits, 0, 0, axis=1)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row."""
        scores = self.decision_function(X)
        best = (scores > 0).view(np.uint8) if scores.ndim == 1 else scores.argmax(axis=1)
        return np.asarray(self.classes_.take(best))

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`, for each row."""
        return self._respond(X, _core.Response.probability)

    def predict_log_proba(self, X: Any) -> Floats:
        """Their logarithms, which stay finite where a probability rounds to 0."""
        return self._respond(X, _core.Response.log_probability)

    def _respond(self, X: Any, response: _core.Response) -> Floats:
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, reset=False, **_FEATURES)
        coefficients = np.column_stack([self.intercept_, self.coef_])
        if len(coefficients) > 1:
            coefficients = coefficients[1:] - coefficients[0]
        out = np.empty((X.shape[0], len(coefficients) + (response != _core.Response.logit)))
        _core.respond(coefficients, _features(X), response, out)
        return out

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _features(X: Any) -> NDArray[Any] | _core.SparseRows:
    return sparse_rows(X) if is_sparse(X) else readable(X)


def _weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    """Empty if there are none."""
    if sample_weight is None:
        return np.empty(0)
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape not in ((), (rows,)):
        raise InputError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows.")
    if not 0 <= weights.min() <= weights.max() < np.inf:
        raise InputError("sample_weight holds a negative number, NaN or infinity.")
    if weights.max() == 0:
        raise InputError("Every sample weight is zero.")
    return np.ascontiguousarray(np.broadcast_to(weights, rows))


def _encode(labels: NDArray[Any], weights: Floats) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The classes that have any weight, and each row's index among them."""
    counted = labels[weights > 0] if len(weights) else labels
    if labels.dtype.kind in "fiub":
        # Two classes, the usual case, need no sort.
        classes = np.array([counted.min(), counted.max()], labels.dtype)
        second = labels == classes[1]
        if classes[0] != classes[1] and np.all(second | (labels == classes[0])):
            check_classification_targets(classes)
            return classes, second.astype(np.int32)
    try:
        classes = np.unique(counted)
    except TypeError:
        raise InputError("y mixes text with other values, such as missing ones.") from None
    check_classification_targets(classes.repeat(3))
    if len(classes) == 1:
        raise InputError(f"y has only one class, {classes[0]}, so there is nothing to model.")
    return classes, np.searchsorted(classes, labels).clip(max=len(classes) - 1).astype(np.int32)
