import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from ldl_book.enhancers.fcm import FCM, update_centers

BLOBS, BLOB = make_blobs(600, 100, centers=20, cluster_std=4, random_state=0)
X, Y = make_blobs(40, 2, centers=3, random_state=0)


def literal_memberships(X, centers, m):
    return np.array(
        [
            [1 / sum((own / other) ** (2 / (m - 1)) for other in row) for own in row]
            for row in cdist(X, centers)
        ]
    )


@pytest.mark.parametrize("m", [1.3, 2, 3])
@pytest.mark.parametrize(
    ("composition", "combine"), [("product", sum), ("max-product", max)]
)
def test_matches_the_literal_formulas(m, composition, combine):
    model = FCM(n_clusters=4, m=m, composition=composition, tol=1e-14, max_iter=2000)
    model.fit(X, Y)
    W = literal_memberships(X, model.cluster_centers_, m)
    links = [[w[j == Y].sum() / w.sum() for w in W.T] for j in range(3)]
    centers = [np.average(X, axis=0, weights=w**m) for w in W.T]
    assert_allclose(model.memberships_, W, atol=1e-10)
    assert_allclose(model.cluster_centers_, centers, atol=1e-5)
    assert_allclose(model.links_, links, atol=1e-10)
    scores = [[combine(w * a) for a in links] for w in W]
    assert_allclose(model.scores_, scores, atol=1e-10)


@given(st.integers(0, 1000), st.floats(1.01, 5))
def test_no_round_raises_the_objective(seed, m):
    centers, objectives = np.random.default_rng(seed).normal(size=(4, 2)), []
    for _ in range(8):
        centers, objective = update_centers(X, centers, m)
        objectives.append(objective)
    assert (np.diff(objectives) < 1e-9).all()


def test_blocks_of_rows_add_up():
    copies = 5000
    few, objective = update_centers(X, X[:4] + 0.1, 2)
    many, total = update_centers(np.tile(X, (copies, 1)), X[:4] + 0.1, 2)
    assert_allclose(many, few)
    assert_allclose(total, copies * objective)


def test_defaults_keep_blobs_apart():
    model = FCM().fit(BLOBS, BLOB)
    assert np.median(model.memberships_.max(axis=1)) > 0.9
    assert np.mean(model.scores_.argmax(axis=1) == BLOB) > 0.85


def outlying():
    return np.vstack([BLOBS[:1] + 1e5, BLOBS[1:]])


def two_far_groups():
    return BLOBS + 500 * (BLOB % 2)[:, None]


def noise():
    return np.random.default_rng(0).normal(size=(600, 400))


@pytest.mark.parametrize("make", [outlying, two_far_groups, noise])
def test_defaults_do_not_collapse(make):
    assert np.median(FCM().fit(make(), BLOB).memberships_.max(axis=1)) > 0.5


@pytest.mark.parametrize("features", [BLOBS, outlying(), two_far_groups()])
def test_a_collapse_warns_and_names_the_cure(features):
    with pytest.warns(
        UserWarning, match=r'collapsed at m=2.*Lower m.*m="auto"'
    ) as caught:
        FCM(m=2).fit(features, BLOB)
    assert len(caught) == 1


def test_a_huge_m_warns_and_stays_finite():
    with pytest.warns(UserWarning, match="collapsed"):
        assert np.isfinite(FCM(m=1e4).fit_transform(X, Y)).all()


def test_m_just_above_one_gives_hard_clusters():
    with np.errstate(all="raise"):
        model = FCM(m=1.0001).fit(X, Y)
    nearest = cdist(X, model.cluster_centers_).argmin(axis=1)
    assert_allclose(model.memberships_, np.eye(model.n_clusters_)[nearest], atol=1e-6)


def test_a_centre_without_rows_stays_where_it_is():
    centers, _ = update_centers(X, np.array([[0, 0], [1e3, 1e3]]), 1.0001)
    assert_allclose(centers, [X.mean(axis=0), [1e3, 1e3]])


def test_more_clusters_than_distinct_rows():
    model = FCM(n_clusters=3).fit([0, 0, 1, 1], [0, 0, 1, 1])
    assert model.n_clusters_ == 2
    assert_allclose(model.memberships_.max(axis=1), 1)
    assert_allclose(model.scores_, np.eye(2)[[0, 0, 1, 1]], atol=1e-12)


@pytest.mark.parametrize("zeros", [np.zeros((4, 2)), sparse.csr_array((4, 2))])
def test_identical_rows_score_the_label_frequencies(zeros):
    assert_allclose(FCM().fit(zeros, [0, 1, 1, 1]).scores_, [[0.25, 0.75]] * 4)


def test_rows_whose_cluster_has_no_label_are_counted():
    L = [[1, 0], [0, 0], [0, 1], [0, 0], [0, 0], [0, 0]]
    with pytest.warns(UserWarning, match=r"3 of 6 rows.*row 3.*n_clusters"):
        D = FCM().fit_transform([0, 1, 2, 100, 101, 102], L)
    assert_allclose(D[3:], 0.5, atol=1e-3)


@pytest.mark.parametrize("far", [1000, 1e300])
def test_a_far_row_belongs_equally_to_all_clusters(far):
    model = FCM(n_clusters=3, normalize="sum").fit([0, 1, 2], ["a", "a", "b"])
    assert_allclose(model.predict_proba([far]), [[2 / 3, 1 / 3]], atol=1e-2)


@pytest.mark.parametrize("fit_as", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("ask_as", [np.asarray, sparse.csr_array])
def test_a_new_row_does_not_depend_on_its_batch_or_format(fit_as, ask_as):
    model = FCM().fit(fit_as(X), Y)
    assert_allclose(
        model.predict_proba(ask_as(X[3:5])), model.label_distributions_[3:5]
    )


def test_columns_of_zeros_change_nothing_though_they_make_x_sparse():
    padded = np.c_[X, np.zeros((len(X), 200))]
    seeded = {"n_clusters": 2, "m": 2, "tol": 1e-14}
    far = 50 * (Y == 0)[:, None]
    padded[:, :2] += far
    assert_allclose(
        FCM(**seeded).fit_transform(padded, Y),
        FCM(**seeded).fit_transform(X + far, Y),
        atol=1e-6,
    )


def test_running_out_of_rounds_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        assert FCM(max_iter=2, tol=0).fit(X, Y).n_iter_ == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"m": 1}, r"m must be a number in \(1, inf\)"),
        ({"m": 0.8}, "m must be"),
        ({"m": None}, "m must be"),
        ({"n_clusters": 0}, "n_clusters must be"),
        ({"n_clusters": 41}, "n_clusters=41.*X has 40"),
        ({"composition": "min"}, "composition must be one of"),
        ({"max_iter": 0}, "max_iter must be"),
        ({"tol": -1}, "tol must be"),
        ({"random_state": "x"}, "random_state must be"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        FCM(**options).fit(X, Y)


def test_too_many_memberships_are_refused():
    with pytest.raises(ValueError, match=r"GB.*Lower n_clusters"):
        FCM(n_clusters=60_000).fit(np.arange(60_000), np.zeros(60_000))


@pytest.mark.slow
@pytest.mark.parametrize("standardize", [False, True])
def test_defaults_run_on_the_benchmark(benchmark_set, standardize):
    X, L = benchmark_set.X, benchmark_set.L
    model = FCM().fit(StandardScaler().fit_transform(X) if standardize else X, L)
    assert_allclose(model.label_distributions_.sum(axis=1), 1)
    assert_allclose(model.scores_.sum(axis=0), L.sum(axis=0))
    assert np.median(model.memberships_.max(axis=1)) > 2 / model.n_clusters_
