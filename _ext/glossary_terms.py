"""Give each glossary entry an anchor, and list the entries for the search."""

import posixpath
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

GLOSSARY = "nbs/reference/glossary"
ENTRY = re.compile(
    r"^(.+) · <span.*?>(.+)</span>.*\n:((?s:.*?))See \[\]\((.+?)\)", re.MULTILINE
)
OTHER_NAME = re.compile(r"call(?:ed|s? it) (?:an? |the )?([\w -]+)[.,]")


def anchor_of(english: str) -> str:
    """Name an entry's anchor."""
    return nodes.make_id(f"term-{english}")


def read_terms(markdown: str) -> list[dict[str, Any]]:
    """List each entry's names, with any in its definition, its anchor and its chapter."""
    terms = []
    for english, chinese, definition, link in ENTRY.findall(markdown):
        name, _, aside = english.removesuffix(")").partition(" (")
        names = [name, *chinese.split("\uff0c")] + [aside] * aside.isupper()
        names += OTHER_NAME.findall(" ".join(definition.split()))
        page = posixpath.normpath(posixpath.join(posixpath.dirname(GLOSSARY), link))
        title, anchor = f"{english} · {chinese}", anchor_of(english)
        terms.append({"names": names, "title": title, "anchor": anchor, "page": page})
    return terms


def add_anchors(app: Sphinx, doctree: nodes.document) -> None:
    """Give each term of the glossary an id, and a link to itself."""
    if app.env.docname == GLOSSARY:
        for term in doctree.findall(nodes.term):
            anchor = anchor_of(term.astext().partition(" · ")[0])
            term["ids"].append(anchor)
            link = f'<a class="headerlink" href="#{anchor}" title="Link to this term">#</a>'
            term += nodes.raw("", link, format="html")


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("doctree-read", add_anchors)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
