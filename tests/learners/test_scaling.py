import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from ldl_book import metrics, softmax
from ldl_book.learners.linear import SoftmaxClassifier
from ldl_book.learners.scaling import IterativeScalingClassifier

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 3))
VOTES = rng.multinomial(
    rng.integers(1, 9, size=60), softmax(X @ rng.normal(size=(3, 4)))
)


@pytest.mark.parametrize("C", [0.01, 1, np.inf])
@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_optimum_is_that_of_newtons_method(C, n_labels, form):
    features, votes = form(X * [1, 30, 0.1] + [0, 20, 0]), VOTES[:, :n_labels]
    ours = IterativeScalingClassifier(C=C, tol=1e-10).fit(features, votes)
    newton = SoftmaxClassifier(C=C, tol=1e-14).fit(features, votes)
    assert_allclose(ours.coef_, newton.coef_, atol=1e-5)
    assert_allclose(
        ours.predict_proba(features), newton.predict_proba(features), atol=1e-6
    )


@pytest.mark.parametrize(("scale", "offset"), [(1e6, 0), (1e-200, 0), (1, 1e8)])
def test_without_a_penalty_units_do_not_matter(scale, offset):
    model, moved = IterativeScalingClassifier(C=np.inf), scale * X + offset
    expected = model.fit(X, VOTES).predict_proba(X)
    assert_allclose(model.fit(moved, VOTES).predict_proba(moved), expected, atol=1e-5)


def test_every_step_goes_downhill_even_with_heavy_tails():
    wild, D = X**5, VOTES / VOTES.sum(axis=1, keepdims=True)
    losses = []
    for steps in range(1, 12):
        with pytest.warns(ConvergenceWarning, match="use SoftmaxClassifier"):
            model = IterativeScalingClassifier(C=np.inf, max_iter=steps).fit(wild, D)
        losses.append(metrics.kl_divergence(D, model.predict_proba(wild)))
    assert (np.diff(losses) < 0).all()


@pytest.mark.parametrize(("name", "value"), [("C", 0), ("max_iter", 0), ("tol", -1)])
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        IterativeScalingClassifier(**{name: value}).fit(X, VOTES)
