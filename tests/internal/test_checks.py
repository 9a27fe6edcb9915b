"""Input that is not a table of numbers, and parameters beyond any sensible size."""

from collections import OrderedDict
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils import Bunch

from ldl_book.internal.checks import check_count, check_matrix, check_number, check_seed


@pytest.mark.parametrize(
    "values",
    [
        OrderedDict(a=1),
        Bunch(data=[[1.0]]),
        MappingProxyType({"a": 1}),
        frozenset([1]),
        iter([1]),
        np.array(3.0),
    ],
    ids=lambda values: type(values).__name__,
)
def test_what_has_no_rows_is_named(values):
    with pytest.raises(ValueError, match=f"^X must be .* got {type(values).__name__}"):
        check_matrix("X", values)


def test_unusual_matrices_are_taken():
    assert check_matrix("X", sparse.dok_array(np.eye(2))).trace() == 2
    dense = check_matrix("X", sparse.csr_matrix(np.eye(2)).todense())
    assert type(dense) is np.ndarray and dense.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("container", [np.array, pd.Series, pd.DataFrame])
@pytest.mark.parametrize("dtype", ["datetime64[s]", "timedelta64[s]"])
def test_dates_are_refused(container, dtype):
    with pytest.raises(ValueError, match=r"^X holds dates or durations"):
        check_matrix("X", container(np.arange(3).astype(dtype)))


@pytest.mark.parametrize(
    ("entry", "kind"), [(10**400, ValueError), ({}, TypeError)], ids=["huge", "dict"]
)
def test_an_entry_that_is_no_float_names_the_argument(entry, kind):
    with pytest.raises(kind, match=r"^X is not a table of numbers"):
        check_matrix("X", [[entry]])


def test_huge_parameters_are_named():
    check_seed(2**32 - 1)
    with pytest.raises(ValueError, match=r"^random_state .* at most 4,294,967,295"):
        check_seed(2**32)
    with pytest.raises(ValueError, match=r"^alpha is too large"):
        check_number("alpha", 10**400)
    with pytest.raises(ValueError, match=r"^n_neighbors is too large"):
        check_count("n_neighbors", 10**30)
