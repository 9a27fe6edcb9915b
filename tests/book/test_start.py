"""What a reader copies from a page of Start runs as it stands."""

import json
import re

import pytest

from tools.cells import run_cells
from tools.notebooks import NOTEBOOKS, ROOT

FENCE = re.compile(r"```(python|sh)\n(.*?)```", re.DOTALL)


@pytest.fixture
def copy_and_run(tmp_path, monkeypatch):
    """Run the cells and snippets that a page shows unfolded, in an empty folder."""
    monkeypatch.syspath_prepend(ROOT / "_ext")
    monkeypatch.chdir(tmp_path)
    from notebook_markup import command_in, convert_code

    def command(line):
        # Not by the name `shell`, which the reader does not have.
        return f"__import__('ldl_book.teaching.terminal').teaching.terminal.shell({line!r})"

    def visible(cells):
        for cell in cells:
            cell = cell | {"source": "".join(cell["source"]), "metadata": {}}
            if cell["cell_type"] == "code":
                convert_code(cell)
                if not cell["metadata"]["tags"]:
                    line = command_in(cell)
                    yield command(line) if line else cell["source"]
                continue
            for language, code in FENCE.findall(cell["source"]):
                lines = map(command, code.splitlines())
                yield code if language == "python" else "\n".join(lines)

    return lambda cells: run_cells(list(visible(cells)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", sorted(NOTEBOOKS.glob("start/*.ipynb")), ids=lambda path: path.stem
)
def test_the_visible_code_runs_when_copied(copy_and_run, path):
    copy_and_run(json.loads(path.read_bytes())["cells"])


@pytest.mark.parametrize(
    "unseen", ["from math import pi", "# | fold it\npi = 3", "# | hide\npi = 3"]
)
def test_a_name_from_a_folded_cell_is_noticed(copy_and_run, unseen):
    with pytest.raises(NameError, match="pi"):
        copy_and_run([{"cell_type": "code", "source": s} for s in (unseen, "2 * pi")])
