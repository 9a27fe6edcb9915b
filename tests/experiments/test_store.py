"""The store serves a finished cell again, and never a changed one."""

import importlib
import json
import sys
import threading

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from ldl_book import LP, SoftmaxClassifier, binarize
from ldl_book.datasets import Dataset
from ldl_book.experiments import fingerprints, prediction, recovery, runner

MODULE = """
import functools

from ldl_book.enhancers.base import Enhancer

SETTINGS = {"floor": 0.11}


@functools.cache
def offset():
    return 0.12


class Parent(Enhancer):
    extra = 0.13

    @property
    def more(self):
        return 0.14


class Mine(Parent):
    def fit_transform(self, X, y):
        return super().fit_transform(X * 0.19, y)

    def _scores(self, X, L, default=0.15):
        from own_helper import late

        shifts = [SETTINGS["floor"], offset(), self.extra, self.more, default, late()]
        return L + sum(shift + 0.16 for shift in shifts)
"""
HELPER = "def late():\n    return 0.17\n"


@pytest.fixture
def files(tmp_path):
    """List the files of the default store."""
    return lambda: sorted((tmp_path / "default-store").glob("*"))


@pytest.fixture
def write_enhancer(tmp_path, monkeypatch):
    """Write a user's two modules with one number replaced, and import them afresh."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in ("own_enhancer", "own_helper"):
            sys.modules.pop(name, None)

    def write(number="none", folder="project"):
        (tmp_path / folder).mkdir(exist_ok=True)
        for name, text in (("own_enhancer", MODULE), ("own_helper", HELPER)):
            (tmp_path / folder / f"{name}.py").write_text(text.replace(number, "0.9"))
        monkeypatch.syspath_prepend(tmp_path / folder)
        forget()
        return importlib.import_module("own_enhancer").Mine()

    yield write
    forget()


def test_a_second_run_is_served_whole(toy, files):
    first = prediction(["LP", "truth"], toy, n_folds=2, n_jobs=1)
    assert_frame_equal(
        prediction(["LP", "truth"], toy, n_folds=2, n_jobs=1), first, check_exact=True
    )
    assert len(files()) == 4


def test_every_change_of_parameter_or_data_is_a_new_cell(toy, files):
    X, D = toy["toy"]
    L, moved = binarize(D), X.copy()
    moved[20, 1] += 1e-12
    changes = [
        {},
        {"methods": {"LP": LP(0.6)}},
        {"methods": make_pipeline(StandardScaler(), LP())},
        {"methods": make_pipeline(StandardScaler(with_std=False), LP())},
        {"datasets": Dataset("toy", moved, L, D)},
        {"datasets": Dataset("toy", X.astype(np.float32), L, D)},
        {"datasets": Dataset("toy", X, L[::-1], D)},
        {"datasets": Dataset("toy", X, L, D[::-1])},
        {"datasets": Dataset("toy", X, L, D, groups=np.arange(40) // 5)},
        {"random_state": 1},
        {"learner": SoftmaxClassifier(C=2)},
        {"learner": SoftmaxClassifier(C=3)},
    ]
    for count, change in enumerate(changes, start=1):
        prediction(**{"methods": "LP", "datasets": toy, **change}, n_folds=2, n_jobs=1)
        assert len(files()) == 2 * count, change


def test_a_new_version_is_a_new_cell(toy, files, monkeypatch):
    recovery("uniform", toy, n_jobs=1)
    monkeypatch.setattr("scipy.__version__", "99")
    recovery("uniform", toy, n_jobs=1)
    monkeypatch.setattr(fingerprints.metadata, "version", lambda name: "99")
    recovery("uniform", toy, n_jobs=1)
    assert len(files()) == 3


def test_an_edit_of_this_package_is_a_new_cell(toy, files, monkeypatch, tmp_path):
    package = sys.modules["ldl_book"]
    (tmp_path / "more").mkdir()
    monkeypatch.setattr(
        package, "__path__", [*package.__path__, str(tmp_path / "more")]
    )
    for text in ("x = 1", "x = 22"):
        (tmp_path / "more" / "module.py").write_text(text)
        recovery("uniform", toy, n_jobs=1)
    assert len(files()) == 2


@pytest.mark.parametrize("number", [f"0.1{digit}" for digit in "12345679"])
def test_the_users_code_is_never_served_stale(toy, files, write_enhancer, number):
    first = recovery(write_enhancer(), toy, n_jobs=1)
    edited = recovery(write_enhancer(number), toy, n_jobs=1)
    assert not files() and not first.error.any()
    fresh = recovery(write_enhancer(number), toy, n_jobs=1, store=False)
    assert edited.value.equals(fresh.value)


def test_an_edit_of_an_installed_enhancer_is_a_new_cell(toy, write_enhancer):
    first = recovery(write_enhancer(folder="site-packages"), toy, n_jobs=1)
    second = recovery(write_enhancer("0.16", folder="site-packages"), toy, n_jobs=1)
    assert (first.value != second.value).all()


def test_the_users_code_is_found_inside_a_pipeline_or_a_learner(
    toy, files, write_enhancer
):
    recovery(make_pipeline(StandardScaler(), write_enhancer()), toy, n_jobs=1)
    learner = make_pipeline(FunctionTransformer(lambda X: X), SoftmaxClassifier())
    assert not prediction("LP", toy, learner=learner, n_folds=2, n_jobs=1).error.any()
    assert not files()


def test_closures_are_told_apart(toy):
    def smoothing(floor):
        return lambda X, L: (L + floor) / (L + floor).sum(axis=1, keepdims=True)

    first, second = (recovery(smoothing(floor), toy, n_jobs=1) for floor in (1, 2))
    assert (first.value != second.value).all()


def test_damaged_files_are_computed_again(toy, files):
    first = recovery("hard", toy, n_jobs=1)
    (path,) = files()
    good = path.read_text()
    assert "Infinity" in good
    for text in ("", good[:50], "[]", "{}", good.replace("Infinity", "0.1")):
        path.write_text(text)
        assert recovery("hard", toy, n_jobs=1).value.equals(first.value)


def test_files_of_another_layout_are_ignored_and_strangers_are_kept(toy, files):
    first = recovery("uniform", toy, n_jobs=1)
    (path,) = files()
    strangers = [path.with_name("notes.txt"), path.with_name(f"{'0' * 64}.json")]
    for stranger in strangers:
        stranger.write_text("mine")
    outcome = {"values": {"chebyshev": 9}, "seconds": 1, "from_a_later_release": 1}
    check = runner._checksum(path.stem, outcome)
    path.write_text(json.dumps({"outcome": outcome, "check": check}))
    assert recovery("uniform", toy, n_jobs=1).value.equals(first.value)
    assert [stranger.read_text() for stranger in strangers] == ["mine", "mine"]


def test_failures_are_not_kept_and_false_keeps_nothing(toy, files):
    assert recovery(LP(alpha=2), toy, n_jobs=1).error.all()
    recovery("LP", toy, n_jobs=1, store=False)
    assert not files()


def test_what_cannot_be_stored_is_still_returned(toy, files, tmp_path):
    lock = threading.Lock()

    def locked(X, L):
        with lock:
            return np.full(L.shape, 1 / 4)

    assert recovery(locked, toy, n_jobs=1).value.notna().all()
    assert not files()
    (tmp_path / "file").touch()
    with pytest.warns(UserWarning, match="cannot be written"):
        table = recovery("uniform", toy, n_jobs=1, store=tmp_path / "file" / "below")
    assert table.value.notna().all()
