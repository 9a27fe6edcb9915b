import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.utils import get_tags

from ldl_book import metrics, softmax
from ldl_book.learners.transformation import SoftLabelClassifier
from tests.support import assert_distributions

rng = np.random.default_rng(0)
X = rng.normal(size=(150, 2))
D = softmax(X @ [[1, -1, 0], [0, 1, -1]])


def shares(estimator, y=D):
    return SoftLabelClassifier(estimator).fit(X, y).predict_proba(X)


@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(),
        SVC(),
        SVC(decision_function_shape="ovo"),
        RidgeClassifier(),
        RandomForestClassifier(10, min_samples_leaf=6, random_state=0),
        HistGradientBoostingClassifier(max_iter=10, learning_rate=0.3),
    ],
    ids=repr,
)
def test_classifiers_of_every_family_learn_distributions(estimator):
    P = SoftLabelClassifier(estimator).fit(X[:100], D[:100]).predict_proba(X[100:])
    mean = np.tile(D[:100].mean(axis=0), (50, 1))
    assert metrics.chebyshev(D[100:], P) < 0.6 * metrics.chebyshev(D[100:], mean)
    assert not hasattr(estimator, "classes_")


def test_class_labels_give_the_classifiers_own_answer():
    y = D.argmax(axis=1)
    assert_allclose(shares(GaussianNB(), y), GaussianNB().fit(X, y).predict_proba(X))


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_end_of_a_pipeline(routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        last = (
            GaussianNB().set_fit_request(sample_weight=True)
            if routing
            else GaussianNB()
        )
        nested = make_pipeline(FunctionTransformer(), make_pipeline(last))
        assert_allclose(shares(nested), shares(GaussianNB()))


def test_the_copies_of_a_row_stay_in_one_fold():
    # A machine that had seen a row's twin would give the calibrator a false signal.
    noise = np.random.default_rng(1).dirichlet([0.3, 0.3], size=len(X))
    model = SoftLabelClassifier(SVC(gamma=1000, C=100)).fit(X, noise)
    assert model.estimator_.score(X, noise.argmax(axis=1)) > 0.95
    assert np.abs(model.calibrator_.coef_).max() < 0.2


def test_a_class_with_one_row_needs_no_folds():
    y = (X[:, 0] > 0).astype(int)
    y[0] = 2
    P = shares(SVC(), y)
    assert_distributions(P, (len(X), 3))
    assert np.mean(P.argmax(axis=1) == y) > 0.9


def test_sparse_support_is_that_of_the_classifier():
    assert get_tags(SoftLabelClassifier(SVC())).input_tags.sparse
    assert not get_tags(SoftLabelClassifier(GaussianNB())).input_tags.sparse


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SoftLabelClassifier(KNeighborsClassifier()), "does not take sample_weight"),
        (SoftLabelClassifier(LinearRegression()), "must be a classifier"),
        (SoftLabelClassifier(GaussianNB), "must be a classifier"),
        (SoftLabelClassifier(None), "must be a classifier"),
        (SoftLabelClassifier(SVC(), n_folds=1), "n_folds must be"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, D)


def test_an_expansion_too_large_is_refused(monkeypatch):
    monkeypatch.setenv("LDL_BOOK_MAX_GB", "5e-6")
    with pytest.raises(ValueError, match="450 x 2 array"):
        shares(GaussianNB())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_wrapped_classifiers_nan_is_not_read_as_the_first_class():
    constant = np.zeros((4, 2))
    model = SoftLabelClassifier(GaussianNB()).fit(constant, [0, 1, 1, 1])
    with pytest.raises(ValueError, match="GaussianNB contains NaN at row 0"):
        model.predict(constant)
