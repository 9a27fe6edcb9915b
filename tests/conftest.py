from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

from ldl_book import datasets
from tests.support import start_book

ROOT = Path(__file__).parent.parent

matplotlib.use("agg")
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def fetched():
    """Call a fetch_* function without downloading, and skip the test if its file is absent."""

    def fetch(function, *args, **options):
        try:
            return function(*args, download=False, **options)
        except datasets.DataNotFoundError:
            pytest.skip("needs the data: run `make data`")

    return fetch


@pytest.fixture(scope="session", params=datasets.BENCHMARKS)
def benchmark_set(request, fetched):
    return fetched(datasets.fetch_benchmark, request.param)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give a worker whole files, whose tests share fixtures, and the longest jobs first."""

    def group(item):
        return "site" if "site" in item.fixturenames else item.path.stem

    slow = {group(item) for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: (group(item) != "site", group(item) not in slow))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Build the book from a clean start, and return the folder of its pages."""
    log = tmp_path_factory.mktemp("book") / "build.log"
    with start_book(ROOT, log) as process:
        assert process.wait() == 0, log.read_text(encoding="utf-8")[-12_000:]
    return ROOT / "_build" / "html"
