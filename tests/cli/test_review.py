"""What the report and the terminal's summary say, and when they cannot tell."""

import re
import shlex
from importlib import import_module
from itertools import permutations
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose

from ldl_book import CalibratedEnhancer, Votes, datasets, diagnostics, read
from ldl_book.cli.console import text_width
from ldl_book.cli.review.confusions import between_people
from ldl_book.cli.simulation import CAMPS, CARELESS, MACHINE
from ldl_book.datasets.download import data_folders

COLUMNS = {"labels": "answer", "item": "task", "annotator": "who"}
EXPORT = "enhance votes.csv -l answer --item task --annotator who"


def words(element):
    return " ".join(element.get_text().split())


class Report:
    def __init__(self, command, line):
        self.printed = command(f"{line} -o soft.csv --report page.html").stdout
        self.said = " ".join(self.printed.split())
        self.page = BeautifulSoup(Path("page.html").read_bytes(), "html.parser")
        self.answers = {
            answer["data-topic"]: words(answer.dd)
            for answer in self.page.select("[data-topic]")
        }
        assert max(map(text_width, self.printed.splitlines())) <= 80
        assert not re.search(r"\b(nan|inf|None)\b(?! looks)", words(self.page.main))
        for link in self.page.select("a"):
            assert len(self.page.select(link["href"])) == 1

    def texts(self, selector):
        return [words(element) for element in self.page.select(selector)]


@pytest.fixture
def report(command):
    return lambda line: Report(command, line)


def write_votes(n=240, people=6, per_item=3, slips=0.1, careless=(), features=True):
    """Write votes on four labels. Of the slips, most take b for a or a for b."""
    rng = np.random.default_rng(0)
    right, rows = np.arange(n) % 4, []
    X = (np.eye(4)[right] + rng.normal(0, 0.15, (n, 4))).round(2)
    for task, size in enumerate(np.resize(per_item, n)):
        for who in rng.choice(people, size, replace=False):
            answer = right[task]
            if who in careless or rng.random() < slips:
                answer = rng.integers(4)
            elif answer < 2 and rng.random() < slips:
                answer = 1 - answer
            own = X[task] if features else ()
            rows.append((f"t{task:03}", f"p{who}", "abcd"[answer], *own))
    table = pd.DataFrame(rows, columns=["task", "who", "answer", *"uvwx" * features])
    table.to_csv("votes.csv", index=False)
    return table


def test_the_answers_are_those_of_the_diagnostics(report):
    write_votes()
    found, data = report(EXPORT), read("votes.csv", **COLUMNS)
    model = CalibratedEnhancer().fit(data.X, data.ballots)
    alpha, low, high = diagnostics.agreement(data.ballots)[:3]
    assert (
        f"alpha is {alpha:.2f} ({low:.2f} to {high:.2f})" in found.answers["agreement"]
    )
    assert "No camps were found" in found.answers["agreement"]
    for label, (share, low, high) in diagnostics.population_shares(model).iterrows():
        assert (
            f"{share:.1%} ({low:.1%} to {high:.1%}) for {label}"
            in found.answers["shares"]
        )
        assert f"{label} {share:.1%} {low:.1%} to {high:.1%}" in found.said
    assert re.match("(Mainly )?a and b", found.answers["confusions"])
    assert found.answers["annotators"].startswith("Nobody stands out.")
    before, after = diagnostics.vote_budget(model, 240)["planned"]
    assert f"by about {1 - after / before:.0%}." in found.answers["budget"]

    kappas = diagnostics.pairwise_agreement(data.ballots)["kappa"]
    names = found.texts("#agreement .grid tbody th")
    cells = np.reshape(found.texts("#agreement .grid tbody td"), (6, 6))
    for (first, second), kappa in kappas.items():
        assert cells[names.index(first), names.index(second)] == f"{100 * kappa:.0f}"
    assert found.page.select_one("main h2").text == "In short"
    assert found.page.select_one("#budget svg")


def test_each_analysis_runs_once_and_pictures_only_for_a_report(command, monkeypatch):
    spies = {}
    homes = {
        "agreement": "review.agreement",
        "pairwise_agreement": "review.agreement",
        "population_shares": "review.shares",
        "between_people": "review.confusions",
        "alt_test": "review.machines",
        "vote_budget": "review.budget",
        "rows_to_annotate": "review.budget",
        "mislabelled_rows": "run",
    }
    for name, home in homes.items():
        module = import_module(f"ldl_book.cli.{home}")
        spies[name] = Mock(wraps=getattr(module, name))
        monkeypatch.setattr(module, name, spies[name])
    write_votes(n=80, people=4, per_item=4)
    command(f"{EXPORT} --machine p0 --rankings --report page.html")
    assert [name for name in homes if spies[name].call_count != 1] == []
    command(f"{EXPORT} --machine p0")
    assert spies["pairwise_agreement"].call_count == 1
    command(f"{EXPORT} --machine p0 -q")
    assert spies["agreement"].call_count == 2


def test_confusions_count_every_pair_of_people():
    table = write_votes(n=30, per_item=[1, 2, 5], slips=0.4)
    expected = pd.DataFrame(0.0, list("abcd"), list("abcd"))
    for _, answers in table.groupby("task")["answer"]:
        for one, other in permutations(answers, 2):
            expected.loc[one, other] += (one != other) / (len(answers) - 1)
    votes = read("votes.csv", **COLUMNS).ballots
    assert_allclose(between_people(votes).pairs.toarray(), expected)
    assert_allclose(
        between_people(Votes.from_counts(votes.counts)).pairs.toarray(), expected
    )


def test_a_repeated_vote_is_no_second_opinion(report):
    table = write_votes(per_item=1, features=False)
    pd.concat([table, table]).to_csv("votes.csv", index=False)
    answers = report(EXPORT).answers
    assert answers["budget"].startswith("Cannot tell. No item has a second vote")
    assert answers["agreement"].startswith("Cannot tell. No item has labels from two")


def test_even_errors_single_out_no_pair(report):
    write_votes(people=6, careless=range(6), features=False)
    answers = report(EXPORT).answers
    assert answers["confusions"].startswith("No pair clearly stands out.")
    assert answers["agreement"].startswith("People agree hardly more than chance.")
    assert answers["shares"].startswith("No label is clearly the commonest.")


def test_single_votes_cannot_tell_and_say_why(report):
    write_votes(per_item=1, features=False)
    found = report(EXPORT)
    reasons = {
        "agreement": "No item has labels from two people",
        "annotators": "a careless person cannot be told from hard items",
        "confusions": "two people's labels on one item",
        "machines": "--machine",
        "corrections": "There are no features",
        "budget": "single votes cannot show how much a vote is worth",
    }
    for topic, reason in reasons.items():
        assert found.answers[topic].startswith("Cannot tell.")
        assert reason in found.answers[topic]
        assert reason in found.said or topic in ("confusions", "machines")
    assert not found.page.select("#budget svg")


@pytest.mark.parametrize(
    ("signal", "answer"),
    [
        (0, "Cannot tell. The features do not predict"),
        (0.3, "Cannot tell. The features predict the labels too weakly"),
        (9, "None looks wrong."),
    ],
)
def test_no_wrong_label_is_told_from_no_evidence(report, signal, answer):
    y = np.arange(1500 if 0 < signal < 1 else 60) % 2
    x = signal * y + np.random.default_rng(0).normal(size=len(y)) * bool(signal) + 0.5
    table = pd.DataFrame({"x": x, "label": np.array(["a", "b"])[y]})
    table.to_csv("t.csv", index=False)
    assert report("enhance t.csv").answers["corrections"].startswith(answer)


def test_a_cut_list_says_so_and_the_result_marks_all(report):
    write_votes(n=400, per_item=1, slips=0.12)
    found = report(f"{EXPORT} --rankings --next-votes 90")
    soft = pd.read_csv("soft.csv", index_col="task")
    wrong = soft["chance_wrong"].dropna()
    assert len(wrong) > 25 and found.answers["corrections"].startswith(
        f"{len(wrong)} labels"
    )
    listed = found.texts("#corrections .value")
    assert sorted(listed) == list(wrong.index) and wrong[listed].is_monotonic_decreasing
    assert found.texts("#corrections summary")[0].startswith(f"{len(wrong) - 12} more")
    assert (
        f"These are 5 of {len(wrong)}. With --rankings, the result marks each"
        in found.said
    )
    asked = soft["next_votes"][soft["next_votes"] > 0]
    assert set(found.texts("#budget .value")) < set(asked.index)
    assert found.texts("#budget .rest") == [
        f"These are 12 of {len(asked)}. The result marks each in next_votes."
    ]

    found = report(f"{EXPORT} --top 3")
    assert found.texts("#corrections .value") == listed[:3]
    assert found.texts("#corrections .rest")[0].startswith(
        f"These are 3 of {len(wrong)}."
    )
    assert "--next-votes 40" in found.texts("#budget .rest")[0]


def test_no_row_to_correct_has_the_consensus_on_its_side(report):
    table = write_votes(per_item=[1, 1, 2], slips=0.03, careless=[0])
    # Here both people outvote the features, and their label is the right one.
    twice = table["task"].duplicated(keep=False) & (table["task"] < "t040")
    table.loc[twice, "answer"] = table["answer"].map(
        dict(zip("abcd", "bcda", strict=True))
    )
    table.to_csv("votes.csv", index=False)
    listed = report(f"{EXPORT} --consensus").texts("#corrections .value")
    consensus = pd.read_csv("soft.csv", index_col="task")["consensus"]
    assert len(listed) > 5
    for task in listed:
        votes = table["answer"][table["task"] == task]
        assert consensus[task] not in set(votes.mode())


def test_only_those_who_stand_out_are_listed_and_with_the_reason(report):
    table = write_votes(people=8, per_item=5, careless=[3], features=False)
    table.loc[(table["who"] == "p5") & (table["answer"] == "c"), "answer"] = "d"
    twin = table[table["who"] == "p3"].assign(who="twin")
    alone = pd.DataFrame({"task": ["extra"], "who": "new", "answer": "a"})
    pd.concat([table, twin, alone]).to_csv("votes.csv", index=False)
    found = report(EXPORT)
    why = dict(
        zip(
            found.texts("#annotators .plain tbody th"),
            found.texts("#annotators [data-name=why]"),
            strict=True,
        )
    )
    assert list(why) == ["p3", "twin", "p5"]
    assert re.match(r"agrees with the consensus [23]\d% of the time", why["p3"])
    assert (
        "follows p3" in why["twin"] and "says d where the consensus is c" in why["p5"]
    )
    assert "Cannot tell for 1 of the 10" in found.answers["annotators"]


def test_hundreds_of_people_who_seldom_meet_are_drawn_as_dots(report):
    write_votes(n=2000, people=300, careless=[7, 8], features=False)
    found = report(EXPORT)
    assert len(found.page.select("#annotators circle")) == 300
    assert {
        title.split(":")[0] for title in found.texts("#annotators g.marked title")
    } == {"p7", "p8"}
    assert not found.page.select("#agreement .grid")
    assert "Pairs of people are not drawn" in words(found.page.select_one("#agreement"))


def test_few_shared_items_give_no_verdict(report):
    write_votes(n=40, people=2, per_item=[2] + [1] * 9, slips=0.3, features=False)
    found = report(f"{EXPORT} --top 0")
    assert not found.page.select(".rows")
    answers = found.answers
    assert answers["agreement"].startswith("Cannot tell. People share only 4 items.")
    assert answers["annotators"].startswith("Cannot tell. People share too few items.")
    assert answers["budget"].startswith("Cannot tell. Only 4 items got a second vote")


def test_a_dozen_items_clear_nobody_and_get_advice_that_fits(report):
    write_votes(n=12, people=3, slips=0.3, features=False)
    answers = report(EXPORT).answers
    assert answers["annotators"].startswith("Cannot tell. People share too few items.")
    assert "each of 30 items or more" in answers["budget"]
    assert "single votes" not in answers["budget"]


def test_the_heading_says_how_few_items_people_labelled(report):
    table = write_votes(n=120, people=4, per_item=4, features=False)
    table[(table["who"] == "p0") | (table["task"] < "t040")].to_csv(
        "votes.csv", index=False
    )
    (facts,) = report(f"{EXPORT} --machine p0").texts("header .facts")
    assert facts.endswith("People labelled 40 of the items. Machines: 'p0'.")


def test_one_of_two_confused_pairs_is_not_the_main_one(report):
    table = write_votes(features=False)
    table.loc[(table["answer"] == "c") & (table.index % 5 == 0), "answer"] = "d"
    table.to_csv("votes.csv", index=False)
    answer = report(EXPORT).answers["confusions"]
    assert re.match(r"\w and \w stand out. That pair has [34]\d%", answer)


def write_ratings(n, biases, per_item, top, noise):
    rng, rows = np.random.default_rng(0), []
    for task, right in enumerate(rng.uniform(0.15, 0.85, n) * top):
        for who in rng.choice(len(biases), per_item, replace=False):
            answer = np.clip(round(right + rng.normal(biases[who], noise)), 0, top)
            rows.append((f"t{task}", f"p{who}", answer))
    pd.DataFrame(rows, columns=["task", "who", "answer"]).to_csv(
        "votes.csv", index=False
    )


def test_where_most_people_lean_a_usual_leaning_lists_nobody(report):
    write_ratings(250, [3, *np.linspace(-1.2, 1.2, 29)], 4, top=6, noise=0.8)
    rows = report(f"{EXPORT} --ordered").texts("#annotators .plain tbody tr")
    assert any(re.match("p0.*steps higher", row) for row in rows)
    assert all("agrees with" in row or row.startswith("p0") for row in rows)


def test_many_ratings_of_an_item_are_given_by_their_range(report):
    write_ratings(6, [0] * 15, 15, top=4, noise=1)
    row = report(f"{EXPORT} --ordered").page.select_one(".rows > li")
    given = pd.read_csv("votes.csv", index_col="task")["answer"]
    low, high = given[row.select_one(".value").text].agg(["min", "max"])
    assert words(row).endswith(f"votes: 15, from {low} to {high}")


def test_on_a_slider_nobody_is_blamed_for_missing_the_exact_rating(report):
    write_ratings(60, [0, 0, 0], 3, top=100, noise=10)
    found = report(f"{EXPORT} --ordered")
    assert found.answers["annotators"].startswith("Cannot tell. On so fine a scale")
    assert not found.page.select("#annotators")


@pytest.fixture
def ratings():
    """Write four people's stars for two questions; p3 rates a step higher."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        [(f"t{k}", f"p{w}") for k in range(60) for w in range(4)],
        columns=["task", "who"],
    )
    for name in ("answer", "<i>tone"):
        stars = rng.uniform(1, 4.5, 60).repeat(4) + rng.normal(0, 0.4, 240)
        table[name] = (
            (stars + 1.2 * (table["who"] == "p3")).round().clip(1, 5).astype(int)
        )
    return table


def test_ratings_get_a_small_chart_and_their_mean(report, ratings):
    ratings.drop(columns="<i>tone").to_csv("votes.csv", index=False)
    found = report(f"{EXPORT} --ordered")
    soft = pd.read_csv("soft.csv", index_col="task")
    for row in found.page.select(".rows > li"):
        task = row.select_one(".value").text
        numbers = ", ".join(map(str, ratings.index[ratings["task"] == task] + 2))
        assert words(row.select_one(".place")) == f"votes.csv, rows {numbers}"
        stars = ", ".join(map(str, sorted(ratings["answer"][ratings["task"] == task])))
        assert (
            words(row.select_one(".rating p"))
            == f"mean {soft.loc[task] @ range(1, 6):.1f} votes: {stars}"
        )
        heights = [
            float(re.search(r"[\d.]+", bar["style"])[0])
            for bar in row.select(".steps span")
        ]
        assert_allclose(heights, 100 * soft.loc[task] / soft.loc[task].max(), atol=0.51)
    assert len(found.page.select(".steps")) > 6 and re.search(
        r"\d, \d +mean \d\.\d", found.printed
    )
    assert re.search(
        r"rates (0\.[789]|1\.\d) steps higher", found.answers["annotators"]
    )
    assert found.answers["shares"].startswith("The mean rating is")


def test_several_questions_share_one_report(report, ratings):
    ratings.to_csv("votes.csv", index=False)
    common = "--item task --annotator who --ordered"
    found = report(f"enhance votes.csv --questions answer,<i>tone {common}")
    assert found.texts(".glance tbody th") == ["answer", "<i>tone"] and not found.page.i
    assert found.said.count("Method: enhance") == 1 and "== <i>tone ==" in found.said
    alone = report(f"enhance votes.csv -l <i>tone --ignore answer {common}").answers
    del alone["machines"]
    assert found.texts("#q2 dd") == list(alone.values())
    assert found.texts("#q1 dd") != found.texts("#q2 dd")
    assert "<i>tone_next_votes" in found.texts("#q2-budget .rest")[0]


def test_tags_from_several_people_and_a_machine(report):
    rng, names, rows = np.random.default_rng(0), np.array(list("abcde")), []
    for task, right in enumerate(rng.random((300, 5)) < 0.3):
        x = (right + rng.normal(0, 0.1, 5)).round(2)
        for who in [*rng.choice(14, 3 if task % 3 else 1, replace=False), "machine"]:
            given = right ^ (rng.random(5) < 0.02)
            given[4] ^= task % 15 == 0
            if task % 3 and rng.random() < 0.12:
                given[:2] = given[1::-1]
            given = {
                0: rng.random(5) < 0.3,
                1: given | (rng.random(5) < 0.5),
                "machine": right,
            }.get(who, given)
            rows.append((f"t{task}", f"p{who}", ";".join(names[given]), *x))
    table = pd.DataFrame(rows, columns=["task", "who", "answer", *"uvwxy"])
    table.to_csv("votes.csv", index=False)
    found = report(f"{EXPORT} --machine pmachine --consensus")
    soft = pd.read_csv("soft.csv", index_col="task", keep_default_na=False)
    assert "another gives it too" in found.answers["agreement"]
    assert re.match("(Mainly )?a and b", found.answers["confusions"])
    assert found.answers["machines"].startswith("Yes, pmachine may.")
    why = found.texts("#annotators .plain tbody tr")
    assert len(why) == 2 and re.match(r"p0 ?\d+ ?scores [45]\d%", why[0])
    assert re.match(r"p1.* gives 1\.\d more tags", why[1])
    assert {*names} < {*found.texts("#agreement .bars tbody th")}

    people = table[table["who"] != "pmachine"]
    assert len(found.page.select("#corrections .rows > li")) > 5
    for row in found.page.select(".rows > li"):
        task = row.select_one(".value").text
        answers = people["answer"][people["task"] == task]
        for share in row.select(".soft > div"):
            tag, rate, *gave = words(share).split(" ", 2)
            n = answers.str.contains(tag).sum()
            assert rate == f"{soft[f'{tag}_rate'][task]:.0%}"
            assert gave == [f"{n} of {len(answers)}"] * bool(n)


def test_long_and_wide_names_fit_80_columns(report):
    table = write_votes(per_item=[1, 1, 4], careless=[0])
    table["task"] = "https://example.org/" + "x" * 90 + table["task"]
    table["who"] = "とても長い名前の注釈者" * 4 + table["who"]
    table["answer"] = "顧客からの苦情" * 9 + table["answer"] + "\x1b[31m"
    table.rename(columns={"u": "幅" * 50}).to_csv("votes.csv", index=False)
    found = report(f"{EXPORT} --machine *p5")
    first = found.texts("#corrections .value")[0]
    assert first in set(table["task"]) and first in "".join(found.printed.split())
    assert "\x1b" not in found.printed + found.page.text


def test_the_demo_finds_what_it_planted_and_its_command_repeats_it(
    report, command, folder
):
    found = report("demo")
    for camp in CAMPS.values():
        assert re.search(r"[^.]*".join(camp), found.answers["agreement"])
    assert found.answers["annotators"].startswith(
        f"1 of the 7 people stands out. {CARELESS}"
    )
    assert found.answers["confusions"].startswith("Mainly delivery and refund.")
    assert re.match(f"Yes, {MACHINE} may.* gives billing", found.answers["machines"])
    assert not any(text.startswith("Cannot tell") for text in found.answers.values())
    assert sorted(path.name for path in folder.iterdir()) == ["page.html", "soft.csv"]

    write, enhance = found.printed.replace("\\\n", "").split("\n  ldl-book ")[1:]
    assert command(write).output == ""
    again = read(
        "tickets.csv",
        labels="topic",
        item="ticket",
        annotator="annotator",
        text="text",
        machine=MACHINE,
    )
    assert f"Votes: {again.votes.sum():,}" in found.said
    assert " ".join(enhance.split()) == (
        f"enhance tickets.csv --label topic --item ticket --annotator annotator "
        f"--text text --machine {MACHINE}"
    )


def test_hs_brexit_shows_its_alpha_and_two_camps(report, fetched):
    fetched(datasets.fetch_crowd, "hs_brexit")
    path = next(
        p for place in data_folders() for p in place.glob("HS-Brexit_train.json")
    )
    found = report(
        f"enhance {shlex.quote(str(path))} -l annotations --annotator annotators --top 0"
    )
    assert found.answers["agreement"].startswith(
        "People agree only in part, and fall into two camps."
    )
    assert (
        "is Ann1, Ann2 and Ann3. Camp 2 is Ann4, Ann5 and Ann6,"
        in found.answers["agreement"]
    )
    assert found.texts("#agreement .bars tbody td")[0] == "0.346"
    assert found.answers["annotators"].startswith("Nobody stands out.")


def test_the_demo_writes_its_votes_over_no_other_result(refused):
    assert "a file of their own" in refused("demo --votes a.csv -o a.csv")


def test_one_machine_cannot_tell_which_labels_are_wrong(report):
    right = np.arange(300) % 3
    answers = (right + (np.arange(300) % 10 == 0)) % 3
    pd.DataFrame({"answer": right, "gpt": answers}).to_csv("one.csv", index=False)
    answer = report("enhance one.csv -l answer --machine gpt").answers["corrections"]
    assert answer.startswith("Cannot tell. One machine disputes 30 labels")
