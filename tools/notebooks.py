"""Edit notebooks as text and export them: ``python -m tools.notebooks edit|export``."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from nbdev.config import get_config
from nbdev.export import nb_export

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = ROOT / "nbs"
SOURCE = NOTEBOOKS / "source"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
TEXT_FORMAT = {
    "extension": ".py",
    "format_name": "percent",
    "cell_markers": '"""',
    "notebook_metadata_filter": "-all",
    "cell_metadata_filter": "-all",
}


def all_notebooks() -> list[Path]:
    """List the notebooks, published or not."""
    paths = sorted(NOTEBOOKS.rglob("*.ipynb"))
    return [path for path in paths if ".ipynb_checkpoints" not in path.parts]


def is_published(path: Path) -> bool:
    """Tell whether a notebook is a page of the book."""
    return not path.is_relative_to(SOURCE)


def published_notebooks() -> list[Path]:
    """List the notebooks that are pages of the book."""
    return list(filter(is_published, all_notebooks()))


def full_name(path: Path) -> str:
    """Name a notebook by its path below ``nbs``, such as ``enhancement/lp``."""
    return path.relative_to(NOTEBOOKS).with_suffix("").as_posix()


def matching_notebooks(name: str) -> list[Path]:
    """List the notebooks whose path ends in `name`."""
    ending = name.removesuffix(".ipynb") + ".ipynb"
    return [path for path in all_notebooks() if path.match(ending)]


def find_notebook(name: str) -> Path:
    """Find a notebook by the end of its path, such as ``lp`` or ``files/labels``."""
    found = matching_notebooks(name)
    found = list(filter(is_published, found)) or found
    if len(found) != 1:
        problem = "Several notebooks are" if found else "No notebook is"
        choices = ", ".join(map(full_name, found or all_notebooks()))
        sys.exit(f"{problem} called {name!r}. Choose from: {choices}")
    return found[0]


def text_copy(path: Path) -> Path:
    """Name the text copy of a notebook."""
    return ROOT / "_edit" / f"{full_name(path)}.py"


def digest(path: Path) -> str:
    """Fingerprint a file."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def write_text_copy(path: Path) -> None:
    """Write a notebook as text, and note both files' state to tell later edits apart."""
    copy = text_copy(path)
    copy.parent.mkdir(parents=True, exist_ok=True)
    jupytext.write(jupytext.read(path), copy, fmt=dict(TEXT_FORMAT))
    copy.with_suffix(".json").write_text(json.dumps([digest(path), digest(copy)]))


def take_text_edits(path: Path) -> None:
    """Carry edits of the text copy into the notebook, keeping its cell ids."""
    copy = text_copy(path)
    if not copy.exists():
        return
    state = copy.with_suffix(".json")
    was = json.loads(state.read_text()) if state.exists() else [None, None]
    if digest(copy) == was[1]:
        return
    if digest(path) != was[0]:
        sys.exit(
            f"Both {path.name} and its text copy have changed. Move the text copy "
            f"away, run `make edit NB={full_name(path)}`, and merge your edits into "
            "the new one."
        )
    edited = jupytext.read(copy, fmt="py:percent")
    nbformat.write(combine_inputs_with_outputs(edited, jupytext.read(path)), path)


def strip(path: Path) -> None:
    """Remove outputs, and metadata that differs from one machine to the next."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = {"kernelspec": KERNEL}
    for cell in notebook.cells:
        cell.metadata = {}
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, path)


def edit(name: str) -> None:
    """Write a notebook's text copy; ``part/name`` starts a new notebook."""
    if "/" in name and not matching_notebooks(name):
        new = (NOTEBOOKS / name).with_suffix(".ipynb")
        new.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL}), new)
    path = find_notebook(name)
    take_text_edits(path)
    write_text_copy(path)
    print(
        f"Edit _edit/{full_name(path)}.py, then run: make chapter NB={full_name(path)}"
    )


def export(path: Path) -> None:
    """Take in text edits, format and strip a notebook, and write its module."""
    take_text_edits(path)
    ruff = [sys.executable, "-m", "ruff"]
    subprocess.run([*ruff, "check", "--quiet", "--select=I", "--fix-only", path])
    # A syntax error is reported by ruff; the edits are kept all the same.
    formatted = subprocess.run([*ruff, "format", "--quiet", path]).returncode == 0
    strip(path)
    if text_copy(path).exists():
        write_text_copy(path)
    if not formatted:
        sys.exit(1)
    nb_export(path, lib_path=get_config().lib_path)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["edit", *names] if names:
            for name in names:
                edit(name)
        case ["export", *names]:
            for path in [find_notebook(name) for name in names] or all_notebooks():
                export(path)
        case _:
            sys.exit("Name a notebook, as in: make edit NB=softmax")
