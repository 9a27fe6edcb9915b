"""Suites that compare our answers with cleanlab's. They measure accuracy, not time."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits

from benchmarks.measure import HERE
from ldl_book import CalibratedEnhancer, datasets, diagnostics
from ldl_book.teaching.trials import one_vote
from ldl_book.teaching.worth import CROWDS, N_SHUFFLES, market

Rows = Iterator[dict[str, Any]]


def cleanlab(task: str, labels: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Run one of the worker's tasks."""
    with tempfile.TemporaryDirectory() as name:
        np.savez(Path(name, "input.npz"), labels=labels, chances=chances)
        command = [os.environ["PEERS_PYTHON"], HERE / "cleanlab_worker.py", task, name]
        subprocess.run(command, check=True)
        return np.load(Path(name, "answer.npy"))


def noisy_labels(seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each case's name, features, given labels and right labels."""
    rng, vowels = np.random.default_rng(seed), datasets.fetch_vowels(download=False)
    heard = one_vote(vowels.D, seed).argmax(axis=1)
    yield "vowels, one listener", vowels.X, heard, vowels.L.argmax(axis=1)
    music = datasets.fetch_crowd("music", download=False)
    X, counts, genres = music.X, music.votes, music.L.argmax(axis=1)
    picks = one_vote(counts / counts.sum(axis=1, keepdims=True), seed).argmax(axis=1)
    yield "music, one vote", X, picks, genres
    yield "music, majority", X, (counts + rng.random(counts.shape)).argmax(1), genres
    yield "music, true genres", X, genres, genres
    X, digit = load_digits(return_X_y=True)
    draws, other = rng.random(len(X)), (digit + rng.integers(1, 10, len(X))) % 10
    for share in (0, 0.03, 0.1, 0.3):
        changed = np.where(draws < share, other, digit)
        yield f"digits, {share:.0%} at random", X, changed, digit
    following = np.where(draws < 0.15, (digit + 1) % 10, digit)
    yield "digits, 15% to the next digit", X, following, digit


def cleanlab_issues() -> Rows:
    """Give the F1 of both lists of wrong labels, or their length if no label is wrong."""
    for seed in range(N_SHUFFLES):
        for case, X, given, right in noisy_labels(seed):
            model, wrong = (
                CalibratedEnhancer(random_state=seed).fit(X, given),
                given != right,
            )
            ours = np.isin(np.arange(len(X)), diagnostics.mislabelled_rows(model).index)
            lists = {
                "ldl-book": ours,
                "cleanlab": cleanlab("issues", given, model.prior_),
            }
            yield {"case": case, "seed": seed, "wrong": wrong.mean()} | {
                side: 2 * wrong[listed].sum() / (listed.sum() + wrong.sum())
                if wrong.any()
                else listed.mean()
                for side, listed in lists.items()
            }


def cleanlab_votes() -> Rows:
    """Mark CROWDLAB, at the better of its two settings, as the chapter on votes does."""
    for name, seed in product(CROWDS, range(N_SHUFFLES)):
        shop = market(name, seed)
        for k in range(2, 6):  # it refuses single votes
            results = cleanlab("crowdlab", shop.picks[:, :k], shop.logistic(k))
            kl = min(map(shop.error, results))
            yield {
                "dataset": f"{name}/{seed}",
                "method": "CROWDLAB",
                "votes": k,
                "kl": kl,
            }
