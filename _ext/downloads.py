"""Put the package's wheel, and notebooks that stand alone, on the built site."""

import json
import os
import posixpath
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from hatchling.builders.wheel import WheelBuilder
from notebook_markup import split_directives, text_cell
from sphinx.application import Sphinx
from sphinx.config import Config

OWN_PAGE = re.compile(r"\]\((?:([\w./]+)\.(ipynb|md))?(#[\w-]+)?\)")
INSTALL = """*This notebook needs the package `ldl_book`. To install it, run this in a cell:*

`%pip install "{requirement}"`

*With JupyterLab's extension `jupyterlab-myst`, the text also shows the results that it quotes.*"""


def standalone(path: Path, requirement: str, to_site: str | None) -> str:
    """Return a notebook with its captions as text, and a line on how to install.

    `to_site` is its folder as seen from its page, to which its links are then turned.
    """

    def on_site(link: re.Match[str]) -> str:
        page = posixpath.normpath(f"{to_site}/{link[1] or path.stem}.html")
        return f"]({page}{(link[3] or '').replace('#eq-', '#equation-eq-')})"

    notebook, cells = json.loads(path.read_text("utf-8")), []
    for cell in notebook["cells"]:
        found, source = {}, "".join(cell["source"])
        if cell["cell_type"] == "code":
            found, source = split_directives(source)
        elif to_site:
            source = OWN_PAGE.sub(on_site, source)
        if source:
            cells.append(cell | {"source": source})
        if "caption" in found:
            cells.append(text_cell(found["figure"], f"**Figure.** {found['caption']}"))
    cells.insert(1, text_cell("install", INSTALL.format(requirement=requirement)))
    return json.dumps(notebook | {"cells": cells}, ensure_ascii=False, indent=1)


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Build the wheel and the archive, and replace each page's notebook."""
    if error or app.builder.name != "html":
        return
    folder, builder = Path(app.outdir, "downloads"), WheelBuilder(str(app.srcdir))
    wheel = Path(next(builder.build(directory=str(folder), versions=["standard"])))
    with ZipFile(folder / "notebooks.zip", "w", ZIP_DEFLATED) as archive:
        archive.write(wheel, wheel.name)
        for page in sorted(app.env.found_docs):
            path, root = Path(app.env.doc2path(page)), "../" * page.count("/")
            name = f"{page}{path.suffix}"
            if path.suffix != ".ipynb":
                archive.write(path, name)
                continue
            archive.writestr(
                name, standalone(path, f"{root}{wheel.name}[data,neural]", None)
            )
            # In the browser, download.js puts the site's address in place of `root`.
            requirement = f"ldl-book[data,neural] @ {root}downloads/{wheel.name}"
            alone = standalone(path, requirement, root + posixpath.dirname(page))
            Path(app.outdir, "_sources", name).write_text(alone, "utf-8")


def add_buttons(app: Sphinx, config: Config) -> None:
    """Link to the source, Colab and Binder, if the repository's address is known."""
    address = os.environ.get("LDL_BOOK_REPOSITORY")
    config.html_theme_options.update(
        repository_url=address or "",
        repository_branch="main",
        use_repository_button=bool(address),
        use_source_button=bool(address),
        launch_buttons={
            "colab_url": "https://colab.research.google.com",
            "binderhub_url": "https://mybinder.org",
            "notebook_interface": "jupyterlab",
        }
        if address
        else {},
    )


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("config-inited", add_buttons)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
