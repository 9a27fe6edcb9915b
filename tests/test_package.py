"""The package is laid out in layers, and imports its names on first use."""

import ast
import pickle
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest
from joblib import wrap_non_picklable_objects

import ldl_book

PACKAGE = Path(ldl_book.__file__).parent
MODULES = [
    path.relative_to(PACKAGE)
    for path in sorted(PACKAGE.rglob("*.py"))
    if path.parent != PACKAGE or not path.name.startswith("_")
]
# Each may import only from itself and from those before it.
LAYERS = (
    "internal numerics metrics votes formulas learners enhancers baselines "
    "diagnostics datasets files plots experiments cli teaching"
).split()


@pytest.fixture
def never_imported(monkeypatch):
    def ours():
        return [name for name in sys.modules if name.split(".")[0] == "ldl_book"]

    for name in ours():
        monkeypatch.delitem(sys.modules, name)
    yield
    for name in ours():
        del sys.modules[name]


@pytest.mark.parametrize(
    "first",
    [
        "import ldl_book",
        "import ldl_book.softmax",
        "from ldl_book.softmax import log_softmax",
        "from ldl_book import cross_entropy",
        "import ldl_book.learners.linear",
    ],
)
def test_softmax_is_the_function_whatever_came_first(never_imported, first):
    names = {}
    exec(f"{first}\nfrom ldl_book import softmax", names)
    assert names["softmax"]([0, 0]).tolist() == [0.5, 0.5]


def test_tab_completion_sees_names_that_are_not_yet_loaded(never_imported):
    package = import_module("ldl_book")
    assert [name for name in dir(package) if name[0] != "_"] == ldl_book.__all__
    assert "ldl_book.enhancers" not in sys.modules
    assert not hasattr(package, "sofmax")


def test_the_package_is_a_plain_module():
    assert type(ldl_book) is ModuleType


def test_each_public_estimator_is_also_in_its_subpackage():
    members = {name: getattr(ldl_book, name) for name in ldl_book.__all__}
    estimators = {name: item for name, item in members.items() if hasattr(item, "fit")}
    assert len(estimators) > 10
    for name, estimator in estimators.items():
        subpackage = "ldl_book." + estimator.__module__.split(".")[1]
        assert getattr(import_module(subpackage), name) is estimator


@pytest.mark.parametrize(
    "path", MODULES, ids=lambda path: path.with_suffix("").as_posix()
)
def test_imports_point_one_way(path):
    tree = ast.parse((PACKAGE / path).read_text(encoding="utf-8"))
    imported = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            imported |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
    used = {name.split(".")[1] for name in imported if name.startswith("ldl_book.")}
    layer = path.with_suffix("").parts[0]
    assert used <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_few_modules_lie_loose():
    assert len([path for path in MODULES if len(path.parts) == 1]) <= 8


def test_a_function_that_names_the_package_can_go_to_a_worker():
    sent = pickle.dumps(wrap_non_picklable_objects(lambda: ldl_book))
    assert pickle.loads(sent)() is ldl_book
