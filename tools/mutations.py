"""Break each formula on purpose: ``python -m tools.mutations [NOTEBOOK ...]``.

``tests/mutations/PATH.toml`` lists wrong versions of what ``nbs/PATH.ipynb`` exports.
Each is run in its chapter, where an assertion must catch it. A crash does not count.
"""

import multiprocessing
import re
import sys
import tomllib
import warnings
from typing import Any, NamedTuple

from joblib import Parallel, delayed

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


class Stop(NamedTuple):
    """The cell at which a run ended, and why."""

    cell: int
    reason: str = "unnoticed"
    by_assertion: bool = False


def run_from(start: int, cells: list[str], namespace: dict[str, Any]) -> Stop:
    """Run the cells from `start` on, until one raises an error."""
    for number in range(start, len(cells)):
        try:
            with warnings.catch_warnings(action="ignore"):
                run_cells([cells[number]], namespace)
        except Exception as error:
            return Stop(number, repr(error), isinstance(error, AssertionError))
    return Stop(len(cells))


def branch_off(start: int, cells: list[str], namespace: dict[str, Any]) -> Stop:
    """Do the same in a fork, which leaves `namespace` as it is for the next mutation."""
    if sys.platform != "linux":  # elsewhere, the numerical libraries do not survive one
        return run_from(0, cells, {})
    forks = multiprocessing.get_context("fork")
    answers = forks.SimpleQueue()

    def run() -> None:
        stop = run_from(start, cells, namespace)
        answers.put((stop.cell, stop.reason[:500], stop.by_assertion))

    process = forks.Process(target=run)
    process.start()
    process.join()
    return Stop(start, "crashed") if answers.empty() else Stop(*answers.get())


def try_mutations(name: str) -> dict[str, Stop]:
    """Run a notebook once, and each mutation onwards from the cell that it changes."""
    cells, namespace, done = code_cells(find_notebook(name)), {}, 0

    def run_up_to(end: int) -> int:
        stop = run_from(done, cells[:end], namespace)
        if stop.cell < end:
            sys.exit(f"{name} fails before any mutation: {stop.reason}")
        return end

    mutants = []
    for description, (right, wrong) in read_mutations(name).items():
        mutant = mutate(cells, right, wrong)
        start = next(k for k, cell in enumerate(cells) if cell != mutant[k])
        mutants.append((start, description, mutant))
    stops = {}
    for start, description, mutant in sorted(mutants):
        done = run_up_to(start)
        stops[description] = branch_off(start, mutant, namespace)
    # An assertion has caught nothing unless the right code passes it.
    ends = [stop.cell + 1 for stop in stops.values() if stop.by_assertion]
    run_up_to(max(ends, default=done))
    return stops


def main(names: list[str]) -> int:
    """Run the mutations of the named notebooks, or of all, on every core."""
    names = names or listed_notebooks()
    pool = Parallel(-1 if len(names) > 1 else 1, return_as="generator", batch_size=1)
    caught = missed = 0
    for name, stops in zip(
        names, pool(map(delayed(try_mutations), names)), strict=True
    ):
        for description, stop in stops.items():
            if stop.by_assertion:
                caught += 1
            else:
                missed += 1
                print(f"{name}: {description}: {stop.reason}")
    print(f"{caught} mutations caught, {missed} missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
