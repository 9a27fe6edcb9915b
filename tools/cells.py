"""Run a notebook's code in this process, which is quicker than starting a kernel."""

import contextlib
import io
import json
import warnings
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt


def code_cells(path: Path) -> list[str]:
    """Read a notebook's code."""
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def run_cells(cells: list[str], namespace: dict[str, Any] | None = None) -> None:
    """Run cells, by default in a fresh namespace, and discard what they print and draw."""
    plt.switch_backend("agg")
    namespace = {} if namespace is None else namespace
    namespace.setdefault("__name__", "__main__")
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
        for cell in cells:
            exec(compile(cell, "<cell>", "exec", dont_inherit=True), namespace)
            plt.close("all")
