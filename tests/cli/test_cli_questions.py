"""Several questions in one command."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from ldl_book.files.text import Tfidf

VOTES = "enhance votes.csv --item item --annotator who"


@pytest.fixture
def votes(folder):
    """Three people rate 30 items and name their tone; some skip a question."""
    rng = np.random.default_rng(0)
    item = np.repeat(np.arange(30), 3)
    table = pd.DataFrame(
        {
            "item": [f"t{i:02}" for i in item],
            "who": ["ann", "bo", "cy"] * 30,
            "stars": (item % 4 + rng.integers(1, 3, 90)).astype(str),
            "tone": np.where(rng.random(90) < 0.2 + item % 2 * 0.6, "warm", "cold"),
        }
    )
    table.loc[[4, 9, 10, 11], "stars"] = ""
    table.loc[[0, 1, 2, 40], "tone"] = ""
    table.to_csv("votes.csv", index=False)
    return table


def part(table, question):
    own = table.filter(regex=f"^{question}_")
    return own.rename(columns=lambda name: name.removeprefix(f"{question}_"))


def test_the_numbers_are_those_of_separate_runs(command, votes):
    more = "--intervals 0.9 --consensus --next-votes 4"
    command(
        f"{VOTES} --questions stars,tone --order stars=auto --mean {more} "
        "--annotator-table people.csv"
    )
    both, people = pd.read_csv("votes-soft.csv"), pd.read_csv("people.csv")
    for question, own in (("stars", "--ordered --mean"), ("tone", "")):
        command(f"{VOTES} -l {question} {own} {more} -o one.csv -q")
        one = pd.read_csv("one.csv")
        assert_frame_equal(part(both, question), one.drop(columns="item"))
    assert both["item"].equals(one["item"])
    assert_allclose(both["stars_mean"], both.iloc[:, 1:6] @ np.arange(1, 6), 1e-6)
    assert people["question"].tolist() == ["stars"] * 3 + ["tone"] * 3
    assert people["votes"].sum() == 180 - 8


def test_each_question_gets_its_order(command, votes):
    orders = "--order 'stars= auto; tone=warm,cold;'"
    command(f"{VOTES} --questions stars,tone {orders} --mean -q")
    soft = pd.read_csv("votes-soft.csv")
    assert_allclose(soft["stars_mean"], soft.iloc[:, 1:6] @ np.arange(1, 6), 1e-6)
    assert_allclose(soft["tone_mean"], 1 + soft["tone_cold"], 1e-6)


def test_the_mean_of_ratings_with_a_decimal_comma(command, votes):
    votes["stars"] = pd.to_numeric(votes["stars"]) / 2
    votes.to_csv("votes.csv", sep=";", decimal=",", index=False)
    command(f"{VOTES} -l stars --label-kind classes --ordered --mean -q")
    soft = pd.read_csv("votes-soft.csv")
    assert_allclose(soft["mean"], soft.iloc[:, 1:6] @ np.arange(1, 6) / 2, 1e-6)


def test_a_row_that_one_question_drops_stays_in_the_others(command, votes):
    command(f"{VOTES} --questions tone,stars --missing drop -q")
    soft = pd.read_csv("votes-soft.csv")
    assert soft["row"].tolist() == list(range(2, 92, 3))
    assert soft["item"][soft["tone_warm"].isna()].tolist() == ["t00"]
    assert soft["item"][soft["stars_1"].isna()].tolist() == ["t03"]


def test_texts_are_read_once_and_no_answer_is_a_feature(command, votes, monkeypatch):
    calls, weigh = [], Tfidf.__call__
    monkeypatch.setattr(Tfidf, "__call__", lambda *a: calls.append(1) or weigh(*a))
    votes[::3].drop(columns="who").to_csv("items.csv", index=False)
    said = command("enhance items.csv --questions stars,tone --text item").stdout
    assert calls == [1] and "Features:" not in said
    assert pd.read_csv("items-soft.csv").notna().all(axis=None)


def test_gold_and_machines_find_their_questions_by_name(command, refused, votes):
    first = votes.groupby("item")["tone"].transform("last")
    votes["tone (GPT)"] = first
    votes["gold_stars"] = np.where(votes["item"] == "t05", "5.0", "")
    votes.to_csv("votes.csv", index=False)
    command(f'{VOTES} --questions stars,tone --gold "gold*" --machine "*(GPT)" -q')
    both = pd.read_csv("votes-soft.csv")
    assert both["stars_consensus_5"][5] == 1
    command(f'{VOTES} -l tone --machine "*(GPT)" --ignore gold_stars --consensus -q')
    assert_frame_equal(part(both, "tone"), pd.read_csv("votes-soft.csv").iloc[:, 1:])

    votes.rename(columns={"tone (GPT)": "gpt"}).to_csv("votes.csv", index=False)
    assert "'gpt_stars'" in refused(f"{VOTES} --questions stars,tone --machine gpt")


def test_nested_questions(command, votes, folder):
    records = [
        {"id": item, "answers": own.drop(columns="item").to_dict("records")}
        for item, own in votes.groupby("item")
    ]
    (folder / "nested.json").write_text(json.dumps(records))
    command(
        "enhance nested.json --questions answers.stars,answers.tone "
        "--annotator answers.who -q"
    )
    command(f"{VOTES} --questions stars,tone -q")
    nested, flat = (
        pd.read_csv(f"{n}-soft.csv").iloc[:, 1:] for n in ("nested", "votes")
    )
    assert_allclose(nested, flat)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("-l tone --questions stars", 2, "takes the place of --label"),
        ("--questions stars,tone --mean", 2, "--mean needs ratings"),
        ("--questions stars,tone --order star=auto", 1, "No question is called 'star'"),
        ("--questions stars,mood", 1, "as in --questions"),
        ("--questions stars,tone --ordered", 1, "In the question 'tone': The labels"),
    ],
)
def test_refusals(refused, votes, options, status, cause):
    assert cause in refused(f"{VOTES} {options}", status)
