import re
import sys
from functools import partial

import numpy as np
import pooch
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ldl_book import datasets, metrics
from ldl_book.datasets.origins import FILES

YEAST_LABELS = {
    **{"spoem": 2, "spo5": 3, "dtt": 4, "cold": 4, "heat": 6},
    **{"spo": 6, "diau": 7, "elu": 14, "cdc": 15, "alpha": 18},
}
SIZES = {
    "SJAFFE": (213, 243, 6),
    "SBU_3DFE": (2500, 243, 6),
    "Movie": (7755, 1869, 5),
    "Natural_Scene": (2000, 294, 9),
    **{f"Yeast_{name}": (2465, 24, c) for name, c in YEAST_LABELS.items()},
}


def assert_consistent(data, n, q, c):
    assert data.X.shape == (n, q) and data.L.shape == data.D.shape == (n, c)
    assert np.isfinite(data.X).all()
    assert set(np.unique(data.L)) == {0, 1} and data.L.any(axis=1).all()
    assert data.D.min() >= 0
    assert_allclose(data.D.sum(axis=1), 1)


def test_every_file_is_pinned_to_a_commit():
    assert set(datasets.BENCHMARKS) == set(SIZES)
    assert len({file.name for file in FILES.values()}) == len(SIZES) + 36
    for file in FILES.values():
        assert re.fullmatch(r"https://[^/]+/[^/]+/[^/]+/[0-9a-f]{40}/.+", file.url)
        assert re.fullmatch("[0-9a-f]{64}", file.sha256)


@pytest.mark.slow
def test_benchmark(benchmark_set):
    data = benchmark_set
    assert_consistent(data, *SIZES[data.name])
    if data.name.startswith("Yeast"):
        assert len(data.X) - len(np.unique(data.X, axis=0)) == 30
    if data.name in ("SJAFFE", "SBU_3DFE"):
        assert data.X.std(axis=0).mean() == pytest.approx(0.0005, rel=0.3)
    elif data.name == "Natural_Scene":
        assert np.median(data.D) < 0.001
    else:
        assert (data.D == 0).any()


def test_vowels(fetched):
    data = fetched(datasets.fetch_vowels)
    assert_consistent(data, 1668, 29, 12)
    assert len(set(data.groups)) == 139 and len(set(data.row_names)) == 1668
    assert (data.L.sum(axis=0) == 139).all() and (data.L.sum(axis=1) == 1).all()
    assert sorted(data.votes.sum(axis=1)) == [19] + [20] * 1667
    assert round(np.mean(data.D.max(axis=1) == 1), 2) == 0.65
    assert 0.95 < np.mean(data.L.argmax(axis=1) == data.D.argmax(axis=1)) < 1
    assert all(
        re.fullmatch(r"log_(dur|f\d(_\d)?)", name) for name in data.feature_names
    )

    raw = fetched(datasets.fetch_vowels, fill_gaps=False).X
    gaps = np.isnan(raw)
    assert gaps.any(axis=1).sum() == 71
    assert_array_equal(data.X[~gaps], raw[~gaps])
    assert_allclose(data.X[gaps], np.nanmedian(raw, axis=0)[gaps.nonzero()[1]])


def test_color_survey(fetched):
    data = fetched(datasets.fetch_colors)
    assert_consistent(data, 8325, 3, 11)
    assert_allclose(data.D * data.votes.sum(axis=1, keepdims=True), data.votes)
    assert_array_equal(data.D[data.L == 1], data.D.max(axis=1))
    cielab = {"black": (0, 0, 0), "white": (100, 0, 0), "red": (53, 80, 67)}
    for name, place in cielab.items():
        nearest = np.linalg.norm(data.X - place, axis=1).argmin()
        assert data.label_names[data.L[nearest].argmax()] == name
    for group in np.unique(data.groups):
        assert np.ptp(data.X[data.groups == group], axis=0).max() <= 15


@pytest.mark.parametrize(
    "fetch",
    [
        partial(datasets.fetch_benchmark, "Movie"),
        datasets.fetch_vowels,
        datasets.fetch_colors,
    ],
)
def test_absent_data_names_the_cure(fetch, tmp_path, monkeypatch):
    monkeypatch.delenv("LDL_BOOK_DATA", raising=False)
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path)
    with pytest.raises(datasets.DataNotFoundError, match="fetch_all"):
        fetch(download=False)


@pytest.mark.parametrize("name", ["Scenery", "vowels", None])
def test_an_unknown_benchmark_lists_the_known(name):
    with pytest.raises(ValueError, match="name must be one of 'SJAFFE'"):
        datasets.fetch_benchmark(name, download=False)


def test_a_missing_extra_gives_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata", None)
    monkeypatch.setattr(
        type(FILES["h95_data.RDS"]), "locate", lambda *_, **__: "vowels.RDS"
    )
    with pytest.raises(ImportError, match=r"rdata.*pip install .*\[data\]"):
        datasets.fetch_vowels(download=False)


def test_surface():
    assert_consistent(datasets.make_surface(), 2601, 3, 3)
    assert_consistent(datasets.make_surface(side=4), 16, 3, 3)
    with pytest.raises(ValueError, match="side must be an integer of at least 2"):
        datasets.make_surface(side=1)


def test_color_names():
    data = datasets.load_color_names()
    terms = {
        name: " ".join(np.compress(row, data.label_names))
        for name, row in zip(data.row_names, data.L, strict=True)
    }
    expected = {
        "purply blue": "blue purple",
        "reddish orange": "red orange",
        "blue/green": "green blue",
        "orangered": "red orange",
        "lightgreen": "green",
        "blush pink": "pink",
    }
    assert {name: terms[name] for name in expected} == expected
    assert not {"blush", "blueberry", "evergreen", "teal"} & set(terms)
    assert np.bincount(data.L.sum(axis=1)).tolist() == [0, 478, 131]
    assert data.X[data.row_names.index("white")].tolist() == [1, 1, 1]


def test_published_results():
    table = datasets.load_published_results()
    keys = ["paper", "table", "dataset", "method", "metric"]
    assert not table.duplicated(keys).any() and table["value"].notna().all()
    assert set(table["metric"]) == set(metrics.MEASURES)
    assert set(datasets.BENCHMARKS) <= set(table["dataset"])
