"""Run a rival on named votes, in the peers' environment: ``python crowds_worker.py METHOD FOLDER``.

FOLDER holds ``input.npz``, with a row of item, annotator and label for each vote in `votes`,
and perhaps a classifier's `chances`. It gets ``answer.npz``.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd


def dawid_skene(table: pd.DataFrame, chances: np.ndarray) -> dict[str, object]:
    """Run crowd-kit's Dawid-Skene; an annotator's score is their agreement with it."""
    from crowdkit.aggregation import DawidSkene

    start = time.perf_counter()
    model = DawidSkene().fit(table)
    seconds = time.perf_counter() - start
    consensus = model.probas_.sort_index().sort_index(axis=1).to_numpy()
    hits = pd.Series(consensus[table["task"], table["label"]])
    scores = hits.groupby(table["worker"]).mean()
    return {"consensus": consensus, "scores": scores, "seconds": seconds}


def crowdlab(table: pd.DataFrame, chances: np.ndarray) -> dict[str, object]:
    """Run cleanlab's CROWDLAB, which returns only the consensus labels."""
    from cleanlab.multiannotator import get_label_quality_multiannotator

    wide = table.pivot(index="task", columns="worker", values="label")
    found = get_label_quality_multiannotator(wide, chances, verbose=False)
    labels = found["label_quality"]["consensus_label"].to_numpy(int)
    scores = found["annotator_stats"]["annotator_quality"].sort_index()
    return {"consensus": np.eye(chances.shape[1])[labels], "scores": scores}


if __name__ == "__main__":
    method, folder = (
        {"Dawid–Skene": dawid_skene, "CROWDLAB": crowdlab}[sys.argv[1]],
        Path(sys.argv[2]),
    )
    given = np.load(folder / "input.npz")
    table = pd.DataFrame(given["votes"], columns=["task", "worker", "label"])
    np.savez(folder / "answer.npz", **method(table, given["chances"]))
