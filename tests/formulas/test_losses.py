import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats

from ldl_book import metrics
from ldl_book.formulas.losses import cross_entropy


@given(st.integers(0, 10_000), st.integers(1, 8), st.integers(2, 6))
def test_is_entropy_plus_divergence(seed, n, c):
    D, P = np.random.default_rng(seed).dirichlet(np.ones(c), size=(2, n))
    entropy = stats.entropy(D, axis=1).mean()
    assert_allclose(cross_entropy(D, P), entropy + metrics.kl_divergence(D, P))
    assert_allclose(cross_entropy(D, D), entropy)


def test_zero_shares_need_no_clipping():
    with np.errstate(all="raise"):
        assert str(cross_entropy([1, 0], [1, 0])) == "0.0"
        assert cross_entropy([1, 0], [0, 1]) == np.inf
        assert_allclose(cross_entropy([1, 0], [1e-300, 1]), 300 * np.log(10))


@pytest.mark.parametrize("form", [np.float32, pd.DataFrame, sparse.csr_array])
def test_accepts_any_matrix(form):
    D, P = np.array([[1, 0], [0.5, 0.5]]), np.array([[0.25, 0.75], [0.5, 0.5]])
    assert_allclose(cross_entropy(form(D), form(P)), 1.5 * np.log(2), rtol=1e-12)


@pytest.mark.parametrize(
    ("D", "P", "message"),
    [
        ([[1, 0], [0, 1]], [[0.5, 0.5]], "D_true has shape"),
        ([[3, 1]], [[0.5, 0.5]], "Row 0 of D_true sums to 4"),
        ([[1, 0]], [[2.0, -1.0]], "D_pred contains the negative value"),
        ([[1, 0]], [[np.nan, 1]], "D_pred contains NaN at row 0, column 0"),
    ],
)
def test_bad_input_is_named(D, P, message):
    with pytest.raises(ValueError, match=message):
        cross_entropy(D, P)


def test_data_frames_are_matched_by_name():
    D = pd.DataFrame([[1.0, 0.0]], columns=["cat", "dog"])
    P = pd.DataFrame([[0.75, 0.25]], columns=["dog", "cat"])
    assert_allclose(cross_entropy(D, P), np.log(4))
    with pytest.raises(ValueError, match="Rename them"):
        cross_entropy(D, P.rename(columns={"dog": "fox"}))
