"""The accuracy that the book claims for `enhance`, recomputed from the data."""

import numpy as np
import pytest

from ldl_book import datasets, metrics
from ldl_book.analysis.validation import tuned_baseline
from ldl_book.model.estimator import CalibratedEnhancer
from ldl_book.teaching.trials import majority, one_vote

pytestmark = pytest.mark.slow


def with_known_rows(enhancer, D, count, measure):
    scores = []
    for seed in range(10):
        shown, rest = np.split(np.random.default_rng(seed).permutation(len(D)), [count])
        result = enhancer.fit_.uncalibrated.calibrate(shown, D[shown]).distributions()
        scores.append(measure(D[rest], result[rest]))
    return np.mean(scores)


def test_below_the_best_published_chebyshev(benchmark_set):
    data, published = benchmark_set, datasets.load_published_results()
    rows = (published.dataset == data.name) & (published.metric == "chebyshev")
    best = published.value[rows].min()
    enhancer = CalibratedEnhancer("threshold").fit(data.X, data.L)
    assert metrics.chebyshev(data.D, enhancer.label_distributions_) < best
    assert with_known_rows(enhancer, data.D, 30, metrics.chebyshev) < best


@pytest.mark.parametrize(
    ("fetch", "rule", "ratio"),
    [
        (datasets.fetch_vowels, "vote", 0.45),
        (datasets.fetch_vowels, "majority", 0.65),
        (datasets.fetch_colors, "vote", 0.2),
        (datasets.fetch_colors, "majority", 0.1),
    ],
)
def test_far_below_label_smoothing_on_real_votes(fetched, fetch, rule, ratio):
    data = fetched(fetch)
    L = one_vote(data.D, 1) if rule == "vote" else majority(data.D)
    enhancer = CalibratedEnhancer(rule).fit(data.X, L)
    if rule == "vote":
        error = metrics.kl_divergence(data.D, enhancer.label_distributions_)
    else:
        error = with_known_rows(enhancer, data.D, 50, metrics.kl_divergence)
    smoothing = tuned_baseline("label smoothing", L, data.D)(L)
    assert error <= ratio * metrics.kl_divergence(data.D, smoothing)
