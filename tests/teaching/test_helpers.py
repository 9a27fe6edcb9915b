"""The book builds from a clean start, and cannot build past a failure."""

import shutil

import nbformat
import pandas as pd
import pytest

from ldl_book import datasets
from ldl_book.teaching import tables
from tests.support import start_book
from tools.notebooks import KERNEL, ROOT


@pytest.mark.slow
def test_the_whole_book_executes(site):
    assert (site / "nbs" / "enhancement" / "lp.html").exists()


@pytest.mark.slow
def test_a_failing_assertion_stops_the_build_even_in_a_hidden_last_cell(tmp_path):
    for folder in ("tools", "_ext"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("_config.yml", "references.bib"):
        shutil.copy(ROOT / file, tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: page\n")
    cells = [
        nbformat.v4.new_markdown_cell("# A page"),
        nbformat.v4.new_code_cell("# | hide\nassert 1 + 1 == 3, 'wrong ' + 'sum'"),
    ]
    page = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(page, tmp_path / "page.ipynb")
    log = tmp_path / "build.log"
    assert start_book(tmp_path, log).wait() != 0
    assert "wrong sum" in log.read_text(encoding="utf-8")


def test_a_stored_table_is_written_checked_and_shown(tmp_path, monkeypatch, capsys):
    def table(compute):
        return tables.checked_table("toy", compute, ["a", "bb"], recheck=["bb"])

    def right(name):
        return pd.DataFrame({"value": [len(name) / 3]})

    def absent(name):
        raise datasets.DataNotFoundError

    monkeypatch.setattr(tables, "_results_folder", lambda: tmp_path)
    with monkeypatch.context() as writing:
        writing.setenv("LDL_BOOK_WRITE_RESULTS", "1")
        written = table(right)
    assert (
        table(right).equals(written) and "Recomputed for bb" in capsys.readouterr().out
    )
    assert table(absent).equals(written) and not capsys.readouterr().out
    with pytest.raises(AssertionError, match="make results"):
        table(lambda name: right(name) + 0.001)
