"""Give the search page what it needs to put the page that teaches a word first.

Sphinx's own index says only whether a page has a word. This one says how much it stresses it.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from glossary_terms import GLOSSARY, read_terms
from lessons import teaching_page
from sphinx.application import Sphinx

WORD = re.compile(r"[^\W\d_]{2,}")
NOT_PROSE = (nodes.literal_block, nodes.math, nodes.math_block, nodes.raw)
# How many plain mentions one mention is worth. A quotation is a page's summary, and bold
# type marks a definition.
PAGE_TITLE, TAUGHT_NAME = 40, 10
STRESS = {nodes.title: 10, nodes.block_quote: 8, nodes.strong: 8}


def weighed_words(node: nodes.Node, weight: int = 1) -> Iterator[tuple[str, int]]:
    """Yield the words of the prose below a node, each with the weight of its place."""
    if isinstance(node, nodes.Text):
        yield from ((word, weight) for word in WORD.findall(node.lower()))
    elif not isinstance(node, NOT_PROSE):
        for child in node.children:
            yield from weighed_words(child, STRESS.get(type(node), weight))


def word_weights(app: Sphinx) -> dict[str, Counter[str]]:
    """Add up each page's words, with those of the public names that it teaches."""
    weights = {page: Counter[str]() for page in sorted(app.env.found_docs)}
    for page, counter in weights.items():
        title = nodes.Text(app.env.titles[page].astext())
        text = app.env.get_doctree(page)
        for word, weight in [*weighed_words(title, PAGE_TITLE), *weighed_words(text)]:
            counter[word] += weight
    for dotted, entry in app.env.domains["py"].objects.items():
        if not entry.aliased and (page := teaching_page(dotted)) in weights:
            words = WORD.findall(dotted.rpartition(".")[2].lower())
            weights[page].update(dict.fromkeys(words, TAUGHT_NAME))
    return weights


def extend_search(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Put the glossary's terms, the weights and the script on the search page."""
    if page == "search":
        terms = read_terms(Path(app.srcdir, f"{GLOSSARY}.md").read_text("utf-8"))
        data = json.dumps([terms, word_weights(app)], separators=(",", ":"))
        script = Path(__file__).with_name("search.js").read_text("utf-8")
        app.add_js_file(None, body=f"const [TERMS, WEIGHTS] = {data};\n{script}")


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("html-page-context", extend_search)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
