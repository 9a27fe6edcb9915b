import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import NotFittedError

from ldl_book.learners.linear import SoftmaxClassifier

X = np.array([[0.0], [1.0], [2.0]])
VOTES = pd.DataFrame({"low": [9, 6, 1], "high": [1, 4, 9]})


@pytest.fixture
def model():
    return SoftmaxClassifier(C=100).fit(X, VOTES)


def test_a_data_frame_names_the_classes_in_its_own_order(model):
    assert model.classes_.tolist() == ["low", "high"]
    assert model.predict(X).tolist() == ["low", "low", "high"]


@pytest.mark.parametrize(
    "y", [VOTES, VOTES[["high", "low"]], VOTES.to_numpy(), sparse.csr_array(VOTES)]
)
def test_score_is_the_share_of_votes_that_agree(model, y):
    assert_allclose(model.score(X, y), 24 / 30)
    assert_allclose(model.score(X, y, sample_weight=[0, 1, 2]), 24 / 30)
    assert_allclose(model.score(X, y, sample_weight=[0, 1, 0]), 0.6)


def test_score_matches_classes_by_name(model):
    assert_allclose(model.score(X, ["low", "unseen", "high"]), 2 / 3)
    assert_allclose(model.score(X, ["high"] * 3), 1 / 3)
    with pytest.raises(ValueError, match="3 columns but the learner has 2"):
        model.score(X, np.eye(3))


def test_score_refuses_labels_that_could_never_match(model):
    with pytest.raises(ValueError, match="Encode y as it was encoded for fit"):
        model.score(X, [0, 0, 1])
    with pytest.raises(ValueError, match="Rename them"):
        model.score(X, VOTES.rename(columns=str.upper))


@pytest.mark.parametrize("y", [VOTES, VOTES.to_numpy(), pd.DataFrame(VOTES.to_numpy())])
def test_score_pairs_unnamed_columns_by_position(y):
    assert_allclose(SoftmaxClassifier().fit(X, VOTES.to_numpy()).score(X, y), 24 / 30)


def test_default_column_numbers_are_not_classes():
    model = SoftmaxClassifier(C=100).fit(X, [1, 1, 2])
    assert_allclose(model.score(X, pd.DataFrame(VOTES.to_numpy())), 24 / 30)


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        (VOTES, [1, 1], r"sample_weight has shape \(2,\) but y has 3 rows"),
        (VOTES, [1, -1, 1], "sample_weight is negative at row 1"),
        (VOTES, [1, np.nan, 1], "sample_weight contains NaN at position 1"),
        (VOTES, [0, 0, 0], "weight of zero"),
        (0 * VOTES, None, "no votes"),
        (-VOTES, None, "negative value -9 at row 0, column 0"),
        (VOTES, [1e308] * 3, "too large to add up"),
        (np.full((3, 2), 1e308), None, "too large to add up"),
        (("low", np.nan, "high"), None, "y contains NaN or None at row 1"),
        (VOTES[:2], None, "X has 3 rows but y has 2"),
    ],
)
def test_a_refused_fit_says_why_and_forgets_the_last(model, y, weights, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y, sample_weight=weights)
    with pytest.raises(NotFittedError):
        model.predict(X)
