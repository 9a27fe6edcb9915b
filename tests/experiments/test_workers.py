"""However the work is divided or interrupted, the table is the same."""

import importlib
import os
import runpy
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from joblib import parallel_config
from joblib.externals.loky import get_reusable_executor
from pandas.testing import assert_frame_equal

from ldl_book import LP, experiments
from ldl_book.enhancers.base import Enhancer
from ldl_book.experiments import prediction, recovery

pytestmark = pytest.mark.slow

SCRIPT = """
import os
import time
from pathlib import Path

from ldl_book import LP, datasets, experiments


def logged(X, L):
    log = Path(os.environ["CELL_LOG"])
    with log.open("a") as file:
        file.write("x")
    if log.stat().st_size == int(os.environ["HANG_AT"]):
        time.sleep(300)
    return LP().fit_transform(X, L)


table = experiments.prediction(
    ["KM", logged, "truth"], datasets.make_surface(7), n_folds=4, n_jobs=1
)
"""


def assert_same(table, expected):
    assert_frame_equal(
        table.drop(columns="seconds"),
        expected.drop(columns="seconds"),
        check_exact=True,
    )


def test_a_killed_run_resumes(tmp_path, monkeypatch):
    script, log = tmp_path / "run.py", tmp_path / "log"
    script.write_text(SCRIPT)
    log.touch()
    monkeypatch.setenv("CELL_LOG", str(log))
    monkeypatch.setenv("HANG_AT", "3")
    monkeypatch.setenv("PYTHONPATH", str(Path(experiments.__file__).parents[2]))
    with subprocess.Popen([sys.executable, script]) as process:
        deadline = time.monotonic() + 200
        while log.stat().st_size < 3 and time.monotonic() < deadline:
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert len(os.listdir(os.environ["LDL_BOOK_STORE"])) == 4
    stored = {path: path.read_bytes() for path in tmp_path.rglob("*.json")}

    resumed = runpy.run_path(str(script))["table"]
    assert log.stat().st_size == 3 + 4, "the user's own method runs again"
    assert stored and all(path.read_bytes() == was for path, was in stored.items())
    monkeypatch.setenv("LDL_BOOK_STORE", str(tmp_path / "empty"))
    assert_same(resumed, runpy.run_path(str(script))["table"])
    assert log.stat().st_size == 3 + 4 + 4 and resumed.value.notna().all()


@pytest.fixture
def run(toy, tmp_path):
    """Run a line-up that includes a notebook's kind of class, a warning and a failure."""

    class Local(Enhancer):
        def __init__(self, floor=0.2):
            self.floor = floor

        def fit_transform(self, X, y):
            return super().fit_transform(X, y)

        def _scores(self, X, L):
            return L + self.floor

    methods = {name: name for name in (*experiments.METHODS, "truth")}
    methods |= {"local": Local(), "hasty": LP(max_iter=1), "wrong": LP(alpha=2)}

    def run(name, n_jobs):
        table = prediction(
            methods, toy, n_folds=2, n_jobs=n_jobs, store=tmp_path / name
        )
        assert set(table.method[table.error != ""]) == {"wrong"}
        assert "hasty" in set(table.method[table.warning != ""])
        assert len(os.listdir(tmp_path / name)) == 2 * (len(methods) - 2)
        return table

    return run


@pytest.fixture(scope="module")
def pool():
    yield
    get_reusable_executor(reuse=True).shutdown()


def test_workers_with_an_old_copy_of_a_method_are_not_believed(
    toy, pool, tmp_path, monkeypatch
):
    source = "def edited(X, L):\n    return (L + {0}) / (L + {0}).sum(1)[:, None]\n"
    get_reusable_executor(reuse=True).shutdown()  # new workers learn the new path
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "reloaded.py").write_text(source.format(1))
    module = importlib.import_module("reloaded")
    recovery([module.edited], {str(n): toy["toy"] for n in range(8)}, n_jobs=2)
    (tmp_path / "reloaded.py").write_text(source.format(22))
    importlib.reload(module)
    with pytest.warns(UserWarning, match="other code or package versions for ..edited"):
        table = recovery(module.edited, toy, n_jobs=2)
    assert_same(table, recovery(module.edited, toy, n_jobs=1, store=False))
    del sys.modules["reloaded"]
    get_reusable_executor(reuse=True).shutdown()


def test_two_workers_agree_with_one(run, pool):
    assert_same(run("two", 2), run("one", 1))


def test_a_method_that_cannot_be_pickled_still_runs(toy, pool):
    lock = threading.Lock()

    def locked(X, L):
        with lock:
            return LP().fit_transform(X, L)

    table = recovery([locked, "LP"], toy, n_jobs=2, store=False)
    assert list(table.value[:6]) == list(table.value[6:]) and not table.error.any()


def test_a_dask_cluster_agrees_with_one_worker(run, toy, tmp_path):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
        parallel_config(backend="dask"),
    ):
        table = run("dask", -1)
        used = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(used.values()) >= len(table) // 6
    assert_same(table, run("one", 1))
