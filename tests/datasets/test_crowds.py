import json

import numpy as np
import pandas as pd
import pooch
import pytest

from ldl_book import datasets
from ldl_book.datasets import embeddings
from ldl_book.datasets.download import RemoteFile
from ldl_book.datasets.samples import crowd_sample, take_items

# Items, labels, votes, annotators and machines.
SIZES = {
    "offensiveness": (1500, 5, 13036, 262, 9),
    "emobank_valence": (10548, 5, 47925, 0, 0),
    "hs_brexit": (1120, 2, 6720, 6, 0),
    "md_agreement": (3057, 2, 15284, 246, 0),
    "chaosnli": (1514, 3, 151400, 0, 0),
    "dices": (350, 3, 43050, 0, 0),
    "dogs": (807, 4, 8070, 109, 0),
    "products": (8315, 2, 24945, 176, 0),
    "cebab_aspects": (1008, 3, 4032, 10, 6),
    "cebab_stars": (711, 5, 2193, 10, 6),
    "wax": (246, 17, 1380, 8, 6),
}


def tally(data):
    counts = np.zeros_like(data.votes)
    np.add.at(counts, (data.answers["item"], data.answers["label"]), 1)
    return counts


@pytest.mark.parametrize("name", SIZES)
def test_a_crowd_has_its_published_size(fetched, name):
    data = fetched(datasets.fetch_crowd, name)
    people = 0 if data.answers is None else data.answers["annotator"].nunique()
    machines = 0 if data.machines is None else data.machines.shape[1]
    assert (*data.votes.shape, data.votes.sum(), people, machines) == SIZES[name]
    assert data.ordered == (name in ("offensiveness", "emobank_valence", "cebab_stars"))
    assert data.X.ndim == 2 or all(isinstance(text, str) for text in data.X)
    assert not people or (tally(data) == data.votes).all()


@pytest.mark.parametrize(("name", "accuracy"), [("dogs", 0.818), ("products", 0.897)])
def test_right_answers_follow_their_items(fetched, name, accuracy):
    data = fetched(datasets.fetch_crowd, name)
    right = data.votes.argmax(axis=1) == data.L.argmax(axis=1)
    assert right.mean() == pytest.approx(accuracy, abs=0.001)


def test_texts_and_machines_follow_their_items(tmp_path, monkeypatch):
    (tmp_path / "offensiveness_raw_data.csv").write_text(
        "instance_id,user_id,text,offensiveness\n9,a,late,5.0\n2,a,early,1.0\n9,b,late,4.0"
    )
    (tmp_path / "offensive_results_w2.tsv").write_text(
        "instance_id\tone_base\tone_man\ttwo_base\n9\t5\t1\t8\n2\t2\t1\t"
    )
    monkeypatch.setattr(RemoteFile, "locate", lambda file, **_: tmp_path / file.name)
    data = datasets.fetch_crowd("offensiveness")
    assert data.X.tolist() == ["early", "late"]
    assert data.votes.tolist() == [[1, 0, 0, 0, 0], [0, 0, 0, 1, 1]]
    assert data.machines.to_dict("list") == {"one": [1, 4], "two": [None, None]}


def test_a_label_that_only_a_machine_gave_is_kept(tmp_path, monkeypatch):
    files = {"human": {"7": {"x": "b", "y": "c"}}, "llm": {"m": {"y": "a", "x": "b"}}}
    for kind, answers in files.items():
        (tmp_path / f"wax_{kind}.json").write_text(json.dumps(answers))
    monkeypatch.setattr(RemoteFile, "locate", lambda file, **_: tmp_path / file.name)
    data = datasets.fetch_crowd("wax")
    assert data.label_names == ["a", "b", "c"] and data.machines["m"].tolist() == [1, 0]


def test_items_are_taken_with_all_that_belongs_to_them(fetched):
    data, rows = fetched(datasets.fetch_crowd, "offensiveness"), np.array([7, 3, 900])
    part = take_items(data, rows)
    assert (tally(part) == data.votes[rows]).all() and (part.X == data.X[rows]).all()
    pd.testing.assert_frame_equal(part.machines.set_axis(rows), data.machines.loc[rows])


@pytest.mark.parametrize("name", ["SP", "music"])
def test_a_sample_leaves_a_vote_to_score(fetched, name):
    data = fetched(crowd_sample, name)
    assert len(data.X) <= 1500 and data.votes.sum(axis=1).min() == 4


def test_embeddings_are_made_once_for_each_list_of_texts(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path)
    monkeypatch.setattr(
        embeddings, "embed", lambda texts: calls.append(texts) or np.eye(len(texts))
    )
    with pytest.raises(datasets.DataNotFoundError, match="not been embedded"):
        embeddings.cached_embeddings(["a", "b"], download=False)
    for texts in (["a", "b"], ["ab"], ["a", "b"]):
        assert len(embeddings.cached_embeddings(texts)) == len(texts)
    assert calls == [["a", "b"], ["ab"]]


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("goemotions", (1000, 28, 4897, 80)), ("hs_brexit_tags", (1120, 3, 6720, 6))],
)
def test_tags_have_their_published_size(fetched, name, sizes):
    data = fetched(datasets.fetch_crowd, name)
    tags = data.tags
    assert (*data.votes.shape, len(tags), tags["annotator"].nunique()) == sizes
    some = take_items(data, [3, 500])
    assert (some.tags.groupby("item")[data.label_names].sum() == some.votes).all(
        axis=None
    )
