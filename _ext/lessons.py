"""Link each entry of the API reference to the section of the book that teaches it."""

import inspect
import re
from collections import Counter
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

WORD = re.compile(r"\w+")
EXPORTED_FROM = re.compile(r"File to edit: (?:\.\./)+(nbs/(?!source/)\S+)\.ipynb")
# A name is taught by the chapter that exports it, unless it stands here. The section is
# found by `teaching_section`, unless an anchor names it.
TAUGHT_IN = {
    "start/tutorial": "enhance CalibratedEnhancer CalibratedEnhancer.posterior Votes.from_table",
    "start/tutorial#what-would-a-large-crowd-say": "CalibratedEnhancer.fit Votes",
    "start/tutorial#new-rows-next-week": "CalibratedEnhancer.predict_proba",
    "start/own_data": "read files.LabeledData Votes.from_annotators Votes.from_counts",
    "distributions/penalties": "LDLSCL LDLLRR LDLLDM",
    "distributions/hidden#the-label-as-an-input": "CPNN",
    "distributions/hidden#soft-trees": "LDLF",
    "evidence/votes": "CalibratedEnhancer.intervals",
    "evidence/annotators": "diagnostics.annotator_confusions",
    "evidence/camps": "CalibratedEnhancer.annotator_distributions",
    "evidence/tags": "Votes.from_tags Votes.tag CalibratedEnhancer.predict_tag_rates",
    "evidence/machines": "diagnostics.alt_test",
    "evidence/population": "diagnostics.population_shares",
    "practice/recovery": "experiments.recovery",
    "practice/prediction": "experiments.prediction",
    "practice/diagnostics": "diagnostics.ambiguous_rows diagnostics.suspicious_rows",
    "practice/many_crowds": "experiments.crowds",
    "reference/command": "files.ReadError",
    "reference/saving": "load CalibratedEnhancer.save",
    "reference/paper": """experiments.learning experiments.Grid experiments.to_latex
        experiments.to_markdown""",
}
PAGE_OF = {
    name: f"nbs/{page}" for page, names in TAUGHT_IN.items() for name in names.split()
}
# The page for whatever else these modules hold.
PAGE_OF_MODULE = {
    "metrics": "nbs/distributions/metrics",
    "experiments": "nbs/reference/experiments",
    "datasets": "nbs/reference/datasets",
    "plots": "nbs/start/own_data",
}


@cache
def teaching_page(dotted: str) -> str | None:
    """Name the page that teaches a public name, such as ``ldl_book.metrics.clark``."""
    name, member = dotted.removeprefix("ldl_book."), resolve_name(dotted)
    module = name.rpartition(".")[0]
    if name in PAGE_OF or module[:1].isupper() or "." in module:
        # Any other method is taught with its class.
        return PAGE_OF.get(name, "").partition("#")[0] or None
    if callable(member):
        source = Path(inspect.getfile(inspect.unwrap(member))).read_text("utf-8")
        if exported := EXPORTED_FROM.search(source):
            return exported[1]
    return PAGE_OF_MODULE.get(module)


def ancestors(node: nodes.Node) -> list[nodes.Element]:
    """List the elements that hold a node, from the innermost."""
    return [node.parent, *ancestors(node.parent)] if node.parent else []


def teaching_section(chapter: nodes.section, name: str) -> nodes.section | None:
    """Find the first section with the name in its heading; else in its code; else in its text."""
    words = set(name.lower().split("_"))
    defined = re.compile(rf"^((def|class) {name}\b|{name}(:.*)? =)", re.MULTILINE)
    called, named = re.compile(rf"\b{name}\("), re.compile(rf"\b{name}\b")

    def shows(block: nodes.literal_block) -> bool:
        folded = any("tag_hide-input" in box["classes"] for box in ancestors(block))
        code = block.astext()
        return bool(defined.search(code) or (called.search(code) and not folded))

    for kind, teaches in [
        (nodes.title, lambda title: words <= set(WORD.findall(title.astext().lower()))),
        (nodes.literal_block, shows),
        (nodes.literal, lambda word: named.search(word.astext())),
        (nodes.literal_block, lambda block: called.search(block.astext())),
    ]:
        for place in filter(teaches, chapter.findall(kind)):
            sections = [
                box for box in ancestors(place) if isinstance(box, nodes.section)
            ]
            if not any("exercises" in section["ids"] for section in sections):
                return sections[0]
    return None


def link_entries(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Put the link below each entry's summary. The tests notice an entry that gets none."""
    entries = {entry[0]["ids"][0]: entry for entry in doctree.findall(addnodes.desc)}
    n_names, read = Counter(map(teaching_page, entries)), cache(app.env.get_doctree)
    for dotted, entry in entries.items():
        if (page := teaching_page(dotted)) not in app.env.found_docs:
            continue
        chapter = read(page).next_node(nodes.section)
        listed = PAGE_OF.get(dotted.removeprefix("ldl_book."), "")
        if "#" in listed:
            section = read(page).ids[listed.partition("#")[2]]
        elif n_names[page] == 1 and not listed:
            section = chapter  # All of it leads up to the one name that it exports.
        else:
            name = getattr(resolve_name(dotted), "__name__", dotted.rpartition(".")[2])
            section = teaching_section(chapter, name)
        if section:
            titles = dict.fromkeys(part[0].astext() for part in (chapter, section))
            text = nodes.Text(" / ".join(titles))
            link = make_refnode(app.builder, docname, page, section["ids"][0], text)
            line = nodes.paragraph("", "In the book: ", link, classes=["lesson"])
            entry[-1].insert(1, line)


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("doctree-resolved", link_entries)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
