"""The notebooks, their exports and their lists of mutations stay in step."""

import doctest
import importlib
import json
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

import ldl_book
from tools import mutations
from tools.cells import code_cells, run_cells
from tools.notebooks import (
    ROOT,
    SOURCE,
    all_notebooks,
    find_notebook,
    full_name,
    published_notebooks,
)

UNPUBLISHED = sorted(set(all_notebooks()) - set(published_notebooks()))
MODULES = [
    module.name
    for module in pkgutil.walk_packages(ldl_book.__path__, "ldl_book.")
    if module.name != "ldl_book._modidx"
]


def exported_modules(root):
    return {
        str(path.relative_to(root)): path.read_text(encoding="utf-8")
        for path in (root / "ldl_book").rglob("*.py")
        if path.name not in ("__init__.py", "_modidx.py")
    }


def test_exports_are_current(tmp_path):
    # An empty package folder shows up modules whose notebook is gone, too.
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "settings.ini", tmp_path)
    command = shutil.which("nbdev_export", path=Path(sys.executable).parent)
    subprocess.run(
        [command], cwd=tmp_path, check=True, env={**os.environ, "PYTHONPATH": ""}
    )
    fresh, committed = exported_modules(tmp_path), exported_modules(ROOT)
    stale = [
        name for name in fresh | committed if fresh.get(name) != committed.get(name)
    ]
    assert fresh and not stale, "run `make export`"


@pytest.mark.parametrize("path", all_notebooks(), ids=full_name)
def test_notebook_has_no_outputs(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    assert cells and not any(
        cell.get("outputs") or cell.get("execution_count") for cell in cells
    )


def test_every_published_notebook_is_in_the_book_under_its_own_name():
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    listed = {
        toc["root"],
        *(page["file"] for part in toc["parts"] for page in part["chapters"]),
    }
    paths = published_notebooks()
    assert not [page for page in listed if page.startswith("nbs/source/")]
    assert {
        path.relative_to(ROOT).with_suffix("").as_posix() for path in paths
    } <= listed
    assert len({path.stem for path in paths}) == len(paths)


@pytest.mark.parametrize("path", UNPUBLISHED, ids=full_name)
def test_an_unpublished_notebook_has_the_path_of_its_module(path):
    module = ".".join(path.relative_to(SOURCE).with_suffix("").parts)
    assert f"# | default_exp {module}" in code_cells(path)


@pytest.mark.parametrize("path", UNPUBLISHED, ids=full_name)
def test_an_unpublished_notebook_runs(path, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    run_cells(code_cells(path))
    assert not capfd.readouterr().err


@pytest.mark.parametrize("path", UNPUBLISHED, ids=full_name)
def test_an_unpublished_notebook_links_to_files_that_exist(path):
    links = re.findall(r"\]\(([\w./]+\.(?:ipynb|md))", path.read_text(encoding="utf-8"))
    assert not [link for link in links if not (path.parent / link).exists()]


@pytest.mark.parametrize("name", mutations.listed_notebooks())
def test_mutations_still_apply(name):
    cells = code_cells(find_notebook(name))
    for right, wrong in mutations.read_mutations(name).values():
        assert mutations.mutate(cells, right, wrong) != cells


# Earlier tests may have left threads, for which these cells have no use.
@pytest.mark.filterwarnings("ignore:.*is multi-threaded, use of fork")
def test_only_an_assertion_that_the_right_code_passes_catches_a_mutation(monkeypatch):
    cells = ["seen = []", "# | export\nseen += [1 + 1]", "assert seen == [2]"]
    wrong = {"sum": "1 - 1", "crash": "1 / 0", "harmless": "2"}
    listed = {description: ["1 + 1", code] for description, code in wrong.items()}
    monkeypatch.setattr(mutations, "code_cells", lambda _: cells)
    monkeypatch.setattr(mutations, "read_mutations", lambda _: listed)
    stops = mutations.try_mutations("lp")
    assert [name for name, stop in stops.items() if stop.by_assertion] == ["sum"]
    assert "ZeroDivisionError" in stops["crash"].reason
    assert stops["harmless"].reason == "unnoticed"
    cells[-1] = "assert seen == [3]"
    with pytest.raises(SystemExit, match="fails before any mutation"):
        mutations.try_mutations("lp")


def test_docstring_examples():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize("path", all_notebooks(), ids=full_name)
def test_notebook_imports_only_what_a_plain_install_brings(path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    required = {
        re.match(r"[\w-]+", line)[0] for line in project["project"]["dependencies"]
    }
    allowed = {name.replace("-", "_") for name in required}
    allowed |= {"ldl_book", "sklearn", "IPython", *sys.stdlib_module_names}
    # An indented import belongs to a function, or to a branch that has looked for it.
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    code = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "code")
    assert set(re.findall(r"^(?:from|import) (\w+)", code, re.MULTILINE)) <= allowed
