"""Break each formula on purpose: ``python -m tools.mutations [NOTEBOOK ...]``.

``tests/mutations/PATH.toml`` lists wrong versions of what ``nbs/PATH.ipynb`` exports.
Each is run in its chapter, where an assertion must catch it. A crash does not count.
"""

import re
import sys
import tomllib
import warnings

from tools.cells import code_cells, run_cells
from tools.notebooks import ROOT, find_notebook, full_name

LISTS = ROOT / "tests" / "mutations"
EXPORTED = re.compile(r"^#\s*\|\s*export", re.MULTILINE)


def listed_notebooks() -> list[str]:
    """Name the notebooks that have a list of mutations."""
    paths = sorted(LISTS.rglob("*.toml"))
    return [path.relative_to(LISTS).with_suffix("").as_posix() for path in paths]


def read_mutations(name: str) -> dict[str, list[str]]:
    """Map each mutation's description to its right and its wrong code."""
    path = LISTS / f"{full_name(find_notebook(name))}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def mutate(cells: list[str], right: str, wrong: str) -> list[str]:
    """Replace the one place where `right` stands in the exported cells."""
    count = sum(cell.count(right) for cell in cells if EXPORTED.search(cell))
    if count != 1:
        raise ValueError(f"{right!r} stands {count} times in the exported cells")
    return [c.replace(right, wrong) if EXPORTED.search(c) else c for c in cells]


def first_error(cells: list[str]) -> Exception | None:
    """Run cells, and return what stopped them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            run_cells(cells)
        except Exception as error:
            return error
    return None


def main(names: list[str]) -> int:
    """Run the mutations of the named notebooks, or of all."""
    caught = missed = 0
    for name in names or listed_notebooks():
        cells = code_cells(find_notebook(name))
        if error := first_error(cells):
            sys.exit(f"{name} fails before any mutation: {error!r}")
        for description, (right, wrong) in read_mutations(name).items():
            error = first_error(mutate(cells, right, wrong))
            if isinstance(error, AssertionError):
                caught += 1
            else:
                missed += 1
                print(f"{name}: {description}: {repr(error) if error else 'unnoticed'}")
    print(f"{caught} mutations caught, {missed} missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
