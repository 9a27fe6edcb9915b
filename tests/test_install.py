"""The package installs into an empty environment, and the README's example runs there."""

import re
import subprocess
import sys
import zipfile

import pytest

from tests.support import OUTSIDE, empty_environment
from tools.notebooks import ROOT
from tools.readme import for_index

pytestmark = pytest.mark.slow


def run(*command, cwd):
    result = subprocess.run(
        command, cwd=cwd, env=OUTSIDE, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Build the wheel from the sdist, so that a file missing from either shows."""
    folder = tmp_path_factory.mktemp("dist")
    run(
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "sdist",
        "-d",
        folder,
        cwd=ROOT,
    )
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    run(*pip, next(folder.glob("*.tar.gz")), cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def scripts(wheel, tmp_path_factory):
    """Install the wheel and nothing else, and return the environment's script folder."""
    return empty_environment(tmp_path_factory.mktemp("environment"), wheel)


def test_the_wheel_is_typed_and_holds_no_downloaded_data(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert "ldl_book/py.typed" in names and "ldl_book/_modidx.py" not in names
    assert not [name for name in names if name.endswith((".mat", ".RDS", ".ipynb"))]


def test_the_readme_example_prints_what_the_readme_shows(scripts, tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code, shown = re.search(
        r"```python\n(.*?)```.*?```text\n(.*?)```", readme, re.DOTALL
    ).groups()
    assert (
        run(scripts / "python", "-W", "error", "-c", code, cwd=tmp_path).split()
        == shown.split()
    )


def test_a_plain_install_brings_no_book_tools(scripts, tmp_path):
    code = "import importlib.util as u; print(u.find_spec('nbdev'), u.find_spec('jupyter_book'))"
    assert run(scripts / "python", "-c", code, cwd=tmp_path).split() == ["None", "None"]


def test_the_demo_runs_in_a_plain_install(scripts, tmp_path):
    said = run(scripts / "ldl-book", "demo", "--report", "demo.html", cwd=tmp_path)
    assert "two camps" in said
    assert "two camps" in (tmp_path / "demo.html").read_text(encoding="utf-8")


def test_the_description_has_no_link_that_an_index_would_break(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = [name for name in archive.namelist() if name.endswith("METADATA")]
        description = archive.read(name).decode()
    assert "Tutorial" in description and not re.search(r"\]\((?!https:)", description)
    both = for_index("![a](a.png) [b](b.md)", "https://host/r")
    assert (
        both == "![a](https://host/r/raw/main/a.png) [b](https://host/r/blob/main/b.md)"
    )
