"""However the same numbers are stored, every enhancer gives the same answer."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ldl_book import FCM, GLLE, KM, LM, LP
from tests.support import assert_distributions, problem

pytestmark = pytest.mark.parametrize("method", [FCM, KM, LP, LM, GLLE])

STORAGES = {
    "long double": lambda X: X.astype(np.longdouble),
    "big-endian": lambda X: X.astype(">f8"),
    "objects": lambda X: X.astype(object),
    "nullable columns": lambda X: pd.DataFrame(X).convert_dtypes(),
    "near the largest float": lambda X: X * 1e300,
    "near the smallest float": lambda X: X * 1e-300,
}


@pytest.mark.parametrize("storage", STORAGES)
def test_the_storage_of_features_does_not_matter(method, storage):
    X, L = problem(n=20)
    expected = method().fit_transform(X, L)
    assert_allclose(
        method().fit_transform(STORAGES[storage](X), L), expected, atol=1e-6
    )


def test_features_may_be_memory_mapped(method, tmp_path):
    X, L = problem(n=20)
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert_allclose(method().fit_transform(mapped, L), method().fit_transform(X, L))


def test_there_may_be_more_labels_than_rows(method):
    X, L = problem(n=12, c=40)
    assert_distributions(method().fit_transform(X, L), L.shape)
