"""Suites that compare our answers with cleanlab's. They measure accuracy, not time."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from benchmarks.measure import HERE
from ldl_book import CalibratedEnhancer, Votes, datasets, diagnostics
from ldl_book.datasets.download import RemoteFile
from ldl_book.teaching.trials import one_vote
from ldl_book.teaching.worth import CROWDS, N_SHUFFLES, market

Rows = Iterator[dict[str, Any]]
# Rodrigues, Pereira and Ribeiro's (2013) music genres, in a copy kept by other authors.
MUSIC = (
    "https://raw.githubusercontent.com/shahanaibrahimosu/end-to-end-crowdsourcing/"
    "7653680c475ba8faa5d4a7b104b42a2a5204cef9/data/Music/"
)
MUSIC_FILES = {
    "mturk_answers.csv": "07c7485ca27f7a0ab69e4dd014d329644a495e4dda498970b65ed1a173f0606a",
    "music_genre_gold.csv": "28cd73e9bf555e5847de0b0fc4c4998264d4a272d657c452edf2c93c206bda64",
}


def cleanlab(task: str, labels: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Run one of the worker's tasks."""
    with tempfile.TemporaryDirectory() as name:
        np.savez(Path(name, "input.npz"), labels=labels, chances=chances)
        command = [os.environ["PEERS_PYTHON"], HERE / "cleanlab_worker.py", task, name]
        subprocess.run(command, check=True)
        return np.load(Path(name, "answer.npy"))


def music() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the clips' features, votes and true genres."""
    answers, clips = (
        pd.read_csv(RemoteFile(MUSIC + name, sha256).locate(download=True))
        for name, sha256 in MUSIC_FILES.items()
    )
    votes = Votes.from_table(answers, item="Input.song", label="Answer.pred_label")
    counts = votes.counts.loc[clips.pop("id")]
    genres = counts.columns.get_indexer(clips.pop("class"))
    return clips.to_numpy(), counts.to_numpy(), genres


def noisy_labels(seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each case's name, features, given labels and right labels."""
    rng, vowels = np.random.default_rng(seed), datasets.fetch_vowels(download=False)
    heard = one_vote(vowels.D, seed).argmax(axis=1)
    yield "vowels, one listener", vowels.X, heard, vowels.L.argmax(axis=1)
    X, counts, genres = music()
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
