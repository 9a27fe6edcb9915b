"""Small inputs and assertions that several test files use."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np

from ldl_book import binarize, softmax

# For a new environment: it must not see this checkout, and compiles each module only once.
OUTSIDE = os.environ | {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}


def problem(seed=0, n=40, q=5, c=3):
    """Features without ties, and logical labels that depend on them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, q))
    return X, binarize(softmax(X @ rng.normal(size=(q, c))))


def assert_distributions(D, shape):
    assert D.shape == shape
    assert (D >= 0).all()
    np.testing.assert_allclose(D.sum(axis=1), 1, atol=1e-6)


def start_book(root, log):
    """Start what `make book` does, in the project at `root`."""
    command = [sys.executable, "-m", "tools.book"]
    with log.open("w") as output:
        return subprocess.Popen(command, cwd=root, stdout=output, stderr=output)


def empty_environment(folder, *requirements):
    """Install only these in a new environment, and return its script folder."""
    venv.create(folder)
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    lock = Path(__file__).parent.parent / "requirements.lock"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        scripts / "python",
        "install",
        "--quiet",
    ]
    command = [*pip, "--no-compile", "--constraint", lock, *requirements]
    subprocess.run(command, cwd=folder, env=OUTSIDE, check=True)
    return scripts
