"""Sets of tags from several people: reading, rates, annotators, machines and analyses."""

import pickle
from dataclasses import replace
from types import SimpleNamespace

import krippendorff
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, xlogy
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from ldl_book import CalibratedEnhancer, Votes, datasets, diagnostics, enhance, load

NAMES = list("abcdefgh")


def project(n=600, m=3, people=12, seed=0, habit=0.0):
    """Rates that the features explain in part, and `m` people's tags on each item."""
    rng, c = np.random.default_rng(seed), len(NAMES)
    X, hidden = rng.normal(size=(n, 4)), rng.normal(size=(n, 3))
    logits = np.hstack([0.5 * X, hidden]) @ rng.normal(size=(7, c)) - np.linspace(
        1, 5, c
    )
    item = np.repeat(np.arange(n), m)
    who = rng.random((n, people)).argsort(axis=1)[:, :m].ravel()
    habits = habit * np.linspace(-1, 1, people)
    sets = rng.random((n * m, c)) < expit(logits[item] + habits[who, None])
    table = pd.DataFrame(sets * 1, columns=NAMES).assign(item=item, who=who)
    rates = np.mean([expit(logits + shift) for shift in habits], axis=0)
    return SimpleNamespace(X=X, rates=rates, table=table, votes=read(table), rng=rng)


def read(table, annotator="who"):
    return Votes.from_tags(table, item="item", tags=NAMES, annotator=annotator)


def lists(marks):
    return [
        [name for name, has in zip(NAMES, row, strict=True) if has] for row in marks
    ]


def loss(rates, estimate):
    return -(xlogy(rates, estimate) + xlogy(1 - rates, 1 - estimate)).sum(axis=1).mean()


@pytest.fixture(scope="module")
def crowd():
    data = project()
    data.model = CalibratedEnhancer().fit(data.X, data.votes)
    return data


def test_two_tags_from_everyone_are_not_a_half_each():
    saw = [["cat", "indoor"]] * 3 + [["dog"]] * 3 + [[]] * 3
    table = pd.DataFrame(
        {"photo": np.arange(180) // 3, "by": list("xyz") * 60, "saw": saw * 20}
    )
    votes = Votes.from_tags(table, item="photo", tags="saw", annotator="by")
    model = CalibratedEnhancer().fit(None, votes)
    expected = [[1, 0, 1], [0, 1, 0], [0, 0, 0]]
    assert_allclose(model.tag_rates_[:3], expected, atol=0.05)
    assert_allclose(model.consensus_[:3], expected, atol=0.05)
    assert_allclose(enhance(None, votes).iloc[0], [0.5, 0, 0.5], atol=0.03)
    assert diagnostics.agreement(votes)["alpha"] == 1


@pytest.mark.parametrize(
    ("columns", "tags", "annotator", "message"),
    [
        ({"a": [2, 0], "b": [0, 1]}, ["a", "b"], None, "'a' holds 2 at row 0"),
        ({"a": ["cat, dog", "cat"]}, "a", "who", "one tag or several"),
        ({"a": ["cat", "dog"]}, "a", None, "one person's tags or several"),
        ({"a": [[1, 0], [0, 1]], "b": [[1, 1], [0, 0]]}, ["a", "b"], None, "explode"),
        ({"a": [[], []]}, "a", None, "Nobody gave a tag"),
        ({"a": [{"cat": 0}, {}]}, "a", None, "dictionaries"),
        ({"a": [1, 0]}, ["a", "z"], None, "tags='z' must name one column"),
        ({"a": [1, 0]}, ["a", "who"], "who", "includes the column"),
        ({"a": [1, 0]}, [], None, "holds no tags"),
    ],
)
def test_unclear_tables_are_refused(columns, tags, annotator, message):
    table = pd.DataFrame({"item": [7, 7], "who": [0, 1], **columns})
    with pytest.raises(ValueError, match=message):
        Votes.from_tags(table, item="item", tags=tags, annotator=annotator)


def test_a_blank_is_a_no_and_an_empty_row_is_no_vote():
    table = pd.DataFrame(
        {
            "item": [1, 1, 2],
            "who": ["x", "y", None],
            "a": ["x", None, None],
            "b": [True, None, None],
        }
    )
    votes = Votes.from_tags(table, item="item", tags=["a", "b"], annotator="who")
    assert votes.tag("a").counts.to_numpy().tolist() == [[1, 1], [0, 0]]
    assert votes.annotations.annotator_ids.tolist() == ["x", "y"]
    with pytest.raises(ValueError, match="no tag 'c'"):
        votes.tag("c")
    spelled_out = table.assign(a=[1, None, 0], b=[0, None, 0], who=list("xyz"))
    votes = Votes.from_tags(spelled_out, item="item", tags=["a", "b"], annotator="who")
    assert votes.tag("a").counts.to_numpy().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({"ordered": True}, {}, "not for the tags"),
        ({"labels_from": "vote"}, {}, "not for the tags"),
        ({"label_weight": 2}, {}, "label_weight"),
        ({}, {"known": np.ones((600, 8))}, "say nothing of a tag's rate"),
        ({}, {"gold": pd.Series({3: ["z"]})}, "item 3 the answer 'z'"),
    ],
)
def test_what_is_not_for_tags_is_refused(crowd, settings, arguments, message):
    with pytest.raises(ValueError, match=message):
        CalibratedEnhancer(**settings).fit(None, crowd.votes, **arguments)


def test_rates_beat_smoothing_and_a_model_for_each_tag(crowd):
    counts, ours = (
        crowd.votes.counts.to_numpy(),
        loss(crowd.rates, crowd.model.tag_rates_),
    )
    usual = counts.mean(axis=0) / 3
    assert all(
        ours < loss(crowd.rates, (counts + k * usual) / (3 + k)) for k in (0.5, 1, 2, 4)
    )
    without_features = CalibratedEnhancer().fit(None, crowd.votes).tag_rates_
    apart = np.column_stack(
        [enhance(None, crowd.votes.tag(name))["yes"] for name in NAMES]
    )
    assert ours < loss(crowd.rates, without_features) < loss(crowd.rates, apart) - 0.05
    assert_allclose(crowd.model.label_distributions_.sum(axis=1), 1)


def test_intervals_cover_the_rates(crowd):
    low, high = crowd.model.intervals()
    assert (low <= crowd.model.tag_rates_).all() and (
        crowd.model.tag_rates_ <= high
    ).all()
    assert 0.85 < np.mean((low <= crowd.rates) & (crowd.rates <= high)) < 0.97


def test_a_given_weight_is_that_of_every_vote(crowd):
    votes = read(crowd.table, annotator=None)
    model = CalibratedEnhancer(label_weight=0.2).fit(None, votes)
    assert_allclose(model.tag_rates_, (4 * model.prior_ + votes.counts) / 7)
    assert model.label_weight_ == pytest.approx(0.2)


def test_the_order_of_rows_and_repeats_change_nothing(crowd):
    again = pd.concat([crowd.table, crowd.table[:200]]).sample(frac=1, random_state=0)
    model = CalibratedEnhancer().fit(pd.DataFrame(crowd.X), read(again))
    assert_allclose(model.tag_rates_, crowd.model.tag_rates_, atol=1e-4)
    pd.testing.assert_series_equal(
        diagnostics.agreement(read(again)), diagnostics.agreement(crowd.votes)
    )


@pytest.mark.parametrize("seed", range(2))
def test_people_who_tag_at_random_everything_or_nothing_are_found(seed):
    data = project(people=15, m=4, seed=seed, habit=0.7)
    table = data.table
    for who, chance in enumerate([0.5, 1, 0, data.rates.mean()]):
        own = table["who"] == who + 5
        table.loc[own, NAMES] = 1 * (data.rng.random((own.sum(), 8)) < chance)
    people = CalibratedEnhancer().fit(data.X, read(table)).annotators_
    planted = people.loc[5:8]
    assert_allclose(planted["reliability"], 0.5, atol=0.08)
    assert people.drop(planted.index)["reliability"].min() > 0.62
    assert people.loc[[6, 7], "tags_per_item"].tolist() == [8, 0]
    assert (people["bias"].idxmax(), people["bias"].idxmin()) == (6, 7)
    assert people["copies"].isna().all() and not people["camp"].any()


def test_names_take_out_habits_and_predict_a_person():
    data = project(habit=2)
    model = CalibratedEnhancer().fit(data.X, data.votes)
    nameless = CalibratedEnhancer().fit(data.X, read(data.table, annotator=None))
    assert (
        loss(data.rates, model.tag_rates_)
        < loss(data.rates, nameless.tag_rates_) - 0.01
    )
    sizes = [
        model.predict_tag_rates(data.X, annotator=who).mean() for who in (0, "new", 11)
    ]
    given = data.table.groupby("who")[NAMES].mean().mean(axis=1)
    assert_allclose(sizes, [given[0], given.mean(), given[11]], atol=0.04)
    assert_allclose(model.annotator_distributions("new"), model.label_distributions_)


def answers_project(n, accuracies, seed=0):
    """Tags that apply or do not, and people who err on them independently."""
    rng, m = np.random.default_rng(seed), len(accuracies)
    right = rng.random((n, 8)) < np.linspace(0.05, 0.4, 8)
    item, who = np.divmod(np.arange(n * m), m)
    sets = right[item] ^ (rng.random((n * m, 8)) > np.array(accuracies)[who, None])
    return right, pd.DataFrame(sets * 1, columns=NAMES).assign(item=item, who=who)


def test_the_consensus_beats_the_majority_and_gold_is_kept():
    right, table = answers_project(400, [0.95, 0.95, 0.7, 0.6, 0.5])
    votes = read(table)
    gold = pd.Series(lists(right[:20]))
    for given in (gold, pd.DataFrame(right[:20], columns=NAMES)):
        model = CalibratedEnhancer().fit(None, votes, gold=given)
        assert (model.consensus_[:20] == right[:20]).all()
    accuracy = np.mean((model.consensus_ > 0.5) == right)
    assert accuracy > 0.95 > 0.91 > np.mean((votes.counts > 2) == right)
    assert (
        abs(np.maximum(model.consensus_, 1 - model.consensus_).mean() - accuracy) < 0.05
    )
    matrix = diagnostics.annotator_confusions(model, 2)
    assert_allclose(matrix.loc[["no", "yes"], "yes"], [0.3, 0.7], atol=0.05)


def right_or_wrong(slips):
    """Return the rates, named and nameless votes, for tags that either apply or do not."""
    rng, n = np.random.default_rng(0), 400
    applies = rng.random((n, 8)) < 0.3
    own = np.where(applies[..., None], np.linspace(0.7, 0.95, 12), slips)
    item, who = np.arange(n).repeat(3), rng.random((n, 12)).argsort()[:, :3].ravel()
    table = pd.DataFrame(rng.random((3 * n, 8)) < own[item, :, who], columns=NAMES)
    table = table.assign(item=item, who=who)
    return own.mean(axis=2), read(table), read(table, None)


def test_where_tags_are_right_or_wrong_the_consensus_improves_the_rates():
    truth, votes, _ = right_or_wrong(0.08)
    model = CalibratedEnhancer().fit(None, votes)
    separate = np.column_stack([enhance(None, votes.tag(t))["yes"] for t in NAMES])
    assert loss(truth, model.tag_rates_) < loss(truth, separate)
    assert_allclose(model.predict_tag_rates(None, votes), model.tag_rates_, atol=0.02)


def test_each_tag_has_its_own_rate_of_slips():
    truth, *both = right_or_wrong(np.repeat([0.01, 0.2], 4)[:, None])
    named, nameless = (CalibratedEnhancer().fit(None, votes) for votes in both)
    slips = named.fit_.annotator_model.yes_rates[0]
    assert 2 * slips[:4].max() < slips[4:].min()
    assert loss(truth, named.tag_rates_) < loss(truth, nameless.tag_rates_)


def test_people_with_few_votes_do_not_make_the_forecast_seem_good(fetched):
    answers = fetched(datasets.fetch_crowd, "CF").answers.sample(frac=1, random_state=0)
    tags = pd.get_dummies(answers["label"])
    table, names = tags.join(answers[["item", "annotator"]]), list(tags)
    bought = table.groupby("item").cumcount() < 3
    truth = table[~bought].groupby("item")[names].mean().to_numpy()
    votes = Votes.from_tags(
        table[bought], item="item", tags=names, annotator="annotator"
    )
    separate = np.column_stack([enhance(None, votes.tag(t))["yes"] for t in names])
    rates = CalibratedEnhancer().fit(None, votes).tag_rates_
    assert loss(truth, rates) < loss(truth, separate)


def test_the_forecast_counts_as_so_many_votes(crowd):
    rates = np.array([[0.1], [0.9]])
    people = replace(crowd.model.fit_.annotator_model, yes_rates=rates, worth=3.0)
    votes = read(crowd.table[:3]).annotations
    assert_allclose(people.blended(np.array([[0.6]]), votes, np.array([[0.9]])), 0.71)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_crowd_that_gives_no_tag_has_rates_near_zero(crowd):
    votes = read(crowd.table[:300].assign(**dict.fromkeys(NAMES, 0)))
    assert CalibratedEnhancer().fit(crowd.X[:100], votes).tag_rates_.max() < 0.01


def test_a_sample_of_the_answers_gives_the_same_consensus(monkeypatch):
    right, table = answers_project(400, [0.95, 0.9, 0.6])
    whole = CalibratedEnhancer().fit(None, read(table))
    monkeypatch.setattr("ldl_book.model.annotators.taggers.MAX_ANSWERS", 5000)
    sampled = CalibratedEnhancer().fit(None, read(table))
    assert 0 < abs(sampled.consensus_ - whole.consensus_).mean() < 0.03
    assert np.mean((sampled.consensus_ > 0.5) == right) > 0.9


def test_copiers_share_a_vote_and_camps_are_found():
    _, table = answers_project(300, [0.85] * 4)
    copied = pd.concat([table, table[table["who"] == 1].assign(who=4)])
    people = CalibratedEnhancer().fit(None, read(copied)).annotators_
    assert people["copies"].dropna().to_dict() == {4: 1}

    _, first = answers_project(300, [0.9] * 6)
    _, second = answers_project(300, [0.9] * 6, seed=1)
    first.loc[first["who"] > 2, NAMES[4:]] = second[NAMES[4:]]
    model = CalibratedEnhancer().fit(None, read(first))
    assert model.annotators_["camp"].tolist() == [0, 0, 0, 1, 1, 1]
    assert model.annotators_["reliability"].min() > 0.8
    own = first.query("who == 3")[NAMES].to_numpy()
    views = [
        model.predict_tag_rates(None, read(first), annotator=who) for who in (4, 0)
    ]
    assert loss(own, views[0]) < loss(own, views[1]) - 1


def test_single_votes_leave_the_names_aside(crowd):
    with pytest.warns(UserWarning, match="No item has votes from two"):
        model = CalibratedEnhancer().fit(None, read(crowd.table[::3]))
    assert model.annotators_["reliability"].isna().all()
    given = crowd.table[NAMES][::3].to_numpy()
    assert_allclose(model.tag_rates_, (2 * model.prior_ + given) / 3)


def test_new_rows_survive_a_pickle_and_a_file(crowd, tmp_path):
    new, model = project(n=900, seed=0), crowd.model
    model.save(tmp_path / "tags.ldl")
    X, table = crowd.X[:50], crowd.table[:150]
    listed = table.assign(tags=lists(table[NAMES].to_numpy()))
    as_lists = Votes.from_tags(listed, item="item", tags="tags", annotator="who")
    rates = model.predict_tag_rates(X, read(table))
    assert abs(rates - model.tag_rates_[:50]).mean() < 0.02
    for kept in (load(tmp_path / "tags.ldl"), pickle.loads(pickle.dumps(model))):
        assert_allclose(kept.predict_tag_rates(X, as_lists), rates)
        assert_allclose(
            kept.posterior(X, as_lists), rates / rates.sum(axis=1, keepdims=True)
        )
        assert_allclose(kept.predict_proba(new.X), model.predict_proba(new.X))
    with pytest.raises(ValueError, match="no column for the fitted tags h"):
        model.posterior(X, Votes.from_tags(table, item="item", tags=NAMES[:-1]))
    with pytest.raises(ValueError, match=r"must come from Votes\.from_tags"):
        model.posterior(X, np.eye(8)[np.arange(50) % 8])


def test_your_own_prior_learns_from_the_shares(crowd):
    own = CalibratedEnhancer(prior=LogisticRegression()).fit(crowd.X, crowd.votes)
    given = CalibratedEnhancer().fit(None, crowd.votes, pred_probs=crowd.rates)
    ours = loss(crowd.rates, crowd.model.prior_)
    assert loss(crowd.rates, own.prior_) < ours + 0.03
    assert abs(given.prior_ - crowd.rates).mean() < 0.02


def test_machines_join_the_prior(crowd):
    rng, n = np.random.default_rng(1), len(crowd.X)
    keen = crowd.rates > 0.3
    answers = lists(keen)
    answers[0], answers[1] = None, ["no such tag"]
    machines = {
        "keen": answers,
        "chances": expit(np.log(crowd.rates) + rng.normal(size=(n, 8))),
        "random": rng.random((n, 8)) < 0.2,
        "silent": [[]] * n,
    }
    some = read(crowd.table[: 3 * 150])
    rows = pd.DataFrame(index=range(n))
    model = CalibratedEnhancer().fit(
        None, some, machines=pd.DataFrame({"keen": answers})
    )
    plain = (
        CalibratedEnhancer().fit(crowd.X[:150], some).predict_tag_rates(crowd.X[150:])
    )
    assert (
        loss(crowd.rates[150:], model.tag_rates_[150:])
        < loss(crowd.rates[150:], plain) - 0.5
    )

    model = CalibratedEnhancer().fit(None, crowd.votes, machines=machines)
    table = model.machines_
    assert table["used"].tolist() == [True, True, False, False]
    assert table.loc["keen", ["answers", "off_scale"]].tolist() == [len(rows) - 2, 1]
    people = crowd.votes.counts.to_numpy()[2:] / 3
    overlap = 2 * (keen[2:] * people).sum() / (keen[2:].sum() + people.sum())
    assert table.loc["keen", "agreement"] == pytest.approx(overlap)
    assert table.loc["keen", "bias"] == pytest.approx(
        (keen[2:] - people).sum(axis=1).mean()
    )
    observed = diagnostics.agreement(crowd.votes)["observed_agreement"]
    assert table.loc["silent", "person_agreement"] == pytest.approx(observed)
    new = model.predict_tag_rates(
        None, machines={k: v[2:50] for k, v in machines.items()}
    )
    assert abs(new - model.prior_[2:50]).mean() < 0.02

    tested = diagnostics.alt_test(crowd.votes, machines)
    assert tested["passes"].drop("chances").tolist() == [True, False, False]


def test_agreement_pools_the_tags(crowd):
    observed = expected = 0
    for name in NAMES:
        counts = crowd.votes.tag(name).counts.to_numpy()
        alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
        by_chance = counts.sum(axis=0).prod()
        observed, expected = observed + (1 - alpha) * by_chance, expected + by_chance
    found = diagnostics.agreement(crowd.votes)
    assert found["alpha"] == pytest.approx(1 - observed / expected)
    assert found["low"] < found["alpha"] < found["high"] < found["low"] + 0.08
    assert found[["items", "votes"]].tolist() == [600, 1800]

    by_item = crowd.table.set_index("item")
    a, b = (by_item.loc[by_item["who"] == who, NAMES] for who in (0, 1))
    a, b = (marks.to_numpy() for marks in a.align(b, join="inner"))
    by_chance = a.mean(0) * (1 - b.mean(0)) + b.mean(0) * (1 - a.mean(0))
    pair = diagnostics.pairwise_agreement(crowd.votes).loc[(0, 1)]
    assert pair["kappa"] == pytest.approx(1 - (a != b).mean(0).sum() / by_chance.sum())
    assert pair["agreement"] == pytest.approx(2 * (a * b).sum() / (a + b).sum())
    alone = Votes.from_tags(crowd.table, item="item", tags=["a"], annotator="who")
    kappa = diagnostics.pairwise_agreement(alone).loc[(0, 1), "kappa"]
    assert kappa == pytest.approx(cohen_kappa_score(a[:, 0], b[:, 0]))
    assert diagnostics.agreement(alone).equals(diagnostics.agreement(alone.tag("a")))


def test_shares_of_a_population_cover_the_mean_rates():
    covered = []
    for seed in range(5):
        data = project(n=1500, seed=seed)
        some = data.table[:700].drop(range(0, 700, 7))
        model = CalibratedEnhancer().fit(
            pd.DataFrame(data.X), read(some, None), pred_probs=data.rates**0.5
        )
        shares, truth = diagnostics.population_shares(model), data.rates.mean(axis=0)
        assert_allclose(shares["share"], truth, atol=0.05)
        covered.extend((shares["low"] <= truth) & (truth <= shares["high"]))
    assert np.mean(covered) >= 0.8


def test_the_budget_forecasts_what_more_votes_gain():
    data = project(m=6)
    turn = np.arange(len(data.table)) % 6
    models = [
        CalibratedEnhancer().fit(data.X, read(data.table[turn < m])) for m in (2, 6)
    ]
    errors = [
        loss(data.rates, m.tag_rates_) - loss(data.rates, data.rates) for m in models
    ]
    forecast = diagnostics.vote_budget(models[0], 2400)["random"]
    assert_allclose(np.ptp(forecast), np.ptp(errors), rtol=0.25)

    uneven = read(data.table[(turn < 1) | (data.table["item"] >= 100)])
    plan = diagnostics.rows_to_annotate(CalibratedEnhancer().fit(data.X, uneven), 80)
    assert plan["votes"].sum() == 80 and plan["item"].max() < 100


def test_wrong_tags_are_listed_unless_people_agree():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 8)) + 6 * (right := rng.random((500, 8)) < 0.3)
    given = right.copy()
    given[np.arange(15), np.arange(15) % 8] ^= True
    table = pd.DataFrame(given * 1, columns=NAMES).assign(item=range(500))
    table = pd.concat([table, *[table[10:100]] * 2]).sort_values("item")
    model = CalibratedEnhancer(prior=LogisticRegression()).fit(X, read(table, None))
    assert sorted(diagnostics.mislabelled_rows(model).index) == list(range(10))
