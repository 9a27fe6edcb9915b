"""The API reference holds every public name, each with its source and an example."""

import pytest
from bs4 import BeautifulSoup

from tests.released.record import public_names


@pytest.mark.slow
def test_the_reference_lists_the_public_names_and_links_each_to_its_source(site):
    html = (site / "nbs" / "reference" / "api.html").read_text(encoding="utf-8")
    entries = BeautifulSoup(html, "html.parser").select("section > dl.py")
    assert {entry.dt["id"] for entry in entries} == set(public_names())
    for entry in entries:
        name = entry.dt["id"].rpartition(".")[2]
        link = entry.select_one("a:has(.viewcode-link)")
        assert link, name
        source = site / "nbs" / "reference" / link["href"].partition("#")[0]
        assert name in source.read_text(encoding="utf-8")
    assert len([entry for entry in entries if entry.select("a > .doc")]) > 30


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
