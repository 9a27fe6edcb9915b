"""Rewrite the timings, and the comparisons with peers: ``python -m benchmarks.run [SUITE ...]``.

Run it on a quiet machine, with the data present. The suites are listed in `SUITES`.
"""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.beside_cleanlab import cleanlab_votes
from benchmarks.crowds import annotators, peers_crowds
from benchmarks.exports import exports
from benchmarks.later import later
from benchmarks.machines import machines
from benchmarks.measure import HERE, make_noise, make_sheet, measure, measure_and_answer
from benchmarks.population import peers_population
from benchmarks.predicting import predicting
from benchmarks.priors import prior, votes
from benchmarks.tags import tags
from benchmarks.wrong_labels import cleanlab_issues
from ldl_book import datasets, metrics
from ldl_book.numerics.distances import Frame
from ldl_book.numerics.neighbors import exact_search, nearest_neighbors, recall
from ldl_book.teaching.tables import stored_table

Rows = Iterator[dict[str, Any]]
ENHANCE = "{}.fit_transform(X, L)"
LEARN = "{}.fit(X, D).{}(X)"

# Each case: the data set, our call, and PyLDL's at its defaults.
BESIDE_PYLDL = {
    # PyLDL's ML uses c neighbours, so ours is given as many: the objectives then compare.
    "LM": ("Yeast_spoem", ENHANCE.format("LM(n_neighbors=2)"), ENHANCE.format("ML()")),
    "LP, full graph": (
        "Yeast_alpha",
        ENHANCE.format("LP(n_neighbors=None, bandwidth=1.0)"),
        ENHANCE.format("LP()"),
    ),
    "GLLE": ("Yeast_alpha", ENHANCE.format("GLLE()"), ENHANCE.format("GLLE()")),
    "KM": ("Yeast_alpha", ENHANCE.format("KM()"), ENHANCE.format("KM()")),
    "FCM": ("Yeast_alpha", ENHANCE.format("FCM()"), ENHANCE.format("FCM()")),
    "linear softmax": (
        "SBU_3DFE",
        LEARN.format("SoftmaxClassifier(C=np.inf)", "predict_proba"),
        LEARN.format("SA_BFGS()", "predict"),
    ),
}
AT_SCALE = {
    **{name: ENHANCE.format(f"{name}()") for name in ("LP", "GLLE", "FCM", "KM", "LM")},
    "enhance": "enhance(X, L.argmax(axis=1), random_state=0)",
    "kernel": "KernelSoftmaxClassifier().fit(X, L).predict_proba(X)",
}
# Each method: a call, and the values to put in it, from the most exact to the least.
APPROXIMATIONS = {
    "LP": (
        "LP(normalize='sum').fit_transform(X, L, graph=neighbor_graph(X, search={!r}))",
        {"exact search": "exact", "approximate search": "approximate"},
    ),
    "GLLE": (
        ENHANCE.format("GLLE(n_landmarks={}, normalize='sum')"),
        {f"{count} landmarks": count for count in (2000, 500, 100)},
    ),
    # With one label per row, dividing by the sum would give back the hard label.
    "KM": (
        ENHANCE.format("KM(n_landmarks={})"),
        {"exact": None, "500 landmarks": 500, "100 landmarks": 100},
    ),
    "kernel": (
        "KernelSoftmaxClassifier(n_landmarks={}).fit(X, L).predict_proba(X)",
        {f"{count} landmarks": count for count in (1000, 500, 100)},
    ),
}


def peers() -> Rows:
    """Time our methods beside PyLDL's and scikit-learn's."""
    for case, (name, ours, theirs) in BESIDE_PYLDL.items():
        data = datasets.fetch_benchmark(name, download=False)
        yield {"case": case, **measure("ldl-book", ours, data, n_runs=7)}
        yield {"case": case, **measure("PyLDL", theirs, data, n_runs=3)}
    data, case = make_sheet(100_000), "LP, 100,000 rows"
    # LabelSpreading divides by the sum, which costs what our default softmax does.
    ours = ENHANCE.format("LP(normalize='sum')")
    theirs = (
        "LabelSpreading(kernel='knn').fit(X, L.argmax(axis=1)).label_distributions_"
    )
    yield {"case": case, **measure("ldl-book", ours, data, n_runs=3)}
    yield {"case": case, **measure("scikit-learn", theirs, data, n_runs=3)}


def scaling() -> Rows:
    """Time each method on up to a million rows, or only those named in METHODS."""
    chosen = os.environ.get("METHODS", "").split() or list(AT_SCALE)
    for n_rows in (10_000, 30_000, 100_000, 1_000_000):
        data = make_sheet(n_rows)
        for method, call in AT_SCALE.items():
            if method in chosen:
                yield {"method": method, **measure("ldl-book", call, data, n_runs=3)}
            else:
                stored = stored_table("speed_scaling").set_index(
                    ["method", "rows"], drop=False
                )
                yield stored.loc[method, n_rows].to_dict()


def search() -> Rows:
    """Measure the approximate search's recall on the sheet and on noise, and its time on noise."""
    for make, n_rows in product((make_sheet, make_noise), (100_000, 1_000_000)):
        data = make(n_rows)
        X = Frame.of(data.X).transform(data.X)
        start = time.perf_counter()
        squares = nearest_neighbors(X, 10, "approximate")[1]
        seconds = time.perf_counter() - start
        # Other rows than those by which the search tunes itself.
        sample = np.random.default_rng(1).choice(n_rows, 1000, replace=False)
        found = recall(squares[sample], exact_search(X, 10)(sample)[1])
        yield {
            "dataset": data.name,
            "rows": n_rows,
            # The scaling suite times the search on the sheet.
            "seconds": seconds if make is make_noise else None,
            "recall": found,
        }


def approximation() -> Rows:
    """Compare fast paths on 100,000 rows with the most exact setting that is feasible."""
    data = make_sheet(100_000)
    for method, (call, settings) in APPROXIMATIONS.items():
        reference = None
        for setting, value in settings.items():
            row, answer = measure_and_answer("ldl-book", call.format(value), data, 1)
            reference = answer if reference is None else reference
            shift = metrics.chebyshev(reference, answer)
            yield {"method": method, "setting": setting, "shift": shift, **row}


def imports() -> Rows:
    """Time the import of the package beside that of its heaviest dependency."""
    # The package loads each name on first use, so the bare import says little.
    times: dict[str, list[float]] = {
        "import ldl_book": [],
        "from ldl_book import enhance, FCM, KM, LP, LM, GLLE": [],
        "import sklearn.neighbors": [],
    }
    for _ in range(9):
        for statement, seconds in times.items():
            code = f"from time import time; t = time(); {statement}; print(time() - t)"
            seconds.append(float(subprocess.check_output([sys.executable, "-c", code])))
    for statement, seconds in times.items():
        yield {"call": statement, "runs": len(seconds), "seconds": np.median(seconds)}


def describe_machine() -> str:
    """Name the processor and the versions on which timings depend."""
    info = Path("/proc/cpuinfo")
    names = [
        line
        for line in (info.read_text() if info.exists() else "").split("\n")
        if "model name" in line
    ]
    processor = names[0].split(": ")[1] if names else platform.machine()
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "faiss-cpu")
    )
    return f"{os.cpu_count()} cores of {processor}; Python {platform.python_version()}, {libraries}"


TIMED = (
    peers,
    later,
    scaling,
    search,
    approximation,
    imports,
    prior,
    votes,
    annotators,
    exports,
    predicting,
    machines,
    tags,
)
SUITES = {
    suite.__name__: suite
    for suite in (
        *TIMED,
        cleanlab_issues,
        cleanlab_votes,
        peers_crowds,
        peers_population,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SUITES):
        sys.exit(f"Unknown suites {sorted(unknown)}. Choose from: {', '.join(SUITES)}")
    for name in sys.argv[1:] or SUITES:
        table, stem = pd.DataFrame(SUITES[name]()), name
        if SUITES[name] in TIMED:
            here = pd.Series(describe_machine(), table.index)
            table["machine"] = table.get("machine", here).fillna(here)
            stem = f"speed_{name}"
        table.to_csv(HERE / "results" / f"{stem}.csv", index=False, float_format="%.6g")
