"""Record what a release promises: ``python tests/released/record.py CHECKOUT``.

Run it with the Python of an environment in which that release is installed. It writes a
folder beside this file, named after the checkout's commit, which is never edited again.
The tests describe today's package with the same functions, and compare.
"""

import ast
import dataclasses
import inspect
import json
import pickle
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import ldl_book
from ldl_book import baselines, diagnostics


def public_names():
    """Map the full name of everything public to the thing itself."""
    files = import_module("ldl_book.files")
    found = {
        f"ldl_book.files.{n}": getattr(files, n) for n in files.__all__ if n != "read"
    }
    for name in ldl_book.__all__:
        member = getattr(ldl_book, name)
        if inspect.ismodule(member):
            found |= {
                f"ldl_book.{name}.{n}": getattr(member, n) for n in member.__all__
            }
        else:
            found[f"ldl_book.{name}"] = member
    return found


def parameters(function):
    """List each parameter as its name, its kind and, if it has one, its default."""
    return [
        f"{p.name} {p.kind.name}" + ("" if p.default is p.empty else f" {p.default!r}")
        for p in inspect.signature(function).parameters.values()
    ]


def python_surface():
    """Map each public name, method and field to its parameters, or to None."""
    surface = {}
    for name, member in public_names().items():
        # An exception that adds nothing to its parent has no signature.
        built_in = inspect.isclass(member) and not inspect.isfunction(member.__init__)
        has_signature = callable(member) and not built_in
        surface[name] = parameters(member) if has_signature else None
        if not inspect.isclass(member):
            continue
        if dataclasses.is_dataclass(member):
            surface |= {f"{name}.{f.name}": None for f in dataclasses.fields(member)}
        for attribute, value in inspect.getmembers(member):
            code = value.fget if isinstance(value, property) else value
            home = getattr(code, "__module__", None) or ""
            if attribute[0] != "_" and home.startswith("ldl_book"):
                is_method = inspect.isroutine(value)
                surface[f"{name}.{attribute}"] = parameters(code) if is_method else None
    return surface


def command_surface():
    """Map each subcommand's flags and arguments to how they are given."""
    main = import_module("ldl_book.cli").main
    commands = {"ldl-book": main}
    for name in main.commands:
        commands[name] = main.resolve_command(click.Context(main), [name])[1]
    surface = {}
    for name, command in commands.items():
        for option in command.params:
            info = option.to_info_dict()
            for flag in (*option.opts, *option.secondary_opts):
                surface[f"{name} {flag}"] = {
                    "takes": 0 if info.get("is_flag") else option.nargs,
                    "repeats": option.multiple,
                    "required": option.required,
                    "default": str(info["default"]),
                    "choices": list(info["type"].get("choices", [])),
                }
    return surface


def notebook_imports(checkout):
    """Map each of our modules to the names that a release's notebooks take from it."""
    names = {}
    for path in sorted((checkout / "nbs").rglob("*.ipynb")):
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            if cell["cell_type"] != "code":
                continue
            for node in ast.walk(ast.parse("".join(cell["source"]))):
                if isinstance(node, ast.ImportFrom) and "ldl_book" in node.module:
                    names.setdefault(node.module, set()).update(
                        alias.name for alias in node.names
                    )
    return {module: sorted(names[module]) for module in sorted(names)}


def fitted_estimators():
    """Return rows, and every estimator fitted to them in each way that it stores apart."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 3))
    D = ldl_book.softmax(2 * X + rng.normal(size=X.shape) / 2)
    y, L = np.array(["a", "b", "c"])[D.argmax(axis=1)], ldl_book.binarize(D)
    known = np.where(np.arange(40)[:, None] < 12, D, np.nan)
    Calibrated, thin = ldl_book.CalibratedEnhancer, sparse.csr_array(X)
    needed = {ldl_book.SoftLabelClassifier: [LogisticRegression()]}
    fitted = {
        name.rpartition(".")[2]: member(*needed.get(member, [])).fit(X, L)
        for name, member in public_names().items()
        if inspect.isclass(member) and hasattr(member, "fit")
    }
    fitted |= {
        "vote": Calibrated().fit(X, y, known),
        "majority": Calibrated("majority").fit(pd.DataFrame(X), y, known),
        "threshold": Calibrated("threshold").fit(X, L, known),
        "base": Calibrated(base=ldl_book.LP()).fit(X, y, known),
        "unfitted": Calibrated("majority", n_landmarks=20),
        "smoothed classes": baselines.LabelSmoothing(0.2).fit(X, y),
        "GLLE, sparse": ldl_book.GLLE(n_landmarks=10).fit(thin, L),
        "kernel, sparse": ldl_book.KernelSoftmaxClassifier(n_landmarks=9).fit(thin, y),
    }
    return X, fitted


def answers(model, X):
    """Collect a model's public attributes, and what it says of rows and of itself."""
    found = {
        name: value
        for name, value in vars(model).items()
        if name[0] != "_" and isinstance(value, np.ndarray | int | float | str)
    }
    if not isinstance(model, ldl_book.CalibratedEnhancer):
        for method in ("predict_proba", "predict"):
            if hasattr(model, method):
                found[method] = getattr(model, method)(X[:10] + 0.1)
    elif hasattr(model, "prior_"):
        tables = [diagnostics.ambiguous_rows, diagnostics.suspicious_rows]
        if len(model.known_rows_):
            tables += [diagnostics.compare_on_known, diagnostics.annotation_curve]
        for table in tables:
            for column, values in table(model).reset_index().items():
                found[f"{table.__name__} {column}"] = np.array(values.tolist())
    return found


def main(checkout):
    if not Path(ldl_book.__file__).is_relative_to(checkout):
        sys.exit("Install the checkout first, with pip install --editable.")
    git = ["git", "rev-parse", "--short=7", "HEAD"]
    commit = subprocess.check_output(git, cwd=checkout, text=True).strip()
    folder = Path(__file__).parent / commit
    folder.mkdir()
    surfaces = {
        "python": python_surface(),
        "command": command_surface(),
        "imports": notebook_imports(checkout),
    }
    for name, surface in surfaces.items():
        lines = (f"{json.dumps(k)}: {json.dumps(v)}" for k, v in surface.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    X, fitted = fitted_estimators()
    for name, model in fitted.items():
        stored = {"model": model, "X": X, "answers": answers(model, X)}
        path = folder / f"{name.replace(', ', '_').replace(' ', '_')}.pickle"
        path.write_bytes(pickle.dumps(stored, protocol=4))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
