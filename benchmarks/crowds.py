"""Suites on named annotators: crowd-kit's and cleanlab's answers, and the time beside them."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import HERE
from benchmarks.priors import Rows, timed
from ldl_book import datasets
from ldl_book.teaching.crowds import (
    NAMED_CROWDS,
    fit_named,
    score_consensus,
    simulated_answers,
)


def rival(method: str, answers: pd.DataFrame, chances: Any = ()) -> dict[str, Any]:
    """Run one of the worker's methods."""
    with tempfile.TemporaryDirectory() as name:
        np.savez(Path(name, "input.npz"), votes=answers.to_numpy(), chances=chances)
        command = [os.environ["PEERS_PYTHON"], HERE / "crowds_worker.py", method, name]
        subprocess.run(command, check=True)
        return dict(np.load(Path(name, "answer.npz")))


def peers_crowds() -> Rows:
    """Mark the rivals on the five real crowds."""
    for name in NAMED_CROWDS:
        data = datasets.fetch_crowd(name, download=False)
        results = {"Dawid–Skene": rival("Dawid–Skene", data.answers)}
        if data.X.shape[1]:
            chances = fit_named(data.answers, data.X).prior_
            results["CROWDLAB"] = rival("CROWDLAB", data.answers, chances)
        for method, found in results.items():
            scores = score_consensus(
                data.answers, data.L.argmax(axis=1), found["consensus"], found["scores"]
            )
            if method == "CROWDLAB":
                del scores["log_loss"]
            yield {"dataset": name, "method": method, **scores}


def annotators() -> Rows:
    """Time a million votes from the table onwards, beside crowd-kit's `fit`."""
    rng = np.random.default_rng(0)
    # Each case: the annotators, their least accuracy, the labels, and the votes an item.
    cases = {
        "careful": (1000, 0.4, 5, 5),
        "noisy": (10_000, 0.2, 5, 3),
        "wide": (10_000, 0.4, 100, 5),
    }
    for name, (n_annotators, least, c, n_votes) in cases.items():
        accuracy = rng.uniform(least, 0.9, n_annotators)
        answers, right = simulated_answers(10**6 // n_votes, n_votes, accuracy, c, rng)
        case = {"case": name, "annotators": n_annotators, "labels": c}
        model, seconds = timed(partial(fit_named, answers))
        found = score_consensus(
            answers, right, model.consensus_, model.annotators_["reliability"]
        )
        yield {**case, "side": "ldl-book", "seconds": seconds, **found}
        if c == 5:
            theirs = rival("Dawid–Skene", answers)
            found = score_consensus(
                answers, right, theirs["consensus"], theirs["scores"]
            )
            yield {
                **case,
                "side": "crowd-kit",
                "seconds": float(theirs["seconds"]),
                **found,
            }
