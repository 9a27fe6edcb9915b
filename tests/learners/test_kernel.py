import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_digits, make_circles
from sklearn.model_selection import train_test_split

from ldl_book import softmax
from ldl_book.learners.kernel import KernelSoftmaxClassifier

X, y = make_circles(120, noise=0.1, factor=0.5, random_state=0)


def shares(X=X, y=y, at=X, **options):
    return KernelSoftmaxClassifier(**options).fit(X, y).predict_proba(at)


@pytest.mark.parametrize("factor", [1e-6, 1, 1e6])
@pytest.mark.parametrize(
    ("data", "goal"),
    [
        (make_circles(1200, noise=0.08, factor=0.5, random_state=0), 0.97),
        (load_digits(return_X_y=True), 0.95),
    ],
    ids=["rings", "digits"],
)
def test_defaults_work_at_any_scale(data, goal, factor):
    X_train, X_test, y_train, y_test = train_test_split(
        factor * data[0], data[1], test_size=0.5, random_state=1
    )
    assert KernelSoftmaxClassifier().fit(X_train, y_train).score(X_test, y_test) > goal


def test_counts_equal_one_row_per_vote():
    totals = np.where(X[:, 0] > 0, 5, 1)
    votes = np.random.default_rng(0).multinomial(totals, 0.2 + 0.6 * np.eye(2)[y])
    rows, labels = np.divmod(np.repeat(np.arange(votes.size), votes.ravel()), 2)
    assert_allclose(shares(y=votes), shares(X[rows], labels), atol=1e-4)


def test_landmarks_approach_the_exact_model():
    errors = [np.abs(shares(n_landmarks=m) - shares()).max() for m in (4, 16, 64)]
    assert errors[0] > errors[1] > errors[2] and errors[2] < 1e-3


def test_landmarks_depend_on_the_seed_and_not_on_the_order_of_rows():
    P = shares(n_landmarks=8)
    assert_allclose(shares(X[::-1], y[::-1], n_landmarks=8), P, atol=1e-6)
    assert np.abs(shares(n_landmarks=8, random_state=1) - P).max() > 1e-3


@pytest.mark.parametrize("form", [sparse.csr_array, np.float32])
def test_other_forms_of_features_agree(form):
    assert_allclose(shares(form(X), at=form(X)), shares(), atol=1e-3)


@pytest.mark.parametrize("far", [1000, 1e308])
def test_a_far_row_gets_the_intercepts(far):
    with np.errstate(all="raise"):
        model = KernelSoftmaxClassifier().fit([[0], [1], [2]], [0, 1, 0])
        assert_allclose(model.predict_proba([[far]])[0], softmax(model.intercept_))


def test_a_row_does_not_depend_on_its_batch():
    assert_allclose(shares(at=X[:1]), shares()[:1], atol=1e-8)


def test_a_label_without_votes_keeps_its_column():
    assert_allclose(
        shares(y=np.eye(3)[y]), np.insert(shares(), 2, 0, axis=1), atol=1e-8
    )


@pytest.mark.parametrize("options", [{}, {"C": np.inf}, {"kernel_width": 1e-300}])
def test_identical_rows_get_the_overall_shares(options):
    P = shares(np.ones((4, 2)), [0, 1, 1, 1], np.ones((1, 2)), **options)
    assert_allclose(P, [[0.25, 0.75]], atol=1e-6)


def test_too_many_features_are_refused_with_the_cure(monkeypatch):
    monkeypatch.setenv("LDL_BOOK_MAX_GB", "1e-5")
    with pytest.raises(ValueError, match=r"120 x 20 array.*Lower n_landmarks"):
        shares(n_landmarks=20)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("kernel_width", 0),
        ("kernel_width", "scale"),
        ("n_landmarks", 0),
        ("n_landmarks", 2.5),
        ("random_state", -1),
    ],
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        shares(**{name: value})
