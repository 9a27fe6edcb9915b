import numpy as np
import pytest
import scipy.special
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from ldl_book import log_softmax, softmax

inf = np.inf


@given(
    arrays(float, array_shapes(max_dims=3), elements=st.floats(-1e4, 1e4)),
    st.floats(0.01, 100),
)
def test_agrees_with_scipy_and_leaves_its_input(scores, T):
    scores.flags.writeable = False
    with np.errstate(all="raise"):
        p, logs = softmax(scores, temperature=T), log_softmax(scores, temperature=T)
    assert_allclose(p, scipy.special.softmax(scores / T, axis=-1), atol=1e-9)
    assert_allclose(logs, scipy.special.log_softmax(scores / T, axis=-1), atol=1e-9)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([1, 1, inf], [0, 0, 1]),
        ([0, -inf], [1, 0]),
        ([inf, -inf, inf], [0.5, 0, 0.5]),
        ([[inf, 0], [0, 0]], [[1, 0], [0.5, 0.5]]),
        ([1.7e308, -1.7e308], [1, 0]),
        (np.array([0, 0], dtype=np.uint8), [0.5, 0.5]),
    ],
)
def test_extreme_scores(scores, expected):
    scores = np.asarray(scores)
    scores.flags.writeable = False
    with np.errstate(all="raise"):
        assert_array_equal(softmax(scores), expected)
    assert_allclose(np.exp(log_softmax(scores)), expected)


def test_log_softmax_keeps_a_share_near_one():
    assert_allclose(log_softmax([40, 0])[0], -4.25e-18, rtol=1e-3)


def test_float32_stays_float32_at_any_temperature():
    scores = np.array([2, 1], dtype=np.float32)
    assert log_softmax(scores).dtype == softmax(scores).dtype == np.float32
    assert softmax(scores, temperature=1e-60).tolist() == [1, 0]


@pytest.mark.parametrize("function", [softmax, log_softmax])
@pytest.mark.parametrize(
    ("scores", "temperature", "message"),
    [
        ([[0, 0], [-inf, -inf]], 1, "row 1.*rules out every class"),
        ([[0, np.nan]], 1, "NaN at row 0, column 1"),
        ([], 1, "at least one class"),
        (3.0, 1, "at least one class"),
        ([1j], 1, "real numbers"),
        ([0, 1], 0, "temperature"),
        ([0, 1], np.nan, "temperature"),
    ],
)
def test_bad_input_is_named(function, scores, temperature, message):
    with pytest.raises(ValueError, match=message):
        function(scores, temperature=temperature)
