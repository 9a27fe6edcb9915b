"""What `CalibratedEnhancer` makes of votes that name their annotators."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ldl_book import CalibratedEnhancer, Votes, metrics
from ldl_book.diagnostics import annotator_confusions
from ldl_book.teaching.crowds import fit_named, score_consensus, simulated_answers
from tests.support import assert_distributions

ACCURACY = np.linspace(0.35, 0.95, 12)


def crowd(n=600, n_votes=4, accuracy=ACCURACY, c=4, seed=0):
    return simulated_answers(n, n_votes, accuracy, c, np.random.default_rng(seed))


def named(answers):
    return Votes.from_table(answers, item="item", label="label", annotator="annotator")


@pytest.mark.filterwarnings("ignore:.*(votes repeat|two annotators|unreachable)")
@given(st.integers(1, 30), st.integers(1, 4), st.booleans(), st.integers(0, 10**6))
def test_any_small_table_gives_distributions(n_votes, c, ordered, seed):
    rng = np.random.default_rng(seed)
    columns = rng.integers(0, [6, 4, c], size=(n_votes, 3))
    answers = pd.DataFrame(columns, columns=["item", "annotator", "label"])
    with np.errstate(all="raise"):
        model = fit_named(answers, rng.normal(size=(7, 2)), ordered=ordered)
    shape = 7, answers.label.nunique()
    assert_distributions(model.consensus_, shape)
    assert_distributions(model.label_distributions_, shape)
    with np.errstate(all="raise"):
        assert_distributions(model.annotator_distributions(answers.annotator[0]), shape)
    table = model.annotators_
    assert table.votes.sum() == n_votes
    assert table.reliability.dropna().between(0, 1).all()
    assert table.reliability[table.shared_votes == 0].isna().all()


@pytest.mark.parametrize("seed", range(3))
def test_the_consensus_beats_the_majority_and_is_calibrated(seed):
    answers, right = crowd(1500, seed=seed)
    model, counts = fit_named(answers), named(answers).counts.to_numpy()
    found = score_consensus(
        answers, right, model.consensus_, model.annotators_.reliability
    )
    assert (
        found["accuracy"]
        > score_consensus(answers, right, counts / 4)["accuracy"] + 0.03
    )
    assert abs(model.consensus_.max(axis=1).mean() - found["accuracy"]) < 0.07
    assert found["ranking"] > 0.95


def test_names_bring_the_distributions_closer_to_the_crowds():
    answers, right = crowd(1500)
    mean = ACCURACY.mean()
    truth = np.where(np.eye(4)[right] > 0, mean, (1 - mean) / 3)
    without, with_names = (
        metrics.kl_divergence(truth, fit_named(answers, named=use).label_distributions_)
        for use in (False, True)
    )
    assert with_names < 0.8 * without


def test_a_thousand_named_votes_give_their_shares():
    rng = np.random.default_rng(0)
    picks = [rng.choice(3, 1000, p=shares) for shares in rng.dirichlet([1] * 3, 40)]
    votes = Votes.from_annotators(picks)
    D = CalibratedEnhancer().fit_transform(None, votes)
    assert_allclose(D, votes.counts / 1000, atol=0.012)


def test_order_layout_and_names_do_not_matter():
    answers, _ = crowd(200)
    expected = fit_named(answers)
    renamed = answers.sample(frac=1, random_state=0).assign(
        item=lambda t: -t.item,
        annotator=lambda t: "no. " + (100 - t.annotator).astype(str).str.zfill(3),
        label=lambda t: 3 - t.label,
    )
    other = fit_named(renamed)
    assert_allclose(other.consensus_[::-1, ::-1], expected.consensus_, atol=2e-3)
    assert_allclose(
        other.annotators_.reliability[::-1], expected.annotators_.reliability, atol=1e-3
    )
    wide = answers.pivot(index="item", columns="annotator", values="label")
    from_columns = CalibratedEnhancer().fit(None, Votes.from_annotators(wide))
    assert_allclose(from_columns.consensus_, expected.consensus_)


def test_an_item_whose_votes_fill_several_blocks_gives_the_same_result(monkeypatch):
    answers, _ = crowd(100, accuracy=np.full(60, 0.8))
    everyone = pd.DataFrame({"item": 100, "annotator": range(60)})
    answers = pd.concat([answers, everyone.assign(label=everyone.annotator % 3)])
    expected = fit_named(answers).consensus_
    monkeypatch.setattr("ldl_book.numerics.blocks.BLOCK_SIZE", 400)
    assert_allclose(fit_named(answers).consensus_, expected, atol=1e-4)


def test_features_help_and_the_results_follow_their_rows():
    answers, right = crowd(n_votes=2)
    X = np.eye(4)[right] * 2 + np.random.default_rng(1).normal(size=(600, 4))
    model = CalibratedEnhancer().fit(pd.DataFrame(X)[::-1], named(answers))
    alone, both = (
        score_consensus(answers, right, P)["accuracy"]
        for P in (fit_named(answers).consensus_, model.consensus_[::-1])
    )
    assert both > alone + 0.1


def test_a_rare_annotator_is_near_the_crowd_and_uncertain():
    answers, right = crowd(accuracy=np.linspace(0.7, 0.9, 12))
    answers.loc[0, ["annotator", "label"]] = 99, (right[0] + 1) % 4
    table = fit_named(answers).annotators_
    assert abs(table.reliability[99] - table.reliability.median()) < 0.1
    assert table.reliability_error.idxmax() == 99
    assert table["mistakes"].isna().all()


def test_hard_items_are_not_blamed_on_their_annotator():
    rng = np.random.default_rng(0)
    answers, right = crowd(1200, 5, np.full(10, 0.95))
    hard = answers.item < 400
    guessed = hard & (rng.random(len(answers)) < 0.6)
    answers.loc[guessed, "label"] = rng.integers(4, size=guessed.sum())
    answers = answers[hard | (answers.annotator > 0)]
    reliability = fit_named(answers).annotators_.reliability
    accuracy = (answers.label == right[answers.item]).groupby(answers.annotator).mean()
    assert accuracy[1:].mean() - accuracy[0] > 0.25
    assert abs(reliability[1:].mean() - reliability[0]) < 0.1


@pytest.mark.parametrize("one_annotator", [False, True])
def test_what_cannot_be_known_is_not_invented(one_annotator):
    answers, _ = crowd(n_votes=1)
    with pytest.warns(UserWarning, match="No item has votes from two annotators"):
        model = fit_named(answers.assign(annotator=0) if one_annotator else answers)
    assert model.annotators_[["reliability", "reliability_error"]].isna().all(axis=None)
    nameless = fit_named(answers, named=False)
    assert_allclose(model.consensus_, nameless.label_distributions_)
    for fitted in (model, nameless):
        with pytest.raises(ValueError, match="Confusions need Votes that name"):
            annotator_confusions(fitted, 0)


def test_a_refit_without_names_forgets_the_annotators():
    answers, _ = crowd(50)
    model = fit_named(answers)
    with pytest.raises(ValueError, match="No annotator called 'ann'"):
        annotator_confusions(model, "ann")
    model.fit(None, Votes.from_counts(named(answers).counts))
    assert not hasattr(model, "annotators_") and not hasattr(model, "consensus_")


def test_votes_without_a_name_are_pooled():
    answers, _ = crowd(100)
    table = fit_named(answers.replace({"annotator": {3: None}})).annotators_
    assert pd.isna(table.index[-1]) and len(table) == 12
    assert table.votes.iloc[-1] == (answers.annotator == 3).sum()


def test_new_votes_are_weighed_by_who_cast_them():
    model = pickle.loads(pickle.dumps(fit_named(crowd()[0])))
    new = pd.DataFrame({"item": [0, 1, 2], "annotator": [0, 77, 11], "label": 2})
    careless, unknown, careful = model.posterior(None, named(new))[:, 2]
    assert careless < unknown < careful


@pytest.mark.slow
def test_memory_does_not_grow_with_annotators_times_items_or_labels_squared():
    answers, _ = crowd(10_000, 3, np.full(10_000, 0.8), c=100)
    tracemalloc.start()
    model = fit_named(answers)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25 * model.consensus_.nbytes  # either table would be 100 times it
