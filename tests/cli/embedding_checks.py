"""The text extra, with a real model that is downloaded. `make test-text` runs these."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = {
    "animal": "cat dog horse cow sheep goat lion tiger bear wolf fox rabbit mouse deer zebra "
    "monkey camel otter badger donkey leopard squirrel elephant giraffe",
    "tool": "hammer saw drill wrench pliers chisel shovel screwdriver axe rake spanner mallet "
    "crowbar trowel scissors clamp sander lathe pickaxe hacksaw spade vise knife ladder",
}


@pytest.fixture
def enhance(tmp_path):
    rows = [(word, kind) for kind, words in WORDS.items() for word in words.split()]
    rows[0] = ("cat", "tool")
    pd.DataFrame(rows, columns=["word", "label"]).to_csv(
        tmp_path / "words.csv", index=False
    )

    def run(*options, start="enhance words.csv --text word", **environment):
        command = [sys.executable, "-c", "from ldl_book.cli import main; main()"]
        return subprocess.run(
            [*command, *start.split(), *options],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )

    return run


def test_a_model_by_name_or_in_a_folder_knows_words_that_never_repeat(
    enhance, tmp_path
):
    result = enhance("--model", MODEL, "--rankings", "-o", "hub.csv")
    assert result.returncode == 0, result.stderr
    assert pd.read_csv(tmp_path / "hub.csv")["suspicion"].idxmax() == 0

    save = f"import sentence_transformers as s; s.SentenceTransformer({MODEL!r}).save('mine')"
    subprocess.run([sys.executable, "-c", save], cwd=tmp_path, check=True)
    result = enhance(
        "--model",
        "mine",
        "--rankings",
        "-o",
        "own.csv",
        "--save",
        "m.ldl",
        HF_HUB_OFFLINE="1",
    )
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "own.csv").read_text() == (tmp_path / "hub.csv").read_text()

    (tmp_path / "new.csv").write_text("word\npanther\njigsaw\n")
    result = enhance(start="predict m.ldl new.csv", HF_HUB_OFFLINE="1")
    assert result.returncode == 0, result.stderr
    animal = pd.read_csv(tmp_path / "new-predicted.csv")["animal"]
    assert animal[0] > 0.5 > animal[1]


def test_a_model_that_cannot_be_had_is_named(enhance, tmp_path):
    class NotFound(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), NotFound) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        result = enhance(
            "--model", "nobody/none", HF_ENDPOINT=address, no_proxy="127.0.0.1"
        )
        server.shutdown()
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "Error: Cannot load the model 'nobody/none'" in result.stderr
    assert not (tmp_path / "words-soft.csv").exists()
