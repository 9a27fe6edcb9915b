"""The plots draw the right numbers, on the axes that they are given."""

import io
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from ldl_book import plots

D = np.array([[0.7, 0.2, 0.1], [0.3, 0.3, 0.4]])
L = np.array([[1, 0, 0], [1, 0, 1]])
GAP = np.nan
PLOTS = [
    plots.distribution_bars,
    plots.simplex,
    partial(plots.before_after, L),
    plots.cooccurrence,
]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def cells(ax):
    return ax.collections[0].get_array().filled(GAP)


def texts(labels):
    return [label.get_text() for label in labels]


@pytest.mark.parametrize("plot", PLOTS)
def test_axes_and_names(plot):
    names, ax = ["$x^$", "b", "c"], plt.subplots()[1]
    assert plot(pd.DataFrame(D, columns=names), ax=ax) is ax
    assert len(plt.get_fignums()) == 1 and plot(D) is not ax
    assert set(names) <= set(texts([*ax.get_xticklabels(), *ax.texts]))
    # As mathematics, the first name would fail to draw.
    ax.figure.savefig(io.BytesIO(), format="svg")


@pytest.mark.parametrize("plot", PLOTS)
def test_bad_input_opens_no_figure(plot):
    with pytest.raises(ValueError, match="3 labels but 2 label_names"):
        plot(D, label_names=["a", "b"])
    with pytest.raises(ValueError, match="sums to 2"):
        plot(2 * D)
    assert not plt.get_fignums()


def test_bars_and_simplex():
    assert_allclose(
        [bar.get_height() for bar in plots.distribution_bars(D).patches], D.flat
    )
    points = plots.simplex([[0, 1, 0], [0.5, 0, 0.5]]).collections[0].get_offsets()
    assert_allclose(points, [[1, 0], [0.25, 3**0.5 / 4]])
    with pytest.raises(ValueError, match="2 rows but 1 row_names"):
        plots.distribution_bars(D, row_names=["a"])


@pytest.mark.parametrize("place", [plots.simplex, plots.simplex_coordinates])
def test_a_triangle_needs_three_labels(place):
    with pytest.raises(ValueError, match="shows 3 labels, but D has 2"):
        place([0.5, 0.5])


@pytest.mark.parametrize("y", [L, 2 * L - 1, sparse.csr_array(L)])
def test_before_after(y):
    ax = plots.before_after(y, pd.DataFrame(D, index=["p", "q"]))
    assert_allclose(cells(ax), [[1, 0, 0, GAP, *D[0]], [0.5, 0, 0.5, GAP, *D[1]]])
    assert texts(ax.get_yticklabels()) == ["p", "q"]


@pytest.mark.parametrize(
    ("y", "names"),
    [([2, 0], None), ([2, 0], "abc"), (["a", "c"], "cba"), ([3, 1], [1, 2, 3])],
)
def test_classes_find_their_columns(y, names):
    ax = plots.before_after(y, D, label_names=names)
    assert_allclose(cells(ax)[:, :3], [[0, 0, 1], [1, 0, 0]])


def test_labels_that_do_not_match():
    for y in (["cat", "dog"], L[:1]):
        with pytest.raises(ValueError, match="but D has 2 and 3"):
            plots.before_after(y, D)


def test_cooccurrence():
    expected = [[GAP, 0, 0.5], [0, GAP, 0], [1, 0, GAP]]
    for labels in (L, 2 * L - 1, sparse.csr_array(L)):
        assert_allclose(cells(plots.cooccurrence(labels)), expected)
    assert cells(plots.cooccurrence(D))[2, 0] == pytest.approx((0.07 + 0.12) / 0.5)
    with pytest.raises(ValueError, match="never occur together"):
        plots.cooccurrence(["cat", "dog"])


def test_many_labels_are_cut_to_the_heaviest():
    ax = plots.cooccurrence(L, max_labels=2)
    assert texts(ax.get_yticklabels()) == ["0", "2"] and "2 of 3" in ax.get_ylabel()
    ax = plots.before_after(L, D, max_labels=2)
    assert_allclose(cells(ax)[1], [0.5, 0.5, GAP, 0.3, 0.4])
    assert "2 of 3" in ax.get_xlabel()


def test_confusions_show_the_labels_that_are_confused():
    table = pd.DataFrame(np.eye(5), list("abcde"), list("abcde"))
    table.loc["b"] = [0, 0.3, 0, 0, 0.7]
    ax = plots.confusions(table, max_labels=2)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["b", "e"]
    assert ax.collections[0].get_array().tolist() == [[0.3, 0.7], [0, 1]]
    with pytest.raises(ValueError, match="a row and a column per label"):
        plots.confusions(table[:2])
