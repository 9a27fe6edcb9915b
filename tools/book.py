"""Build the book: ``python -m tools.book [NOTEBOOK ...]``.

With no argument, every chapter runs from a clean start and any warning is an error.
With notebook names, only those run, and the pages go to ``_build/preview``.
With ``--links``, nothing runs, and the links to other sites are checked.
"""

import os
import shutil
import sys
from pathlib import Path

from joblib import cpu_count
from jupyter_book.sphinx import REDIRECT_TEXT, build_sphinx

from tools.kernels import fork_kernels
from tools.notebooks import ROOT, find_notebook


def build(root: Path, run_only: list[str]) -> bool:
    """Build the book under `root`, and return whether that succeeded."""
    name = "preview" if run_only else "html"
    site, doctrees = root / "_build" / name, root / "_build" / f".doctrees-{name}"
    if not run_only:
        for folder in (site, doctrees):
            shutil.rmtree(folder, ignore_errors=True)
    failure = build_sphinx(
        root,
        site,
        doctreedir=doctrees,
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides={
            "external_toc_path": (root / "_toc.yml").as_posix(),
            "latex_individualpages": False,
            "run_only": run_only,
        },
        quiet=bool(run_only),
        warningiserror=True,
        keep_going=True,
        jobs=cpu_count(),
    )
    if isinstance(failure, Exception) and failure.__cause__:
        # Sphinx names only the notebook; the cause holds the failing cell.
        print(failure.__cause__, file=sys.stderr)
    if site.exists():
        redirect = REDIRECT_TEXT.format(first_page="nbs/index.html")
        (site / "index.html").write_text(redirect, encoding="utf-8")
    return not failure


def check_links(root: Path) -> bool:
    """Ask every outside address that the pages link to, and run no chapter."""
    return not build_sphinx(
        root,
        root / "_build" / "links",
        doctreedir=root / "_build" / ".doctrees-links",
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides={
            "external_toc_path": (root / "_toc.yml").as_posix(),
            "latex_individualpages": False,
            "run_only": ["no page"],
            "linkcheck_retries": 3,
        },
        builder="linkcheck",
    )


def main(names: list[str]) -> int:
    """Build the book or the named pages, and say where they are."""
    # A kernel installed for the user must not stand in for this environment's.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    # Anything on standard error fails a page, and a slow machine would show bars there.
    os.environ["LDL_BOOK_PROGRESS"] = "0"
    # The chapters run side by side, so each gets one thread.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    if names == ["--links"]:
        return 0 if check_links(ROOT) else 1
    fork_kernels()
    paths = [find_notebook(name) for name in names]
    succeeded = build(ROOT, [path.stem for path in paths])
    pages = [f"preview/{path.relative_to(ROOT).with_suffix('.html')}" for path in paths]
    for page in pages or ["html/index.html"]:
        print(f"{'Built' if succeeded else 'Errors in'} _build/{page}")
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
