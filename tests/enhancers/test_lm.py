import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs
from sklearn.exceptions import ConvergenceWarning

from ldl_book import datasets
from ldl_book.enhancers.lm import LM, ML
from ldl_book.formulas.graphs import neighbor_graph
from ldl_book.numerics import blocks

SOLVERS = ["interior", "gradient"]


def tagged(n=30, q=5, c=3, seed=0):
    rng = np.random.default_rng(seed)
    L = rng.random((n, c)) < 0.4
    L[np.arange(n), rng.integers(c, size=n)] = True
    return rng.normal(size=(n, q)), L.astype(int)


def literal_weights(X, K):
    W = np.zeros((len(X), len(X)))
    for i, distances in enumerate(cdist(X, X)):
        near = np.argsort(distances)[1 : K + 1]
        C = (X[near] - X[i]) @ (X[near] - X[i]).T
        v = np.linalg.inv(C + 1e-3 * np.trace(C) * np.eye(K)).sum(axis=1)
        W[i, near] = v / v.sum()
    return W


def literal_scores(W, L):
    n = len(W)
    R = np.eye(n) - W
    columns = []
    for y in 2.0 * L.T - 1:
        system = np.vstack([R * y, 1e-4 * np.eye(n)])
        slack, _ = nnls(system, np.r_[-R @ y, np.zeros(n)], maxiter=100 * n)
        columns.append(y * (1 + slack))
    return np.column_stack(columns)


def assert_optimal(model, L, tol):
    F, W, Y = model.scores_, model.weights_, 2 * L - 1
    errors = F - W @ F
    multipliers = Y * (errors - W.T @ errors + 1e-8 * (F - Y))
    assert (Y * F >= 1).all()
    residuals = np.sqrt(np.mean(np.minimum(Y * F - 1, multipliers) ** 2, axis=0))
    assert residuals.max() <= tol
    assert_allclose(model.kkt_residual_, residuals.max(), atol=1e-10)


def test_the_papers_name_is_an_alias():
    assert ML is LM


@given(st.integers(6, 30), st.integers(1, 6), st.integers(2, 4), st.integers(0, 999))
def test_matches_the_literal_version(n, q, c, seed):
    X, L = tagged(n, q, c, seed)
    model = LM().fit(X, L)
    W = literal_weights(X, c + 1)
    assert_allclose(model.weights_.toarray(), W, atol=1e-9)
    assert_allclose(model.scores_, literal_scores(W, L), atol=1e-5)


def test_the_solvers_agree():
    X, L = tagged(80)
    exact = LM(solver="interior").fit(X, L)
    stepped = LM(solver="gradient", tol=1e-10).fit(X, L)
    assert (exact.solver_, stepped.solver_) == ("interior", "gradient")
    assert_allclose(stepped.scores_, exact.scores_, atol=1e-6)


@pytest.mark.parametrize("load", [datasets.make_surface, datasets.load_color_names])
def test_exact_with_more_neighbors_than_features(load):
    data = load()
    assert_optimal(LM().fit(data.X, data.L), data.L, 1e-7)


@pytest.mark.parametrize(
    ("load", "tol"), [(load_iris, 1e-7), (load_wine, 1e-7), (load_digits, 1e-5)]
)
def test_converges_on_separated_classes(load, tol):
    X, y = load(return_X_y=True)
    assert_optimal(LM().fit(X, y), np.eye(y.max() + 1)[y], tol)


@pytest.mark.slow
def test_converges_on_the_benchmark(benchmark_set):
    model = LM().fit(benchmark_set.X, benchmark_set.L)
    assert_optimal(model, benchmark_set.L, 1e-5)
    assert_allclose(model.label_distributions_.sum(axis=1), 1)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_flat_problem_ignores_order_scale_and_offset(solver):
    X, y = make_blobs(150, 2, centers=3, cluster_std=1.5, random_state=0)
    order = np.random.default_rng(0).permutation(len(X))
    enhance = LM(solver=solver).fit_transform
    D = enhance(X, y)
    assert_allclose(enhance(X[order], y[order]), D[order], atol=1e-6)
    assert_allclose(enhance(X * 1e-6, y), D, atol=1e-6)
    assert_allclose(enhance(X + 1e8, y), D, atol=1e-4)


def test_tied_distances_do_not_let_the_order_of_rows_matter():
    surface = datasets.make_surface(15)
    order = np.random.default_rng(0).permutation(len(surface.X))
    D = LM().fit_transform(surface.X, surface.L)
    assert_allclose(
        LM().fit_transform(surface.X[order], surface.L[order]), D[order], atol=1e-6
    )


@pytest.mark.parametrize("solver", SOLVERS)
def test_pure_islands_keep_their_labels(solver):
    model = LM(n_neighbors=2, margin=2, solver=solver)
    model.fit([0, 1, 2, 100, 101, 102], list("aaabbb"))
    assert_allclose(model.scores_, [[2, -2]] * 3 + [[-2, 2]] * 3)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_repeated_rows_get_finite_weights_and_no_loops(container):
    X = container([[0, 1]] * 3 + [[-1, 2], [2, 3], [4, 1]])
    W = LM(n_neighbors=2).fit(X, [0, 0, 1, 1, 0, 1]).weights_.toarray()
    assert_array_equal(np.diag(W), 0)
    assert_allclose(W.sum(axis=1), 1)
    assert_allclose(W[:3, :3], (1 - np.eye(3)) / 2)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_identical_rows_get_equal_weights(container):
    model = LM().fit(container(np.zeros((4, 2))), [0, 0, 1, 1])
    assert_allclose(model.weights_.toarray(), (1 - np.eye(4)) / 3)


def test_the_default_count_shrinks_and_a_given_one_must_fit():
    X, L = tagged(3, c=6)
    assert LM().fit(X, L).n_neighbors_ == 2
    with pytest.raises(ValueError, match=r"n_neighbors=7.*has 3"):
        LM(n_neighbors=7).fit(X, L)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_single_row_keeps_its_labels(solver):
    assert_allclose(LM(solver=solver).fit([[3.0]], [[1, 0]]).scores_, [[1, -1]])


def test_the_callers_zeros_stay_zeros():
    X, L = tagged()
    L = L.astype(float)
    LM().fit(X, L)
    assert set(L.ravel()) == {0, 1}


def test_unreachable_rows_warn_and_are_uniform():
    L = [[1, 0], [1, 0], [0, 1], [0, 0], [0, 0], [0, 0]]
    with pytest.warns(UserWarning, match="3 of 6 rows are unreachable"):
        D = LM(n_neighbors=2).fit_transform([0, 1, 2, 100, 101, 102], L)
    assert_allclose(D[3:], 0.5)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("n_edges", [4, 12, None])
@pytest.mark.parametrize("kind", ["plain", "grid", "outliers"])
def test_a_neighbor_graph_changes_nothing(kind, n_edges, container):
    X, L = tagged(25, q=2)
    if kind == "grid":
        X = np.indices((5, 5)).reshape(2, -1).T / 10
    if kind == "outliers" and n_edges:
        X[:6] *= 1e4
    X = container(X)
    given = LM().fit(X, L, graph=neighbor_graph(X, n_edges))
    assert_allclose(
        given.weights_.toarray(), LM().fit(X, L).weights_.toarray(), atol=1e-9
    )


def test_the_heaviest_edges_win_over_the_nearest():
    X, L = tagged(10)
    W = LM(n_neighbors=2).fit(X, L, graph=cdist(X, X)).weights_
    farthest = np.argsort(cdist(X, X), axis=1)[:, -2:]
    assert_array_equal(W.toarray().nonzero()[1].reshape(-1, 2), np.sort(farthest))


def test_equal_edges_are_taken_nearest_first():
    X, L = tagged()
    given = LM().fit(X, L, graph=np.ones((30, 30)))
    assert_allclose(given.scores_, LM().fit(X, L).scores_, atol=1e-7)


@pytest.mark.parametrize("solver", SOLVERS)
def test_rows_use_the_few_edges_that_they_have(solver):
    chain = np.diag([1, 1, 0], k=1)
    model = LM(ridge=1e-9, solver=solver).fit([0, 1, 3, 7], list("aabb"), graph=chain)
    expected = [[0, 1, 0, 0], [2 / 3, 0, 1 / 3, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert_allclose(model.weights_.toarray(), expected, atol=1e-8)
    assert_allclose(model.scores_[3], [-1, 1])


def test_a_graph_without_edges_returns_the_labels():
    X, L = tagged()
    assert_allclose(LM().fit(X, L, graph=np.zeros((30, 30))).scores_, 2 * L - 1)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_the_size_of_the_blocks_does_not_matter(container, monkeypatch):
    X, L = tagged()
    X, graph = container(X * (X > -1)), np.ones((30, 30))
    whole = LM().fit(X, L, graph=graph).weights_.toarray()
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 2**7)
    assert_allclose(LM().fit(X, L, graph=graph).weights_.toarray(), whole, atol=1e-12)


@pytest.mark.parametrize("solver", SOLVERS)
def test_stopping_early_warns_and_still_meets_the_margin(solver):
    X, L = tagged()
    with pytest.warns(ConvergenceWarning, match="after 2 steps.*max_iter"):
        model = LM(solver=solver, max_iter=2).fit(X, L)
    assert model.n_iter_ == 2
    assert ((2 * L - 1) * model.scores_ >= 1).all()


def test_a_factorization_that_cannot_fit_is_refused():
    with pytest.raises(ValueError, match='Use solver="gradient"'):
        LM(solver="interior").fit(sparse.csr_array((60_000, 64)), np.arange(60_000) % 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_neighbors", 0),
        ("n_neighbors", None),
        ("n_neighbors", 2.5),
        ("margin", 0),
        ("margin", np.inf),
        ("margin", 1e300),
        ("ridge", 0),
        ("solver", "newton"),
        ("tol", 0),
        ("tol", "tight"),
        ("max_iter", 0),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        LM(**{name: value}).fit(*tagged())
