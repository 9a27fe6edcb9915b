"""The consensus on crowds that break simpler methods: copies, camps and gold questions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ldl_book import CalibratedEnhancer, Votes, datasets, load
from ldl_book.diagnostics import annotator_confusions
from ldl_book.teaching.crowds import (
    HARD_CROWDS,
    baselines,
    fit_named,
    hard_crowd,
    score_consensus,
    simulated_answers,
)

SIZES = [(500, 4), (1500, 2), (3000, 7)]


def crowd(kind, n=1000, c=3, seed=0):
    return hard_crowd(kind, n, c, np.random.default_rng(seed))


def named(answers):
    return Votes.from_table(answers, item="item", label="label", annotator="annotator")


@pytest.mark.parametrize(("n", "c"), SIZES)
@pytest.mark.parametrize("kind", HARD_CROWDS)
def test_the_consensus_is_right_and_knows_how_often(kind, n, c):
    answers, right = crowd(kind, n, c, seed=n)
    model = fit_named(answers)
    found = score_consensus(answers, right, model.consensus_)
    others = [
        score_consensus(answers, right, P)["accuracy"]
        for P in baselines(answers).values()
    ]
    assert found["accuracy"] > max(others) - 0.02
    assert abs(found["confidence"] - found["accuracy"]) < 0.08
    assert not model.annotators_.camp.any()
    copied = {"entered twice": 1, "copiers": 2}.get(kind, 0)
    assert model.annotators_.copies.notna().sum() == copied


@pytest.mark.parametrize(("n", "c"), [(1500, 2), (4000, 2), (4000, 4)])
def test_a_rare_class_is_found_as_well_as_by_the_majority(n, c):
    answers, right = crowd("rare class", n, c)
    rare, shares = right == c - 1, baselines(answers)["shares"]
    consensus = fit_named(answers).consensus_
    ours, theirs = (P.argmax(axis=1) == c - 1 for P in (consensus, shares))
    f1 = [
        2 * (found & rare).sum() / (found.sum() + rare.sum())
        for found in (ours, theirs)
    ]
    assert f1[0] >= f1[1]
    # A list as long as the majority's holds as many of them.
    assert (
        rare[np.argsort(-consensus[:, -1])[: theirs.sum()]].sum()
        >= (theirs & rare).sum()
    )
    assert consensus[shares[:, -1] > 0.9, -1].min() > 0.8


@pytest.mark.parametrize("c", [2, 5])
def test_many_alike_people_with_few_votes_are_not_overfitted(c):
    rng = np.random.default_rng(0)
    answers, right = simulated_answers(1500, 5, rng.uniform(0.65, 0.75, 400), c, rng)
    ours = score_consensus(answers, right, fit_named(answers).consensus_)
    assert (
        ours["accuracy"]
        > score_consensus(answers, right, baselines(answers)["shares"])["accuracy"]
        - 0.01
    )


def test_strong_features_sharpen_a_noisy_crowd():
    answers, right = crowd("noisy", 1500, 2)
    X = 3 * right[:, None] + np.random.default_rng(1).normal(size=(1500, 1))
    found = score_consensus(answers, right, fit_named(answers, X).consensus_)
    assert found["accuracy"] > 0.94 and found["confidence"] > found["accuracy"] - 0.08


@pytest.mark.filterwarnings("ignore:.*votes repeat")
def test_repeating_votes_changes_nothing():
    answers, _ = crowd("noisy", 300)
    again = pd.concat([answers, *[answers[answers.annotator == 0]] * 4])
    once, often = fit_named(answers), fit_named(again)
    assert often.annotators_.votes[0] == 1500
    assert_allclose(often.consensus_, once.consensus_)
    assert_allclose(often.label_distributions_, once.label_distributions_)
    assert_allclose(
        once.posterior(None, named(again)), once.posterior(None, named(answers))
    )


@pytest.mark.parametrize("others", [[0.65] * 4, [0.5] * 4, [0.98] * 3])
@pytest.mark.parametrize("n", [150, 1500])
def test_experts_are_not_copiers(others, n):
    accuracy = np.array([0.98, 0.98, *others])
    answers, right = simulated_answers(
        n, len(accuracy), accuracy, 2, np.random.default_rng(0)
    )
    model = fit_named(answers)
    assert model.annotators_.copies.isna().all() and not model.annotators_.camp.any()
    assert score_consensus(answers, right, model.consensus_)["accuracy"] > 0.95


def test_copies_share_one_vote_on_new_rows_but_newcomers_do_not():
    model = fit_named(crowd("entered twice")[0])
    new = pd.DataFrame(
        {"item": [0, 1, 1, 2, 3, 3], "annotator": [2, 2, 3, 8, 8, 9], "label": 1}
    )
    one, copied, newcomer, newcomers = model.posterior(None, named(new))[:, 1]
    assert one == pytest.approx(copied) and newcomers > newcomer + 0.05
    assert annotator_confusions(model, 3).equals(annotator_confusions(model, 2))


@pytest.mark.parametrize(
    ("sizes", "n_votes"), [((5, 2), 7), ((3, 3, 3), 9), ((18, 12), 5)]
)
@pytest.mark.parametrize("ordered", [False, True])
def test_camps_are_found_and_cost_no_reliability(sizes, n_votes, ordered):
    rng, camp = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    answers, _ = simulated_answers(1200, n_votes, np.full(len(camp), 0.9), 3, rng)
    shifts = (rng.random((1200, len(sizes))) < 0.25) * rng.integers(
        1, 3, (1200, len(sizes))
    )
    answers["label"] = (
        answers.label + shifts[answers.item, camp[answers.annotator]]
    ) % 3
    table = fit_named(answers, ordered=ordered).annotators_
    assert_array_equal(table.camp, camp)
    assert_allclose(table.reliability, 0.9, atol=0.07)
    answers["annotator"] = (
        answers.sample(frac=1, random_state=0)
        .sort_values("item", kind="stable")
        .annotator.to_numpy()
    )
    assert not fit_named(answers, ordered=ordered).annotators_.camp.any()


def test_people_who_say_the_opposite_are_unreliable_and_no_camp():
    accuracy = np.array([0.85] * 5 + [0.15] * 2)
    answers, _ = simulated_answers(800, 7, accuracy, 2, np.random.default_rng(0))
    table = fit_named(answers).annotators_
    assert not table.camp.any()
    assert_allclose(table.reliability, accuracy, atol=0.04)


@pytest.mark.parametrize("n_items", [784, 1120])
def test_the_camps_of_hs_brexit(n_items):
    try:
        answers = datasets.fetch_crowd("hs_brexit", download=False).answers
    except datasets.DataNotFoundError:
        pytest.skip("needs the data")
    wide = answers.pivot(index="item", columns="annotator", values="label")[:n_items]
    model = CalibratedEnhancer().fit(None, Votes.from_annotators(wide))
    assert model.annotators_.camp.tolist() == [0, 0, 0, 1, 1, 1]
    assert np.ptp(model.annotators_.groupby("camp").reliability.mean()) < 0.04
    opposed = (wide == [0, 0, 0, 1, 1, 1]).all(axis=1)
    assert_allclose(model.consensus_[opposed], 0.5, atol=0.1)
    for seed in range(3):
        shuffled = np.random.default_rng(seed).permuted(wide.to_numpy(), axis=1)
        model.fit(None, Votes.from_annotators(shuffled))
        assert not model.annotators_.camp.any()


def test_gold_pins_its_items_in_any_form():
    answers, _ = crowd("noisy", 200)
    answers = answers.assign(
        item=answers.item.map("t{:03}".format),
        label=answers.label.map("abc".__getitem__),
    )
    gold = pd.Series(list("abc"), ["t150", "t003", "t020"])
    expected = fit_named(answers, gold=gold).consensus_
    assert_array_equal(expected[[150, 3, 20]], np.eye(3))
    padded = gold.reindex(named(answers).counts.index)
    for form in (
        gold.to_dict(),
        gold.to_frame(),
        padded,
        padded.tolist(),
        padded.fillna(" "),
        gold.astype("category"),
        pd.concat([gold, gold]),
    ):
        assert_array_equal(fit_named(answers, gold=form).consensus_, expected)
    X = pd.DataFrame({"x": 0.0}, padded.index[::-1])
    assert_array_equal(
        fit_named(answers, X, gold=gold).consensus_[::-1][[150, 3, 20]], np.eye(3)
    )


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ({999: 0}, "1 items that are not among the rows, such as 999"),
        ({5: "cat"}, "the item 5 the answer 'cat', which is not among the labels"),
        (pd.Series([0, 1], [4, 4]), "the item 4 two different answers"),
        ([0, 1], r"gold has shape \(2,\)"),
    ],
)
def test_bad_gold_is_refused(gold, cause):
    with pytest.raises(ValueError, match=cause):
        fit_named(crowd("noisy", 20)[0], gold=gold)


def test_gold_needs_names():
    with pytest.raises(ValueError, match="must be Votes that name them"):
        fit_named(crowd("noisy", 20)[0], named=False, gold={0: 1})


def test_gold_calibrates_an_error_that_everyone_shares():
    rng = np.random.default_rng(0)
    answers, seeming = simulated_answers(2000, 5, np.full(10, 0.9), 3, rng)
    right = np.where(rng.random(2000) < 0.3, rng.integers(3, size=2000), seeming)
    without, with_gold = (
        fit_named(answers, gold=gold) for gold in (None, pd.Series(right[:150]))
    )
    gaps = [
        m.consensus_[150:].max(axis=1).mean()
        - np.mean(m.consensus_[150:].argmax(axis=1) == right[150:])
        for m in (without, with_gold)
    ]
    assert gaps[0] > 0.12 and abs(gaps[1]) < 0.06
    accuracy = np.mean(answers.label == right[answers.item])
    assert abs(with_gold.annotators_.reliability.mean() - accuracy) < 0.08


def test_gold_judges_people_who_never_met():
    accuracy = np.array([0.95, 0.95, 0.3])
    answers, right = simulated_answers(900, 1, accuracy, 3, np.random.default_rng(0))
    model = fit_named(answers, gold=pd.Series(right[:300]))
    assert_allclose(model.annotators_.reliability, accuracy, atol=0.1)
    sure = model.consensus_[300:].max(axis=1)
    assert (
        sure[answers.annotator[300:] == 0].min()
        > 0.8
        > sure[answers.annotator[300:] == 2].max()
    )


def test_gold_says_which_camp_is_right():
    answers, right = crowd("camps")
    model = fit_named(answers, gold=pd.Series(right[:60]))
    assert score_consensus(answers, right, model.consensus_)["accuracy"] > 0.95
    assert (
        model.annotators_.reliability[:3].min()
        > model.annotators_.reliability[3:].max() + 0.1
    )


def test_each_person_has_a_view_of_old_and_new_rows(tmp_path):
    rng = np.random.default_rng(0)
    X, leniency = rng.normal(size=(1100, 1)), np.linspace(-1.5, 1.5, 6)
    chances = 1 / (1 + np.exp(-2 * X - leniency))
    votes = Votes.from_annotators(rng.random((800, 6)) < chances[:800])
    model = CalibratedEnhancer().fit(X[:800], votes)
    model.save(tmp_path / "model")
    for person in (0, 5):
        old, new = (
            model.annotator_distributions(person),
            model.predict_proba(X[800:], annotator=person),
        )
        assert abs(old[:, 1] - chances[:800, person]).mean() < 0.05
        assert abs(new[:, 1] - chances[800:, person]).mean() < 0.05
        assert_allclose(
            load(tmp_path / "model").predict_proba(X[800:], annotator=person), new
        )
    assert_array_equal(
        model.predict_proba(X, annotator="nobody"), model.predict_proba(X)
    )
    assert_array_equal(model.annotator_distributions(99), model.label_distributions_)
    with pytest.raises(TypeError, match="Name one annotator, not a list"):
        model.annotator_distributions([0, 1])
    model.fit(X[:800], Votes.from_counts(votes.counts))
    with pytest.raises(ValueError, match="knows no annotators"):
        model.predict_proba(X, annotator=0)


def test_a_view_follows_the_own_camp():
    answers, _ = crowd("camps", c=2)
    wide = answers.pivot(index="item", columns="annotator", values="label")
    opposed, model = (wide == [0, 0, 0, 1, 1, 1]).all(axis=1), fit_named(answers)
    assert model.annotator_distributions(0)[opposed, 0].min() > 0.75
    assert model.annotator_distributions(5)[opposed, 1].min() > 0.75


def test_intervals_are_wider_where_guessers_voted():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet([0.6] * 3, 1500)
    answers, _ = simulated_answers(1500, 4, np.ones(20), 3, rng)
    guessed = answers.annotator % 2 == 0
    honest = rng.multinomial(1, shares[answers.item]).argmax(axis=1)
    answers["label"] = np.where(guessed, rng.integers(3, size=6000), honest)
    low, high = fit_named(answers).intervals(0.9)
    truth, n_guesses = shares / 2 + 1 / 6, guessed.groupby(answers.item).sum()
    covered, widths = (low <= truth) & (truth <= high), high - low
    assert covered[n_guesses >= 3].mean() > 0.9
    assert widths[n_guesses >= 3].mean() > 1.05 * widths[n_guesses <= 1].mean()
