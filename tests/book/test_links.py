"""Plain links in the notebooks become the book's citations and numbered references."""

import json
import re

import pytest
from sphinx.errors import ExtensionError

from _ext.notebook_links import links_to_roles, read_works
from tools.notebooks import ROOT, all_notebooks, find_notebook, published_notebooks

BIBLIOGRAPHY = ROOT / "references.bib"
XU = "https://doi.org/10.24963/ijcai.2018/406"
DEMSAR = "https://jmlr.org/papers/v7/demsar06a.html"


def convert(markdown):
    return links_to_roles(markdown, find_notebook("lp"), BIBLIOGRAPHY)


def text_of(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return "\n\n".join(
        "".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"
    )


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (f"[Xu et\nal. (2018)]({XU}) use", "{cite:t}`xu2018` use"),
        (f"(see [Xu et al., 2018]({XU}))", "(see {cite:alp}`xu2018`)"),
        (
            f"([Xu et al., 2018]({XU});\n[Demšar, 2006]({DEMSAR})).",
            "{cite:p}`xu2018,demsar2006`.",
        ),
        ("[the figure above](#fig-lp-flow)", "{numref}`fig-lp-flow`"),
        ("[softmax](../scores/softmax.ipynb#eq-softmax)", "{eq}`eq-softmax`"),
        ("[LM](lm.ipynb) on $[0, 1]$", "[LM](lm.ipynb) on $[0, 1]$"),
    ],
)
def test_a_link_becomes_its_role(markdown, expected):
    assert convert(markdown) == expected


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        (f"[Xu et al. (2019)]({XU})", r"Cite xu2018 as Xu et al. \(2018\)"),
        (f"[Xu and Geng, 2018]({XU})", "Cite xu2018 as"),
        (f"[Xu et al. (2018)]({XU}7)", "No work in references.bib"),
        ("[it](#fig-lp)", "no fig-lp in"),
        ("[it](lm.ipynb#eq-softmax)", "no eq-softmax in"),
        ("[it](softmax.ipynb#eq-softmax)", "no eq-softmax in"),
    ],
)
def test_a_wrong_link_is_an_error(markdown, message):
    with pytest.raises(ExtensionError, match=message):
        convert(markdown)


def test_every_work_in_the_bibliography_is_cited():
    cited = {
        key
        for path in published_notebooks()
        for keys in re.findall(
            r"\{cite[:\w]*\}`(.+?)`", links_to_roles(text_of(path), path, BIBLIOGRAPHY)
        )
        for key in keys.split(",")
    }
    assert cited == {key for key, _, _ in read_works(BIBLIOGRAPHY).values()}


def test_no_notebook_has_a_role_that_jupyterlab_cannot_resolve():
    unresolved = []
    for path in all_notebooks():
        text = text_of(path)
        unresolved += [
            f"{path.stem}: {{{role}}}`{label}`"
            for role, label in re.findall(r"\{(cite[:\w]*|numref|eq)\}`(.+?)`", text)
            if role != "eq" or not re.search(rf"\$\$ *\({label}\)", text)
        ]
    assert not unresolved, "write these as links: see nbs/reference/contributing.md"
