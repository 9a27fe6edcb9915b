import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.preprocessing import StandardScaler

from ldl_book.enhancers.km import KM

X, Y = make_blobs(700, 4, centers=3, random_state=0)


def literal_scores(X, L, width, delta):
    F = np.zeros(L.shape)
    for label in range(L.shape[1]):
        rows = np.flatnonzero(L[:, label])
        K = np.exp(-cdist(X[rows], X[rows], "sqeuclidean") / (2 * width**2))
        pairs = K.sum() / max(len(rows), 1) ** 2
        squares = [1 - 2 * sum(row) / len(rows) + pairs for row in K]
        radius = max(squares, default=0)
        F[rows, label] = [1 - np.sqrt(own / (radius + delta)) for own in squares]
    return F


@given(st.integers(0, 1000), st.floats(0.1, 10), st.floats(1e-3, 1))
def test_matches_the_literal_formula(seed, width, delta):
    rng = np.random.default_rng(seed)
    X, L = rng.normal(size=(12, 3)), rng.integers(0, 2, size=(12, 4))
    L[L.sum(axis=1) == 0, 0] = 1
    model = KM(kernel_width=width, delta=delta).fit(X, L)
    assert_allclose(model.scores_, literal_scores(X, L, width, delta), atol=1e-6)


@pytest.mark.parametrize("n_zero_columns", [0, 400])
def test_tiles_and_default_width_match_the_literal_formula(n_zero_columns):
    model = KM().fit(np.c_[X, np.zeros((len(X), n_zero_columns))], Y)
    width = np.sqrt(cdist(X, X, "sqeuclidean").mean())
    assert_allclose(model.kernel_width_, width)
    assert_allclose(model.scores_, literal_scores(X, np.eye(3)[Y], width, 0.01))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, np.float32])
def test_landmarks_match_the_exact_path(form):
    sampled, exact = KM(n_landmarks=150).fit(form(X), Y), KM(n_landmarks=None).fit(X, Y)
    assert (sampled.n_landmarks_, exact.n_landmarks_) == (150, None)
    assert_allclose(sampled.kernel_width_, exact.kernel_width_, rtol=1e-5)
    assert_allclose(sampled.scores_, exact.scores_, atol=1e-4)


def test_landmarks_do_not_depend_on_the_order_of_rows():
    order = np.random.default_rng(0).permutation(len(X))
    model = KM(n_landmarks=10)
    assert_allclose(
        model.fit_transform(X[order], Y[order]), model.fit_transform(X, Y)[order]
    )


def test_rare_and_empty_labels_are_exact_among_landmarks():
    moved, L = X.copy(), np.eye(5)[Y]
    moved[:3] += 100
    L[:3, 3] = 1
    sampled = KM(n_landmarks=5, kernel_width=3).fit(moved, L).scores_
    assert_allclose(sampled[:, 3:], literal_scores(moved, L[:, 3:], 3, 0.01))


def test_landmarks_start_above_ten_thousand_rows():
    X, y = make_blobs(10_001, 3, centers=10, random_state=0)
    model = KM().fit(X, y)
    assert model.n_landmarks_ == 500
    first = literal_scores(X, (y == 0)[:, None], model.kernel_width_, 0.01)
    assert_allclose(model.scores_[:, :1], first, atol=1e-5)
    assert KM(n_landmarks=20).fit(X[:20], y[:20]).n_landmarks_ is None


def test_rows_with_no_label_are_uniform_and_counted():
    L = [[1, 0], [1, 1], [0, 1], [0, 0], [0, 0], [0, 0]]
    with pytest.warns(UserWarning, match=r"3 of 6 rows.*row 3"):
        D = KM(normalize="sum").fit_transform([0, 1, 2, 100, 101, 102], L)
    assert_allclose(D[3:], 0.5)


def test_identical_rows_are_all_typical():
    assert_allclose(KM().fit([7] * 3, [0, 1, 1]).scores_, np.eye(2)[[0, 1, 1]])


def test_a_vanishing_width_keeps_each_row_like_itself():
    with np.errstate(all="raise"):
        scores = KM(kernel_width=1e-300, delta=0.1).fit(X[:10], [0] * 10).scores_
    assert_allclose(scores, 1 - np.sqrt(0.9))


@pytest.mark.parametrize(
    "options",
    [
        {"delta": 0},
        {"delta": np.nan},
        {"kernel_width": 0},
        {"kernel_width": "wide"},
        {"n_landmarks": 0},
        {"n_landmarks": 2.5},
        {"random_state": "x"},
    ],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        KM(**options).fit(X, Y)


@pytest.mark.slow
@pytest.mark.parametrize("standardize", [False, True])
def test_defaults_run_on_the_benchmark(benchmark_set, standardize):
    X, L = benchmark_set.X, benchmark_set.L
    model = KM().fit(StandardScaler().fit_transform(X) if standardize else X, L)
    assert_allclose(model.label_distributions_.sum(axis=1), 1)
    assert ((model.scores_ > 0) == (L == 1)).all()
    assert model.scores_[L == 1].std() > 0.01
