"""The PyTorch recipe of the chapter on training, as its page shows it. `make test-text` runs it."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from ldl_book import softmax
from ldl_book.formulas.distillation import distillation_gradient, distillation_loss

CHAPTER = Path(__file__).parents[2] / "nbs" / "practice" / "training.ipynb"


@pytest.fixture(scope="module")
def recipe():
    cells = json.loads(CHAPTER.read_text(encoding="utf-8"))["cells"]
    page = "\n".join("".join(cell["source"]) for cell in cells)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    return SimpleNamespace(**names)


@pytest.fixture
def batch():
    rng = np.random.default_rng(0)
    S, teacher = rng.normal(scale=3, size=(2, 6, 4))
    return S, rng.multinomial(3, [0.25] * 4, size=6) / 3, teacher


def test_the_gradient_is_the_prediction_minus_the_target(recipe, batch):
    S, D, _ = batch
    scores = torch.tensor(S, requires_grad=True)
    recipe.soft_loss(scores, torch.tensor(D)).backward()
    assert_allclose(scores.grad.numpy(), (softmax(S) - D) / len(S), atol=1e-12)


@pytest.mark.parametrize(("temperature", "weight"), [(1, 0.5), (3, 0.9), (20, 1)])
def test_distillation_agrees_with_numpy(recipe, batch, temperature, weight):
    settings = {"temperature": temperature, "weight": weight}
    scores, D, teacher = (torch.tensor(A, requires_grad=True) for A in batch)
    loss = recipe.soft_loss(scores, D, teacher, **settings)
    loss.backward()
    assert_allclose(loss.item(), distillation_loss(*batch, **settings).mean())
    expected = distillation_gradient(*batch, **settings) / len(D)
    assert_allclose(scores.grad.numpy(), expected, atol=1e-12)
    assert teacher.grad is None


def test_what_the_page_says_of_pytorchs_cross_entropy(recipe, batch):
    S, D, _ = map(torch.tensor, batch)
    classes = D.argmax(dim=1)
    smoothed = 0.7 * torch.eye(4, dtype=D.dtype)[classes] + 0.3 / 4
    built_in = torch.nn.functional.cross_entropy(S, classes, label_smoothing=0.3)
    assert_allclose(built_in.item(), recipe.soft_loss(S, smoothed).item())
    of_counts = recipe.soft_loss(S, 3 * D).item()
    assert_allclose(of_counts, 3 * recipe.soft_loss(S, D).item())


def test_fit_keeps_the_best_epoch(recipe):
    # The validation targets contradict the training targets, so the first epoch is best.
    X, targets = torch.eye(2), torch.eye(2)

    def weights_after(n_epochs):
        torch.manual_seed(0)
        network = torch.nn.Linear(2, 2)
        recipe.fit(network, X, targets, (X, 1 - targets), n_epochs=n_epochs)
        return network.weight

    assert torch.equal(weights_after(20), weights_after(1))


def test_both_networks_of_the_example_learn(recipe):
    X, truth = recipe.X[recipe.test], torch.tensor(recipe.truth[recipe.test]).float()
    with torch.no_grad():
        least = recipe.soft_loss(truth.log(), truth)
        for network in (recipe.network, recipe.student):
            gain = np.log(4) - recipe.soft_loss(network(X), truth)
            assert gain > 0.7 * (np.log(4) - least)
