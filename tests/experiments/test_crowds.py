"""The benchmark of held-out votes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from ldl_book import CalibratedEnhancer, Votes, experiments, softmax
from ldl_book.datasets import Dataset
from ldl_book.experiments.held_out_votes import split_votes
from ldl_book.experiments.vote_methods import VOTE_METHODS

ALONE = {"n_jobs": 1, "store": False, "download": False}
RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
COUNTS = RNG.multinomial(8, softmax(2 * X + RNG.normal(size=X.shape)))


def losses(methods, crowd, **options):
    table = experiments.crowds(methods, {"mine": crowd}, **ALONE, **options)
    assert (table["error"] == "").all(), table["error"].max()
    return table.pivot_table("value", "method", "metric")


def test_bought_votes_are_random_and_never_scored():
    votes = np.tile([6, 0, 2], (4000, 1))
    data = Dataset("", votes, votes, votes=votes)
    one, three = (split_votes(data, count, 5) for count in (1, 3))
    assert (three.bought + three.held_out == votes).all()
    assert (one.held_out == three.held_out).all() and (one.bought <= three.bought).all()
    assert (one.bought.sum(axis=1) == 1).all() and three.held_out.min() == 0
    assert_allclose(three.bought.mean(axis=0), [2.25, 0, 0.75], atol=0.03)


def test_every_item_counts_the_same():
    table = losses(
        {"fixed": lambda X, counts: [[0.8, 0.2]] * 2}, (None, [[4, 0], [0, 90]])
    )
    assert_allclose(table, -np.log([0.8, 0.2]).mean())


def test_the_methods_rank_as_their_knowledge_does():
    table = losses(list(VOTE_METHODS), (X, COUNTS)).T
    for better, worse in [
        ("prior", "constant"),
        ("logistic", "smoothed"),
        ("enhance", "prior"),
        ("best_smoothed", "smoothed"),
        ("best_logistic", "logistic"),
        ("best_weight", "prior"),
    ]:
        assert (table[better] < table[worse]).all(), better


def test_own_methods_get_the_order_and_cannot_spoil_the_data():
    seen = []

    def mine(X, counts, ordered):
        seen.append((X.shape, counts.sum(), ordered))
        counts[:] = 1
        return counts / 3

    methods = {"mine": mine, "named": "enhance", "given": CalibratedEnhancer()}
    table = losses(methods, Votes.from_counts(COUNTS), ordered=True)
    assert seen == [((120, 0), 120, True), ((120, 0), 360, True)]
    assert_allclose(table.loc["named"], table.loc["given"])


def test_features_follow_the_items_ids_and_may_be_sparse():
    ids = [f"item {row}" for row in range(120)]
    votes = Votes.from_counts(pd.DataFrame(COUNTS, ids)[::-1])
    plain = losses("logistic", (X, COUNTS))
    assert_allclose(losses("logistic", (pd.DataFrame(X, ids), votes)), plain)
    assert_allclose(
        losses("logistic", (sparse.csr_array(X), COUNTS)), plain, atol=0.005
    )


def test_items_with_too_few_votes_are_left_out():
    with pytest.warns(UserWarning, match="1 of the 121 items"):
        table = losses("smoothed", (None, np.vstack([[[1, 1, 1]], COUNTS])))
    assert_allclose(table, losses("smoothed", (None, COUNTS)))


@pytest.mark.parametrize(
    ("methods", "datasets", "message"),
    [
        (None, {"few": (None, [[2, 1]])}, "No item has 4 votes"),
        (None, {"short": (X[:5], COUNTS)}, "'short' cannot be used"),
        (None, {"shares": (X, COUNTS / 8)}, "whole number"),
        (None, "products", "must be one of 'offensiveness'"),
        ("LP", "dogs", "must be one of 'constant'"),
        ([CalibratedEnhancer], "dogs", "or an instance"),
    ],
)
def test_refusals(methods, datasets, message):
    with pytest.raises(ValueError, match=message):
        experiments.crowds(methods, datasets, **ALONE)


def test_a_second_run_comes_from_the_store(tmp_path):
    first, second = (
        experiments.crowds(
            "smoothed", (X, COUNTS), n_repeats=2, n_jobs=1, store=tmp_path
        )
        for _ in range(2)
    )
    pd.testing.assert_frame_equal(first, second)
    assert first["value"].nunique() == 4


def test_tags_are_scored_tag_by_tag():
    table = pd.DataFrame(1 * (RNG.random((600, 3)) < softmax(3 * X).repeat(5, axis=0)))
    votes = Votes.from_tags(
        table.assign(item=np.arange(600) // 5), item="item", tags=[0, 1, 2]
    )

    def halves(X, counts):
        return np.full(counts.shape, 0.5)

    found = losses([halves, "smoothed", "enhance"], (X, votes))
    assert_allclose(found.loc["halves"], 3 * np.log(2))
    assert (found.loc["enhance"] < found.loc["smoothed"]).all()
