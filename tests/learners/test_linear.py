import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from ldl_book import datasets, metrics, softmax
from ldl_book.learners.linear import SoftmaxClassifier


def soft_problem(c=3, n=80):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 4))
    return X, softmax(X @ rng.normal(size=(4, c)) + rng.normal(size=(n, c)))


def fitted_shares(X, y, **options):
    return SoftmaxClassifier(**options).fit(X, y).predict_proba(X)


def referee(X, V, C):
    rows, labels = np.nonzero(V)
    logistic = LogisticRegression(C=C, solver="newton-cg", tol=1e-9, max_iter=1000)
    return logistic.fit(X[rows], labels, sample_weight=V[rows, labels]).predict_proba(X)


@pytest.mark.parametrize(
    "load", [load_iris, load_wine, load_breast_cancer, load_digits]
)
@pytest.mark.parametrize("prepare", [np.asarray, scale])
@pytest.mark.parametrize("C", [0.01, 1])
@pytest.mark.filterwarnings("ignore:.*line search")
def test_matches_logistic_regression_on_classes(load, prepare, C):
    X, y = load(return_X_y=True)
    X, y = prepare(X[:600]), y[:600]
    expected = referee(X, np.eye(y.max() + 1)[y], C)
    assert_allclose(fitted_shares(X, y, C=C), expected, atol=1e-4)


@pytest.mark.parametrize("c", [2, 5])
@pytest.mark.parametrize("C", [0.01, 1, np.inf])
@pytest.mark.parametrize("units", [1, [0.1, 1, 10, 100]])
def test_matches_logistic_regression_on_distributions(c, C, units):
    X, D = soft_problem(c)
    X = (X + 2) * units
    assert_allclose(fitted_shares(X, D, C=C), referee(X, D, min(C, 1e15)), atol=1e-4)


def test_counts_equal_one_row_per_vote():
    X, D = soft_problem()
    rng = np.random.default_rng(1)
    votes = rng.multinomial(rng.integers(0, 8, len(X)), D)
    rows, labels = np.divmod(np.repeat(np.arange(votes.size), votes.ravel()), 3)
    expanded = SoftmaxClassifier().fit(X[rows], labels)
    assert_allclose(fitted_shares(X, votes), expanded.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * 1e-100,
        lambda X: X * 1e100,
        lambda X: X + 1e8,
        lambda X: X * [1e-8, 1e-3, 1, 1e8],
        lambda X: np.column_stack(
            [X, X[:, 0] - X[:, 1], X[:, 2], np.full(len(X), 0.1)]
        ),
        lambda X: sparse.csr_array(np.column_stack([X + 100, np.full(len(X), 0.1)])),
    ],
)
def test_without_a_penalty_only_the_span_of_the_features_matters(change):
    X, D = soft_problem()
    with np.errstate(all="raise"):
        P = fitted_shares(change(X), D, C=np.inf)
    assert_allclose(P, fitted_shares(X, D, C=np.inf), atol=1e-4)


@pytest.mark.parametrize("n", [10, 80])
def test_separable_rows_are_fitted_without_a_penalty(n):
    X = np.random.default_rng(0).normal(size=(n, 20))
    y = X[:, :3].argmax(axis=1)
    assert_allclose(fitted_shares(X, y, C=np.inf), np.eye(3)[y], atol=1e-8)


@pytest.mark.parametrize("c", [2, 3])
def test_a_label_without_votes_keeps_its_column_and_changes_nothing(c):
    X, D = soft_problem(c)
    P = fitted_shares(X, np.insert(D, 1, 0, axis=1))
    assert_allclose(P, np.insert(fitted_shares(X, D), 1, 0, axis=1))


@pytest.mark.parametrize("share", [1e-8, 1e-16, 1e-30, 1e-300])
@pytest.mark.parametrize("C", [1, np.inf])
def test_a_label_with_almost_no_votes_does_no_harm(share, C):
    X, D = soft_problem()
    P = fitted_shares(X, np.column_stack([D, share * D[:, 0]]), C=C)
    assert_allclose(P[:, :3], fitted_shares(X, D, C=C), atol=1e-4)


def test_one_label_and_one_row():
    assert_allclose(fitted_shares([[0.0], [1.0]], ["a", "a"]), 1)
    assert_allclose(fitted_shares([[5.0]], [[1, 3]], C=np.inf), [[0.25, 0.75]])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_far_row_gets_the_limit_of_its_direction(form):
    X, D = soft_problem()
    model = SoftmaxClassifier(C=np.inf).fit(X / 1000, D)
    direction = np.array([1.0, -1, 1, -1])
    with np.errstate(all="raise"):
        P = model.predict_proba(form([1e308 * direction]))
    assert_allclose(P[0], np.eye(3)[np.argmax(model.coef_ @ direction)])


def peak_bytes(function):
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_wide_sparse_features_stay_sparse():
    rng = np.random.default_rng(0)
    places = (np.arange(10_000) // 5, rng.integers(20_000, size=10_000))
    X = sparse.csr_array((rng.random(10_000), places), shape=(2000, 20_000))
    V = np.eye(3)[rng.integers(3, size=2000)]
    P, peak = peak_bytes(lambda: fitted_shares(X, V))
    assert peak < 2000 * 20_000 * 8 / 10
    assert_allclose(P, referee(X, V, 1), atol=1e-4)


def test_float32_features_are_not_converted_whole():
    X = np.random.default_rng(0).standard_normal((60_000, 100), dtype=np.float32)
    D = softmax(X[:, :2])
    P, peak = peak_bytes(lambda: fitted_shares(X, D, C=np.inf))
    assert peak < 2.5 * X.nbytes and P.dtype == np.float32
    assert_allclose(P, D, atol=1e-4)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=1") as caught:
        assert SoftmaxClassifier(max_iter=1).fit(*soft_problem()).n_iter_ == 1
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "value"),
    [("C", 0), ("C", -1), ("C", np.nan), ("C", "1"), ("max_iter", 0), ("tol", 0)],
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        SoftmaxClassifier(**{name: value}).fit(*soft_problem())


@pytest.mark.slow
def test_reaches_the_optimum_on_the_benchmark(benchmark_set):
    X, D = scale(benchmark_set.X), benchmark_set.D
    model = SoftmaxClassifier().fit(X, D)
    R = D.sum(axis=1, keepdims=True) * model.predict_proba(X) - D
    penalty = 2 if D.shape[1] == 2 else 1
    slope = np.linalg.norm(X.T @ R + penalty * model.coef_.T)
    assert slope < 1e-3 * np.linalg.norm(X.T @ D)


@pytest.mark.slow
def test_sjaffe_with_a_cross_validated_penalty(fetched):
    data = fetched(datasets.fetch_benchmark, "SJAFFE")
    chebyshev = metrics.scorer("chebyshev")
    search = GridSearchCV(
        make_pipeline(StandardScaler(), SoftmaxClassifier()),
        {"softmaxclassifier__C": [0.01, 0.1, 1, 10]},
        scoring=chebyshev,
        cv=KFold(5, shuffle=True, random_state=0),
    )
    folds = KFold(10, shuffle=True, random_state=0)
    scores = cross_val_score(search, data.X, data.D, scoring=chebyshev, cv=folds)
    assert 0 < -scores.mean() <= 0.092
