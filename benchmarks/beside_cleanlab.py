"""Suites that compare our answers with cleanlab's. They measure accuracy, not time."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import HERE
from ldl_book.teaching.worth import CROWDS, N_SHUFFLES, shuffled_crowd

Rows = Iterator[dict[str, Any]]


def cleanlab(task: str, labels: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Run one of the worker's tasks."""
    with tempfile.TemporaryDirectory() as name:
        np.savez(Path(name, "input.npz"), labels=labels, chances=chances)
        command = [os.environ["PEERS_PYTHON"], HERE / "cleanlab_worker.py", task, name]
        subprocess.run(command, check=True)
        return np.load(Path(name, "answer.npy"))


def cleanlab_votes() -> Rows:
    """Mark CROWDLAB, at the better of its two settings, as the chapter on votes does."""
    for name, seed in product(CROWDS, range(N_SHUFFLES)):
        crowd = shuffled_crowd(name, seed)
        for k in range(2, 6):  # it refuses single votes
            results = cleanlab("crowdlab", crowd.first_votes[:, :k], crowd.logistic(k))
            kl = min(map(crowd.error, results))
            yield {
                "dataset": f"{name}/{seed}",
                "method": "CROWDLAB",
                "votes": k,
                "kl": kl,
            }
