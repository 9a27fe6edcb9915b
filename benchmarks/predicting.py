"""The memory and time of `ldl-book predict` on a million rows, as a whole process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.exports import OURS
from benchmarks.priors import Rows

FIT = "-l label --item task --annotator worker --text post -q -o - --save"
CHUNK = 20_000  # A child's peak counts this process's memory, which must stay small.


def write_rows(path: Path, n_items: int, n_votes: int) -> None:
    """Write items of 15 made-up words and 8 numbers; an item's votes lie far apart."""
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnopqrst"), (20_000, 6))
    words = np.array(list(map("".join, letters)), object)
    for vote in range(max(n_votes, 1)):
        for start in range(0, n_items, CHUNK):
            rng, n = np.random.default_rng(start), min(CHUNK, n_items - start)
            X, picks = rng.normal(size=(n, 8)), rng.zipf(1.2, (n, 15)) % len(words)
            rows = pd.DataFrame(X.round(4)).add_prefix("x")
            rows["task"] = [f"t{i}" for i in range(start, start + n)]
            rows["post"] = list(map(" ".join, words[picks]))
            if n_votes:
                rng = np.random.default_rng([start, vote + 1])
                rows["worker"] = rng.integers(10, size=n) + 10 * vote
                rows["label"] = (X[:, :3] + rng.normal(size=(n, 3))).argmax(axis=1)
            rows.to_csv(path, mode="a", header=not path.exists(), index=False)


def predicting(n_rows: int = 10**6) -> Rows:
    """Predict a row for each item, and then a row for each of four votes an item."""
    command = [sys.executable, "-c", OURS]
    with tempfile.TemporaryDirectory() as name:
        old, model = Path(name, "old.csv"), Path(name, "model.ldl")
        write_rows(old, 500, 4)
        fit = [*command, "enhance", old, *FIT.split(), model]
        subprocess.run(fit, check=True, stdout=subprocess.DEVNULL)
        for n_votes in (0, 4):
            new, result = Path(name, f"{n_votes}.csv"), Path(name, "result.csv")
            write_rows(new, n_rows // max(n_votes, 1), n_votes)
            arguments = [*command, "predict", model, new, "-q", "-o", result]
            _, status, usage = os.wait4(
                os.spawnv(os.P_NOWAIT, command[0], arguments), 0
            )
            if status:
                raise subprocess.CalledProcessError(status, arguments)
            yield {
                "rows": n_rows,
                "votes_an_item": n_votes,
                "file_mb": new.stat().st_size / 1e6,
                "cpu_seconds": usage.ru_utime + usage.ru_stime,
                "peak_mb": usage.ru_maxrss
                * (1 if sys.platform == "darwin" else 1024)
                / 1e6,
            }
