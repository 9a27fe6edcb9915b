"""Suites for `enhance`: its prior beside a user's classifier, and its cost at scale."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import xlogy
from sklearn.model_selection import cross_val_predict

from benchmarks.measure import make_sheet
from benchmarks.synthetic import CASES, embeddings
from ldl_book import CalibratedEnhancer, Votes, metrics

Rows = Iterator[dict[str, Any]]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """Return the result of `work`, and the time of that one run."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def marks(chances: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """Mark held-out probabilities of classes, or of tags."""
    if y.ndim == 2:
        chances = chances.clip(1e-12, 1 - 1e-12)
        losses = -xlogy(y, chances) - xlogy(1 - y, 1 - chances)
        return {"accuracy": np.mean((chances > 0.5) == y), "log_loss": losses.mean()}
    right, own = chances.argmax(axis=1) == y, chances[np.arange(len(y)), y]
    return {
        "accuracy": right.mean(),
        "mean_recall": np.mean(np.bincount(y, right) / np.bincount(y)),
        "log_loss": -np.log(own.clip(1e-12)).mean(),
    }


def prior() -> Rows:
    """Time the whole `fit` beside the rival's five-fold `cross_val_predict`."""
    for name, (make, rival) in CASES.items():
        X, y = make()
        model, seconds = timed(partial(CalibratedEnhancer().fit, X, y))
        yield {"case": name, "side": "ldl-book", "seconds": seconds} | marks(
            model.prior_, y
        )
        chances, seconds = timed(
            partial(cross_val_predict, rival, X, y, cv=5, method="predict_proba")
        )
        side = type(getattr(rival, "estimator", rival)).__name__
        yield {"case": name, "side": side, "seconds": seconds} | marks(chances, y)


def votes() -> Rows:
    """Fit the sheet with one vote a row and with five, and many classes for their memory."""
    for n_rows, n_votes in [(30_000, 1), (1_000_000, 1), (1_000_000, 5)]:
        data = make_sheet(n_rows)
        counts = np.random.default_rng(1).multinomial(n_votes, data.D)
        fit = partial(CalibratedEnhancer().fit, data.X, Votes.from_counts(counts))
        model, seconds = timed(fit)
        yield {
            "case": "sheet",
            "rows": n_rows,
            "votes": n_rows * n_votes,
            # The scaling suite times single votes.
            "seconds": seconds if n_votes > 1 else None,
            "prior_kl": metrics.kl_divergence(data.D, model.prior_),
            "kl_divergence": metrics.kl_divergence(data.D, model.label_distributions_),
        }
    X, y = embeddings(400_000, 64, 100)
    tracemalloc.start()
    result = CalibratedEnhancer().fit_transform(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield {
        "case": "100 classes",
        "rows": len(y),
        "votes": len(y),
        "result_mb": result.nbytes / 1e6,
        "allocated_mb": peak / 1e6,
    }
