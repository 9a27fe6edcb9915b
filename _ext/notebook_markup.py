"""Turn markup that reads well in Jupyter into the book's folds, figures and exercises.

The page for contributors lists the directives.
"""

import ast
import json
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from notebook_links import links_to_roles
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

Cell = dict[str, Any]

DIRECTIVE = re.compile(r"#\s*\|\s*(\w+):?[ \t]*(.*)\n?")
KNOWN = {"default_exp", "export", "exporti", "hide", "fold", "figure", "caption", "alt"}
EXERCISE = re.compile(r"\*\*Exercise \d+\.\*\*\s*")
SOLUTION = re.compile(r"\*\*Solution\.\*\*\s*")
HIDDEN = "hidden-cell"


def text_cell(name: str, text: str) -> Cell:
    """Make a cell of Markdown."""
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": text}


def split_directives(source: str) -> tuple[dict[str, str], str]:
    """Separate a cell's leading directives from its code; repeated ones are joined."""
    found: dict[str, str] = {}
    while match := DIRECTIVE.match(source):
        found[match[1]] = f"{found.get(match[1], '')} {match[2]}".strip()
        source = source[match.end() :]
    return found, source.lstrip("\n")


def only_imports(source: str) -> bool:
    """Tell whether a cell does nothing but import, and perhaps set the book's style."""
    return all(
        isinstance(statement, ast.Import | ast.ImportFrom)
        or ast.unparse(statement) == "use_style()"
        for statement in ast.parse(source).body
    )


def shorten_docstrings(source: str) -> str:
    """Cut each docstring to its summary, since the API reference shows it whole."""
    lines = source.split("\n")
    docstrings = [
        (node.body[0], ast.get_docstring(node))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        and re.search(r"^---+$", ast.get_docstring(node) or "", re.MULTILINE)
    ]
    for node, text in sorted(docstrings, key=lambda pair: -pair[0].lineno):
        summary = f'{" " * node.col_offset}r"""{text.splitlines()[0]}"""'
        plain = summary if "\\" in summary else summary.replace("r", "", 1)
        lines[node.lineno - 1 : node.end_lineno] = [plain]
    return "\n".join(lines)


def join_imports(cells: list[Cell]) -> list[Cell]:
    """Join the module's imports and the chapter's, so that they share one fold."""

    def imports(cell: Cell) -> str:
        code = (
            split_directives(cell["source"])[1] if cell["cell_type"] == "code" else ""
        )
        return code if only_imports(code) else ""

    result = cells[:1]
    for cell in cells[1:]:
        if imports(result[-1]) and imports(cell):
            result[-1]["source"] += f"\n\n{imports(cell)}"
        else:
            result.append(cell)
    return result


def convert_code(cell: Cell) -> None:
    """Replace a code cell's directives by the metadata that MyST-NB understands."""
    found, cell["source"] = split_directives(cell["source"])
    if unknown := found.keys() - KNOWN:
        raise ExtensionError(f"Unknown cell directives: {sorted(unknown)}")
    if only_imports(cell["source"]):
        found.setdefault("fold", "the imports")
    elif "export" in found:
        cell["source"] = shorten_docstrings(cell["source"])
    tags = cell["metadata"].setdefault("tags", [])
    options = cell["metadata"].setdefault("mystnb", {})
    if "hide" in found or not cell["source"].strip():
        # Not "remove-cell": inline execution would skip such a cell at a page's end.
        tags += [HIDDEN]
    elif "fold" in found or "figure" in found:
        subject = found.get("fold", "").replace("`", "") or "the code"
        tags += ["hide-input"]
        options["code_prompt_show"] = f"Show {subject}"
        options["code_prompt_hide"] = f"Hide {subject}"
    if "figure" in found:
        if not (found.get("caption") and found.get("alt")):
            raise ExtensionError(f"Figure {found['figure']} needs a caption and an alt")
        options["figure"] = {"name": found["figure"], "caption": found["caption"]}
        options["image"] = {"alt": found["alt"]}


def command_in(cell: Cell) -> str | None:
    """Give the line that a cell runs, if it is only a call of `shell`."""
    if cell["cell_type"] == "code":
        match ast.parse(cell["source"]).body:
            case [ast.Expr(ast.Call(ast.Name("shell"), [ast.Constant(line)]))]:
                return line
    return None


def show_commands(cells: list[Cell]) -> list[Cell]:
    """Show each command as a reader would type it, in place of the call that runs it."""
    result = []
    for cell in cells:
        if (line := command_in(cell)) and not cell["metadata"]["tags"]:
            result.append(text_cell(f"command-{len(result)}", f"```sh\n{line}\n```"))
            cell["metadata"]["tags"].append("remove-input")
        result.append(cell)
    return result


def fold_solutions(cells: list[Cell], page: str) -> list[Cell]:
    """Box each exercise, and fold its solution up to the next exercise or heading."""

    def marker(text: str) -> Cell:
        return text_cell(f"marker-{len(result)}", text)

    result: list[Cell] = []
    count, in_solution = 0, False
    for cell in cells:
        text = cell["source"] if cell["cell_type"] == "markdown" else ""
        if in_solution and (EXERCISE.match(text) or text.startswith("#")):
            result.append(marker("```{solution-end}\n```"))
            in_solution = False
        if match := EXERCISE.match(text):
            count += 1
            opening = f"`````{{exercise}}\n:label: {page}-exercise-{count}"
            cell["source"] = f"{opening}\n\n{text[match.end() :]}\n`````"
        elif match := SOLUTION.match(text):
            opening = f"```{{solution-start}} {page}-exercise-{count}\n:class: dropdown"
            cell["source"] = f"{opening}\n```\n\n{text[match.end() :]}"
            in_solution = True
        result.append(cell)
    if in_solution:
        result.append(marker("```{solution-end}\n```"))
    return result


def convert_notebook(app: Sphinx, docname: str, source: list[str]) -> None:
    """Rewrite a notebook as Sphinx reads it; the file on disk stays as it is."""
    path = Path(app.env.doc2path(docname))
    if path.suffix != ".ipynb":
        return
    bibliography = Path(app.srcdir, app.config.bibtex_bibfiles[0])
    notebook, page = json.loads(source[0]), docname.rsplit("/", 1)[-1]
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    cells = join_imports(notebook["cells"])
    for cell in cells:
        if cell["cell_type"] == "code":
            convert_code(cell)
        else:
            cell["source"] = links_to_roles(cell["source"], path, bibliography)
    notebook["cells"] = fold_solutions(show_commands(cells), page)
    source[0] = json.dumps(notebook)
    if app.config.run_only and page not in app.config.run_only:
        # The page is only a link target in this preview, so it gets no kernel.
        notebook["metadata"]["mystnb"] = {"execution_mode": "off"}
        source[0] = re.sub(r"\{(eval|numref)\}`", "`", json.dumps(notebook))


def drop_hidden_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Take hidden cells off the page, now that they have run."""
    for node in list(doctree.findall(nodes.container)):
        if f"tag_{HIDDEN}" in node["classes"]:
            node.parent.remove(node)


def rerun_previewed(app: Sphinx, *_: object) -> list[str]:
    """Name the previewed pages as changed, since a module they import may have."""
    pages = app.env.found_docs
    return [page for page in pages if page.rsplit("/", 1)[-1] in app.config.run_only]


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.add_config_value("run_only", [], "")
    app.connect("source-read", convert_notebook)
    app.connect("doctree-read", drop_hidden_cells)
    app.connect("env-get-outdated", rerun_previewed)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
