"""Time a fit to sets of tags, with more items, more tags and more people on an item."""

import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, rel_entr

from ldl_book import CalibratedEnhancer, Votes

# Items, tags, and people on an item. Each has a partner that differs fourfold in one of them.
SIZES = ((100_000, 100, 3), (25_000, 100, 3), (100_000, 25, 3), (25_000, 100, 12))


def _fit(n: int, c: int, m: int) -> dict[str, Any]:
    """Fit to 32 features that explain a part of the rates, and named people's tags."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 32))
    causes = np.hstack([0.3 * X[:, :8], 0.6 * rng.normal(size=(n, 5))])
    rates = expit(causes @ rng.normal(size=(13, c)) - np.linspace(3, 7, c))
    table = pd.concat(
        pd.DataFrame(rng.random((n, c)) < rates).assign(
            item=np.arange(n), who=rng.integers(60, size=n) * m + turn
        )
        for turn in range(m)
    )
    start = time.perf_counter()
    votes = Votes.from_tags(table, item="item", tags=range(c), annotator="who")
    found = CalibratedEnhancer().fit(X, votes).tag_rates_
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    error = rel_entr(rates, found) + rel_entr(1 - rates, 1 - found)
    sizes = {"items": n, "tags": c, "people": m}
    return sizes | {"seconds": seconds, "gigabytes": peak, "kl_per_tag": error.mean()}


def tags() -> Iterator[dict[str, Any]]:
    """Run each size in a process of its own, whose peak memory includes the input."""
    for size in SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            yield pool.submit(_fit, *size).result()
