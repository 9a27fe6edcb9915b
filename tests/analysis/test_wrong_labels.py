import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.linear_model import LogisticRegression

from benchmarks.synthetic import normal_classes, with_errors
from ldl_book import CalibratedEnhancer, Votes, datasets, softmax
from ldl_book.diagnostics import mislabelled_rows, suspicious_rows
from ldl_book.teaching import change_labels
from ldl_book.teaching.trials import one_vote
from tests.released.test_pickles import PICKLES, name_of, opened

LINE = np.linspace(-1, 1, 61)


def listed(X, y, **options):
    return mislabelled_rows(CalibratedEnhancer(**options).fit(X, y))


def precision_and_recall(table, wrong):
    found = wrong[table.index].sum()
    return found / max(len(table), 1), found / wrong.sum()


@pytest.mark.parametrize(
    ("n", "c", "gap", "shares"),
    [
        (1500, 3, 1.3, None),
        (300, 3, 1.9, None),
        (1000, 2, 0.6, None),
        (1000, 2, 1.5, [0.95, 0.05]),
        (1000, 4, 1.8, [0.75, 0.15, 0.07, 0.03]),
        (1200, 40, 2.5, None),
    ],
)
def test_overlap_is_not_an_error(n, c, gap, shares):
    X, y = normal_classes(np.random.default_rng(n + c), n, c, gap, shares)
    assert len(listed(X, y, n_landmarks=50)) <= 0.01 * n


@pytest.mark.parametrize(
    ("c", "gap", "share", "paired"),
    [
        (2, 1.5, 0.1, False),
        (3, 1.9, 0.1, False),
        (3, 1.9, 0.3, False),
        (5, 2.3, 0.1, True),
        (10, 2.75, 0.02, False),
        (10, 2.75, 0.25, True),
    ],
)
def test_errors_are_found_among_classes_that_are_85_percent_apart(
    c, gap, share, paired
):
    rng = np.random.default_rng(c)
    X, right = normal_classes(rng, 2500, c, gap)
    y = with_errors(rng, right, share, paired)
    table = listed(X, y, n_landmarks=50, prior=LogisticRegression() if c > 5 else None)
    precision, recall = precision_and_recall(table, y != right)
    assert precision >= 0.6 and recall >= 0.4
    assert abs(table.chance.mean() - precision) < 0.2


@pytest.mark.parametrize(("c", "share"), [(2, 0.02), (2, 0.1), (3, 0.1)])
@pytest.mark.parametrize("n", [100, 400])
def test_errors_are_found_where_nothing_overlaps(n, c, share):
    X, right = normal_classes(np.random.default_rng(n), n, c, 30)
    y = change_labels(right, share)
    precision, recall = precision_and_recall(listed(X, y), y != right)
    assert precision == 1 and recall >= 0.8


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_clean_labels_are_left_alone_and_changed_ones_listed(load):
    X, right = load(return_X_y=True)
    assert len(listed(X, right)) <= 0.01 * len(X)
    y = change_labels(right, 0.1)
    model = CalibratedEnhancer().fit(X, y)
    table = mislabelled_rows(model)
    wrong = y != right
    assert 2 * wrong[table.index].sum() / (len(table) + wrong.sum()) >= 0.75
    assert table.chance.between(0.5, 1).all()
    ranking = suspicious_rows(model, None)
    assert table.drop(columns="chance").equals(ranking[ranking.index.isin(table.index)])


@pytest.mark.parametrize("labels_from", ["vote", "majority"])
def test_rare_errors_on_the_digits(labels_from):
    X, right = load_digits(return_X_y=True)
    y = change_labels(right, 0.02)
    table = listed(X, y, labels_from=labels_from)
    assert min(precision_and_recall(table, y != right)) >= 0.85


def test_a_few_errors_are_found_among_more_rows_than_are_sampled():
    rng = np.random.default_rng(0)
    right = rng.integers(3, size=60_000)
    chances = softmax(13 * np.eye(3)[right] + rng.normal(size=(len(right), 3)))
    y = change_labels(right, 0.0005)
    model = CalibratedEnhancer().fit(None, y, pred_probs=chances)
    assert min(precision_and_recall(mislabelled_rows(model), y != right)) > 0.9


def test_a_class_that_the_features_miss_is_not_an_error():
    X, right = normal_classes(np.random.default_rng(0), 400, 2, 6)
    y = change_labels(right, 0.1)
    y[:20] = 2
    table = listed(X, y)
    assert len(table) > 30 and 2 not in table.label.tolist()


def test_votes_that_agree_outweigh_the_features():
    counts = 5 * np.column_stack([LINE < 0, LINE >= 0])
    counts[[3, 8, 12, 50]] = [[0, 1], [0, 50], [2, 3], [1, 0]]
    assert sorted(listed(LINE, Votes.from_counts(counts)).index) == [3, 50]


@pytest.mark.parametrize("n_votes", [1, 2, 5])
def test_opinions_are_not_errors(n_votes):
    rng = np.random.default_rng(n_votes)
    X = rng.normal(size=(450, 4))
    counts = rng.multinomial(n_votes, softmax(3 * X + 1.5 * rng.normal(size=X.shape)))
    assert len(listed(X, Votes.from_counts(counts))) <= 4


def test_the_list_agrees_with_the_consensus():
    rng = np.random.default_rng(0)
    X, right = normal_classes(rng, 450, 3, 3.5)
    answers = np.column_stack([with_errors(rng, right, s) for s in (0.01, 0.02, 0.4)])
    answers = np.where(rng.random(answers.shape) < [0.7, 0.7, 0], np.nan, answers)
    model = CalibratedEnhancer().fit(X, Votes.from_annotators(answers))
    table = mislabelled_rows(model)
    agreed = model.classes_[model.consensus_[table.index].argmax(axis=1)]
    assert len(table) > 30 and (agreed != table.label).all()


def test_known_shares_uphold_a_label():
    y, known = (LINE < 0) * 1, np.full((61, 2), np.nan)
    y[[3, 6]], known[3] = 0, [9, 1]
    assert mislabelled_rows(
        CalibratedEnhancer().fit(LINE, y, known)
    ).index.tolist() == [6]


def test_a_rating_one_step_off_is_not_a_wrong_label():
    rng, x = np.random.default_rng(0), np.linspace(0, 6, 600)
    ratings = (x + rng.normal(0, 0.7, 600)).round().clip(0, 6).astype(int)
    assert listed(x, ratings, ordered=True).empty
    reversed_rows = [20, 70, 530, 580]
    ratings[reversed_rows] = 6 - ratings[reversed_rows]
    found = listed(x, ratings, ordered=True).index
    assert set(reversed_rows) <= set(found) and len(found) <= 4 + 6


def test_wrong_tags_are_listed_but_a_tag_that_is_merely_rare_is_not():
    x = np.linspace(-1, 1, 300)
    L = np.column_stack([x < 0.3, x > -0.3, np.arange(300) % 37 == 5])
    L[10, 1] = L[290, 0] = True
    assert sorted(listed(x, L).index) == [10, 290]


def test_uncertain_tags_are_not_errors():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(450, 4))
    L = 2 * X @ rng.normal(size=(4, 12)) - 2 + rng.logistic(size=(450, 12)) > 0
    assert len(listed(X, L)) <= 4


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
@pytest.mark.parametrize(
    "path",
    [p for p in PICKLES if name_of(p) in ("vote", "majority", "threshold", "base")],
    ids=lambda p: f"{p.parent.name}-{name_of(p)}",
)
def test_a_released_pickle_gets_chances(path):
    table = mislabelled_rows(opened(path)[0]["model"])
    assert list(table) == ["suspicion", "label", "alternative", "chance"]
    assert table.chance.between(0.5, 1).all()


def test_the_music(fetched):
    music = fetched(datasets.fetch_crowd, "music")
    genres, counts = music.L.argmax(axis=1), music.votes
    assert len(listed(music.X, genres)) <= 7
    y = change_labels(genres, 0.1)
    precision, recall = precision_and_recall(listed(music.X, y), y != genres)
    assert precision >= 0.6 and recall >= 0.4
    y = one_vote(counts / counts.sum(axis=1, keepdims=True)).argmax(axis=1)
    assert min(precision_and_recall(listed(music.X, y), y != genres)) > 0.7


def test_features_that_say_almost_nothing_accuse_no_row(fetched):
    yeast = fetched(datasets.fetch_benchmark, "Yeast_spo5")
    assert listed(yeast.X, yeast.D.argmax(axis=1)).empty


def test_one_machine_s_errors_are_not_blamed_on_the_labels():
    rng = np.random.default_rng(0)
    right = rng.integers(3, size=1000)

    def with_slips():
        return (right + (rng.random(1000) < 0.1) * rng.integers(1, 3, 1000)) % 3

    answers = {name: with_slips() for name in "abc"}

    def found(y, names):
        machines = {name: answers[name] for name in names}
        return mislabelled_rows(CalibratedEnhancer().fit(None, y, machines=machines))

    assert found(right, "a").empty and found(right, "abc").empty
    given = with_slips()
    assert min(precision_and_recall(found(given, "abc"), given != right)) > 0.7
