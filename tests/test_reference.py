"""The API reference holds every public name, each with its chapter and an example."""

import pytest
from bs4 import BeautifulSoup

from tests.released.record import public_names


@pytest.mark.slow
def test_the_reference_lists_the_public_names_and_links_each_to_a_chapter(site):
    html = (site / "nbs" / "reference" / "api.html").read_text(encoding="utf-8")
    entries = BeautifulSoup(html, "html.parser").select("section > dl.py")
    assert {entry.dt["id"] for entry in entries} == set(public_names())
    assert not [entry.dt["id"] for entry in entries if not entry.select("a > .doc")]


@pytest.mark.slow
def test_shared_entries_keep_their_names_and_shared_methods_link_to_the_first(site):
    html = (site / "nbs" / "reference" / "api.html").read_text(encoding="utf-8")
    page = BeautifulSoup(html, "html.parser")
    names = {name.text for name in page.select(".field-list strong")}
    assert "D_true/D_pred" in names
    assert page.find(id="ldl_book.GLLE.fit").parent.dd.a["href"] == "#ldl_book.LP.fit"


def test_each_public_function_and_class_has_an_example():
    lacking = {
        name
        for name, member in public_names().items()
        if callable(member) and ">>>" not in (member.__doc__ or "")
    }
    assert not lacking, ", ".join(sorted(lacking))
