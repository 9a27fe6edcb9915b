"""The API reference holds every public name, each with its source, its lesson and an example."""

import re
from functools import cache

import pytest
from bs4 import BeautifulSoup

from ldl_book import CalibratedEnhancer, Votes
from tests.released.record import public_names


@pytest.fixture(scope="module")
def reference(site):
    html = (site / "nbs" / "reference" / "api.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser")


@pytest.mark.slow
def test_the_reference_lists_the_public_names_and_links_each_to_its_source(
    site, reference
):
    entries = reference.select("section > dl.py")
    assert {entry.dt["id"] for entry in entries} == set(public_names())
    for entry in entries:
        name = entry.dt["id"].rpartition(".")[2]
        link = entry.select_one("a:has(.viewcode-link)")
        assert link, name
        source = site / "nbs" / "reference" / link["href"].partition("#")[0]
        assert name in source.read_text(encoding="utf-8")


@pytest.mark.slow
def test_each_entry_links_to_a_section_that_shows_it(site, reference):
    own = {
        f"ldl_book.{kind.__name__}.{name}"
        for kind in (CalibratedEnhancer, Votes)
        for name in vars(kind)
    }
    methods = [
        entry for entry in reference.select("dl.method") if entry.dt["id"] in own
    ]
    read = cache(lambda page: (site / "nbs/reference" / page).read_text("utf-8"))
    lacking = []
    for entry in reference.select("section > dl.py") + methods:
        name = entry.dt["id"].rpartition(".")[2]
        link = entry.select_one(":scope > dd > .lesson a")
        page, anchor = link["href"].split("#") if link else ("api.html", "absent")
        html = read(page).partition(f' id="{anchor}">')[2]
        # A chapter's section runs to the next heading of its rank.
        section = html.split(re.search(r"<h\d", html)[0])[1].lower() if html else ""
        if not all(word in section for word in name.lower().split("_")):
            lacking.append(entry.dt["id"])
    assert not lacking, "show these in a chapter, and name it in _ext/lessons.py"


@pytest.mark.slow
def test_shared_entries_keep_their_names_and_shared_methods_link_to_the_first(
    reference,
):
    names = {name.text for name in reference.select(".field-list strong")}
    assert "D_true/D_pred" in names
    assert (
        reference.find(id="ldl_book.GLLE.fit").parent.dd.a["href"] == "#ldl_book.LP.fit"
    )


def test_each_public_function_and_class_has_an_example():
    lacking = {
        name
        for name, member in public_names().items()
        if callable(member) and ">>>" not in (member.__doc__ or "")
    }
    assert not lacking, ", ".join(sorted(lacking))
