"""Users' text stays text in the table, the report and the terminal."""

import csv
import re
import stat
import warnings
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import load_workbook

from ldl_book.cli.output import check_fits, write_table

NAMES = ["<script>alert(1)", "=1+1", "猫 $x^$"]


@pytest.fixture
def odd_names(flowers):
    flowers["species"] = NAMES * 10
    flowers["id"] = [f'"><b>\x1b[31m{i}' for i in range(30)]
    flowers.rename(columns={"a": "<i>"}).to_csv(
        "a&b.csv", index=False, encoding="gb18030"
    )


def read_back(path, delimiter=","):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_odd_names_in_a_text_table_and_the_terminal(command, odd_names):
    result = command("enhance a&b.csv -l species -o soft.tsv --encoding gb18030")
    assert Path("soft.tsv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert read_back("soft.tsv", "\t")[0] == ["id", NAMES[0], "'=1+1", NAMES[2]]
    assert "apostrophe before 1 name" in result.stderr
    assert "猫" in result.stdout and r"\x1b[31m" in result.stdout


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_odd_names_in_the_report(command, odd_names):
    result = command("enhance a&b.csv -l species --report page.html --encoding gb18030")
    assert "Glyph" not in result.stderr
    page = Page(Path("page.html").read_text(encoding="utf-8"))
    assert not page.tags & {"script", "b", "i", "link"}
    assert all(text in page.text for text in [*NAMES, "a&b.csv", "<i>", '"><b>'])
    assert "Ambiguity runs from 0" in page.text
    assert all(source.startswith("#") for source in page.sources)


@given(st.lists(st.text("=+-@'\",;\t\r\n 1a猫"), min_size=1, max_size=5))
@example(["-1", "+1.5e3", "-1+1", " =1", "\uff1d1", "@a", "a\rb", "007", "NA", ""])
def test_csv_keeps_text_and_runs_none(ids):
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        write_table(pd.DataFrame({"id": ids, "p": 0.5}), Path(folder, "soft.csv"))
        _, *rows = read_back(Path(folder, "soft.csv"))
    for text, (cell, degree) in zip(ids, rows, strict=True):
        assert cell in (text, f"'{text}") and degree == "0.5"
        if re.match(r"\w", text):
            assert cell == text
        if cell.strip().startswith((*"=+-@", "\uff1d")):
            float(cell)


def test_a_workbook_keeps_text_unchanged_and_has_no_dates():
    texts = [*NAMES, "007", "#N/A", "-1", "@a", " a ", "TRUE"]
    table = pd.DataFrame({"=id": texts, "p": [np.nan, np.inf, *[1 / 3] * 7]})
    write_table(table, Path("soft.XLSX"))
    ids, degrees = load_workbook("soft.XLSX").active.columns
    assert [(c.value, c.data_type) for c in ids] == [(t, "s") for t in ["=id", *texts]]
    assert [cell.value for cell in degrees[1:4]] == [None, "inf", 0.333333333]
    with ZipFile("soft.XLSX") as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}
        assert b"<dcterms:" not in archive.read("docProps/core.xml")


def test_plain_text_has_no_mark_and_small_degrees_survive():
    write_table(
        pd.DataFrame({"id": ["a"], "p": [1e-30], "q": np.nan}), Path("soft.csv")
    )
    assert Path("soft.csv").read_bytes() == b"id,p,q\na,1e-30,\n"
    write_table(pd.DataFrame({"ID": ["a"], "p": [0.5]}), Path("soft.csv"))
    assert Path("soft.csv").read_bytes() == b'"ID","p"\n"a",0.5\n'


@pytest.mark.parametrize(
    "size", [(2**20, 2, []), (2, 2**14 + 1, []), (2, 2, ["a" * 2**15])]
)
def test_the_limits_of_a_sheet(size):
    check_fits(Path("soft.csv"), *size)
    check_fits(Path("soft.xlsx"), 2**20 - 1, 2**14, ["a" * (2**15 - 1)])
    with pytest.raises(ValueError, match=r"Write a \.csv"):
        check_fits(Path("soft.xlsx"), *size)


def test_replacing_keeps_a_link_and_the_permissions():
    Path("private.csv").touch(0o600)
    Path("soft.csv").symlink_to("private.csv")
    write_table(pd.DataFrame({"p": [0.5]}), Path("soft.csv"))
    assert Path("soft.csv").is_symlink() and read_back("private.csv") == [
        ["p"],
        ["0.5"],
    ]
    assert stat.S_IMODE(Path("private.csv").stat().st_mode) == 0o600
