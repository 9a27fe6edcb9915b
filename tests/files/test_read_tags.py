"""Each layout of several people's tags gives what Votes.from_tags does."""

import json

import numpy as np
import pandas as pd
import pytest

from ldl_book import Votes

TAGS = ["cat", "dog", "indoor"]
LOOKS = pd.DataFrame(
    [
        ("t1", "ann", ["cat", "indoor"]),
        ("t1", "bo", ["cat"]),
        ("t2", "bo", []),
        ("t2", "ann", ["dog", "indoor"]),
        ("t3", "cy", []),
    ],
    columns=["task", "who", "tags"],
)
FLAT = {"item": "task", "annotator": "who"}
MARKS = LOOKS[["task", "who"]].assign(
    **{tag: [int(tag in given) for given in LOOKS["tags"]] for tag in TAGS}
)


def by_item(table):
    return table.groupby("task").agg(list).rename(columns={"who": "rater_id"})


def csv(table):
    return table.to_csv(index=False)


LAYOUTS = {
    "a cell": (csv(LOOKS.assign(tags=LOOKS["tags"].map("; ".join))), FLAT),
    "a list": (csv(LOOKS), FLAT),
    "0/1": (csv(MARKS), FLAT | {"labels": "cat..indoor"}),
    "ticks": (csv(MARKS.replace({0: "", 1: "x"})), FLAT | {"labels": "cat..indoor"}),
    "zeros and blanks": (
        csv(MARKS.assign(dog=MARKS["dog"].replace(0, ""))),
        FLAT | {"labels": "cat..indoor"},
    ),
    "a row for each tag": (csv(LOOKS.explode("tags")), FLAT | {"label_kind": "tags"}),
    "parallel 0/1": (by_item(MARKS).to_csv(), {"labels": "cat..indoor"}),
    "lists without quotes": (
        by_item(MARKS).to_csv().replace("'", ""),
        {"labels": "cat..indoor"},
    ),
    "a repeated tag": (csv(LOOKS).replace("['cat']", "\"['cat', 'cat']\""), FLAT),
    "a row for each tag, in other spellings": (
        csv(LOOKS.explode("tags")).replace("bo,cat", "bo,cat."),
        FLAT | {"label_kind": "tags"},
    ),
    "checked": (
        csv(MARKS.replace({0: "Unchecked", 1: "Checked"})),
        FLAT | {"labels": "cat..indoor"},
    ),
    "parallel lists": (by_item(LOOKS).to_json(orient="records", lines=True), {}),
    "objects": (
        json.dumps(
            [
                {"id": task, "answers": own[["who", "tags"]].to_dict("records")}
                for task, own in LOOKS.groupby("task")
            ]
        ),
        {"labels": "answers.tags", "annotator": "answers.who"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(load, layout):
    content, options = LAYOUTS[layout]
    data = load(content, **options)
    found = data.ballots.annotations
    expected = Votes.from_tags(LOOKS, tags="tags", **FLAT).annotations
    assert (found.form, data.label_names) == ("tags", TAGS)
    assert found.annotator_ids.tolist() == ["ann", "bo", "cy"]
    assert found.n_votes.tolist() == [2, 2, 1]
    assert np.array_equal(found.annotator, expected.annotator)
    assert np.array_equal(found.tags.toarray(), expected.tags.toarray())
    assert data.votes.tolist() == [[2, 0, 1], [0, 1, 1], [0, 0, 0]]


def test_a_blank_row_is_a_vote_only_if_someone_was_there(load):
    rows = "task,who,tags\na,ann,cat;dog\na,bo,\nb,,\nc,bo,#N/A\n"
    assert load(rows, **FLAT).ballots.annotations.n_votes.tolist() == [2, 0, 0]
    assert load(rows, item="task").ballots.annotations.n_votes.tolist() == [2, 0, 0]
    assert load(rows, **FLAT, missing="drop").vote_rows.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("tags\na,ann,cat;dog\na,bo,\na,cy,SKIP", "tags"),
        ("tags\na,ann,\"['cat','dog']\"\na,bo,[]\na,cy,['SKIP']", "tags"),
        ("cat,dog\na,ann,1,1\na,bo,0,0\na,cy,,", "cat,dog"),
        ("cat,dog\na,ann,1,1\na,bo,0,0\na,cy,NA,SKIP", "cat,dog"),
    ],
)
def test_a_missing_answer_does_not_say_that_no_tag_applies(load, rows, labels):
    data = load(f"task,who,{rows}", **FLAT, labels=labels, missing_values="SKIP")
    assert data.ballots.annotations.n_votes.tolist() == [2]
    assert data.votes.tolist() == [[1, 1]]


def test_picks_in_brackets_without_quotes(load):
    data = load('raters,label\n"[ann, bo]","[cat, dog]"\n"[bo, ann]","[dog, dog]"\n')
    assert data.label_names == ["cat", "dog"]
    assert data.votes.tolist() == [[1, 1], [0, 2]]


def test_a_row_for_each_tag_is_pointed_out(load):
    notes = load(csv(LOOKS.explode("tags")), **FLAT).notes
    assert any("one of their tags, pass label_kind='tags'" in note for note in notes)


def test_one_tick_a_row_is_a_single_choice_unless_told(load):
    rows = "task,who,cat,dog\na,ann,1,0\na,bo,0,1\nb,ann,0,0\n"
    options = FLAT | {"labels": "cat,dog"}
    assert load(rows, **options).ballots.annotations.n_votes.tolist() == [2, 0]
    told = load(rows, **options, label_kind="tags")
    assert told.ballots.annotations.n_votes.tolist() == [2, 1]


def test_machines_give_lists(load):
    rows = 'task,who,tags,llm\na,ann,cat;dog,"Dog, cat"\na,gpt,cat;fox,\n'
    rows += "b,bo,dog,[]\nb,gpt,,\nc,bo,,\n"
    assert load(rows, **FLAT, machine=["gpt", "llm"]).machines.to_dict("list") == {
        "gpt": [["cat", "fox"], [], None],
        "llm": [["dog", "cat"], [], None],
    }
    marks = load(csv(MARKS), **FLAT, labels="cat..indoor", machine="bo")
    assert marks.machines["bo"].tolist() == [["cat"], [], None]
    # One person's tags beside a machine's, in a row for each item.
    alone = load("tags,llm\ncat;dog,cat\n,dog\ndog,dog\n", machine="llm")
    assert alone.ballots.annotations.n_votes.tolist() == [1, 0, 1]


def test_refusals(refusal):
    long = csv(LOOKS.explode("tags").drop(columns="who"))
    assert "one person's or several" in refusal(long, item="task", label_kind="tags")
    assert "these are tags" in refusal(csv(LOOKS), **FLAT, order="cat,dog,indoor")
    wide = "id,ann,bo\na,cat; dog,cat\nb,dog,dog\n"
    assert "one answer or several tags" in refusal(wide, labels="ann,bo")
    lists = by_item(MARKS).assign(cat=[[1, 1], None, [0]]).to_csv()
    assert "Row 3" in refusal(lists, labels="cat..indoor")
