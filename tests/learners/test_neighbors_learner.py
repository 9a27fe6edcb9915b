import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsClassifier

from ldl_book.learners.neighbors import NeighborsLearner

rng = np.random.default_rng(0)
X, X_NEW, y = (
    rng.normal(size=(80, 20)),
    rng.normal(size=(9, 20)),
    rng.integers(3, size=80),
)


def test_class_labels_give_scikit_learns_probabilities():
    expected = KNeighborsClassifier(7).fit(X, y).predict_proba(X_NEW)
    assert_allclose(NeighborsLearner(7).fit(X, y).predict_proba(X_NEW), expected)


def test_all_rows_give_the_weighted_mean():
    weights = np.linspace(1, 5, len(X))
    P = NeighborsLearner(len(X)).fit(X, y, weights).predict_proba(X_NEW[:1])
    assert_allclose(P[0], np.bincount(y, weights) / weights.sum())


def test_copies_count_as_one_neighbor():
    model = NeighborsLearner(2).fit([[0], [0], [0], [1], [9]], list("aabcd"))
    assert_allclose(model.predict_proba([[0]]), [[0.5, 0.25, 0.25, 0]])


def test_auto_takes_few_neighbors_for_signal_and_many_for_noise():
    line = np.linspace(0, 1, 2500)[:, None]
    wave = (1 + np.sin(60 * line) * [1, -1]) / 2
    assert NeighborsLearner().fit(line, wave).n_neighbors_ == 2
    noise = np.random.default_rng(1).dirichlet([1, 1], size=len(line))
    assert NeighborsLearner().fit(line, noise).n_neighbors_ > 50


def test_too_many_neighbors_names_both_numbers():
    with pytest.raises(ValueError, match="n_neighbors=3 is more than the 2 distinct"):
        NeighborsLearner(3).fit([[0], [0], [1]], [0, 1, 1])


@pytest.mark.parametrize("value", [0, 2.5, None, "many"])
def test_bad_counts_are_named(value):
    with pytest.raises(ValueError, match="n_neighbors"):
        NeighborsLearner(value).fit(X, y)
