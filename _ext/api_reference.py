"""Fit docstrings that are written for `help` to the API reference."""

import ast
import re
import sys
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer

# Quoted code is matched first, so that it is passed over.
ACCIDENTAL_MARKUP = re.compile(r"(``.*?``|`.*?`)|(\||(?<=\w)_(?!\w))")
SEVERAL_NAMES = re.compile(r"^\w+(, \w+)+(?= :|$)")


def join_names(
    app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    """Keep ``a, b : type`` as one entry, where Sphinx would take ``a,`` for a type."""
    lines[:] = [
        SEVERAL_NAMES.sub(lambda names: names[0].replace(", ", "/"), line)
        for line in lines
    ]


def describe_once(
    app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    """Give an inherited method's parameters at its first appearance, and link to that."""
    if kind == "method" and "Parameters" in lines:
        seen = app.env.temp_data.setdefault("described_methods", {})
        first = seen.setdefault(member, name)
        if first != name:
            short = ".".join(first.split(".")[-2:])
            lines[:] = [f"As `{short} <{first}>`.", ""]


def escape_plain_text(
    app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    """Keep the bars of a norm and the underscore of ``n_iter_`` from being read as markup."""
    paragraphs = "\n".join(lines).split("\n\n")
    for number, text in enumerate(paragraphs):
        is_literal = number > 0 and paragraphs[number - 1].endswith("::")
        if not (is_literal or text.lstrip().startswith(">>>")):
            paragraphs[number] = ACCIDENTAL_MARKUP.sub(
                lambda match: match[1] or f"\\{match[2]}", text
            )
    lines[:] = "\n\n".join(paragraphs).split("\n")


def skip_borrowed(
    app: Sphinx, kind: str, name: str, member: Any, skip: bool, options: Any
) -> bool | None:
    """Skip what comes from Python or scikit-learn, and fields that a docstring lists."""
    code = member.fget if isinstance(member, property) else member
    ours = (getattr(code, "__module__", None) or "").startswith("ldl_book")
    return None if ours and callable(code) else True


def tag_constants(app: Sphinx, module: str) -> tuple[str, dict[str, Any]]:
    """Give a module's source and the lines of its names, where Sphinx omits constants."""
    analyzer = ModuleAnalyzer.for_module(module)
    analyzer.find_tags()
    tags = dict(analyzer.tags)
    for node in ast.parse(analyzer.code).body:
        match node:
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                tags[name] = ("other", node.lineno, node.end_lineno)
    return analyzer.code, tags


def home_of_constant(app: Sphinx, module: str, name: str) -> str | None:
    """Name the module that assigns a constant, which has no ``__module__`` to tell."""
    value = getattr(import_module(module), name, None)
    if value is None or callable(value):
        return None
    return next(
        other
        for other, loaded in list(sys.modules.items())
        if other.startswith(module)
        and vars(loaded).get(name) is value
        and name in tag_constants(app, other)[1]
    )


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    # Before Napoleon, which turns the sections into fields.
    app.connect("autodoc-process-docstring", describe_once, priority=300)
    app.connect("autodoc-process-docstring", join_names, priority=400)
    # After Napoleon, which needs the names of attributes as they were written.
    app.connect("autodoc-process-docstring", escape_plain_text, priority=600)
    app.connect("autodoc-skip-member", skip_borrowed)
    app.connect("viewcode-find-source", tag_constants)
    app.connect("viewcode-follow-imported", home_of_constant)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
