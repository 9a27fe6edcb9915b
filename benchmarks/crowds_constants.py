"""Choose the annotator model's constants, leaving out one real crowd at a time.

`python -m benchmarks.crowds_constants` writes results/annotators_constants.csv in about a
minute. A crowd's row holds the constants that did best on the others, and its own scores with them.
"""

from itertools import product
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from ldl_book import CalibratedEnhancer, Votes, datasets
from ldl_book.model.annotators import answers
from ldl_book.teaching.crowds import NAMED_CROWDS, baselines, fit_named, score_consensus

# Above 0.04, UNSEEN_ERROR makes the consensus too unsure of crowds that do err independently.
GRID = {
    "MIN_PSEUDOCOUNT": (5.0, 8.0, 12.0),
    "CORRELATION_FACTOR": (1.0, 2.0, 3.0, 4.0),
    "UNSEEN_ERROR": (0.01, 0.02, 0.04),
}


def scores(name: str) -> pd.DataFrame:
    """Mark the consensus of one crowd under each choice of the constants."""
    data = datasets.fetch_crowd(name, download=False)
    table, right = data.answers, data.L.argmax(axis=1)
    votes = Votes.from_table(table, item="item", label="label", annotator="annotator")
    prior = None
    if data.X.shape[1]:
        prior = pd.DataFrame(fit_named(table, data.X, named=False).prior_)
    shares = score_consensus(table, right, baselines(table)["shares"])
    rows = []
    for values in product(*GRID.values()):
        constants = dict(zip(GRID, values, strict=True))
        with patch.multiple(answers, **constants):
            model = CalibratedEnhancer().fit(None, votes, pred_probs=prior)
        found = score_consensus(table, right, model.consensus_)
        relative = found["log_loss"] / shares["log_loss"]
        rows.append(
            {**constants, "accuracy": found["accuracy"], "relative_loss": relative}
        )
    return pd.DataFrame(rows)


def main() -> None:
    """Write the table. Its last row is the choice of all the crowds together."""
    found = {name: scores(name) for name in NAMED_CROWDS}
    total, rows = sum(found.values()), {}
    for name, own in found.items():
        rows[name] = own.loc[(total - own)["relative_loss"].idxmin()]
    rows["all"] = (total / len(found)).loc[total["relative_loss"].idxmin()]
    table = pd.DataFrame(rows).T.rename_axis("dataset")
    table.to_csv(
        Path(__file__).parent / "results/annotators_constants.csv", float_format="%.4g"
    )
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
