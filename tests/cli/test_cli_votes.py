"""The command on exports of votes, on text, and on each format."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from ldl_book import CalibratedEnhancer, Votes, diagnostics, enhance
from ldl_book.cli import main
from ldl_book.cli.console import short_names
from tests.files.test_read_exports import FOLDER

EXPORT = "enhance export.csv -l answer --item task --annotator who"


@pytest.fixture
def crowd():
    """Write 3 votes on each of 60 items, with one careless annotator, and their features."""
    rng = np.random.default_rng(0)
    truth, tasks = np.arange(60) % 3, [f"t{k:02}" for k in range(60)]
    X = pd.DataFrame(
        np.eye(3)[truth] + rng.normal(0, 0.3, (60, 3)), tasks, list("uvw")
    ).round(3)
    X.rename_axis("name").to_csv("features.csv")
    rows = [
        (task, who, rng.integers(99), rng.integers(3) if rng.random() < slip else right)
        for who, slip in {"ann": 0.1, "bo": 0.1, "cy": 1}.items()
        for task, right in zip(tasks, truth, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["task", "who", "secs", "answer"])
    table.to_csv("export.csv", index=False)
    return (
        X,
        table,
        Votes.from_table(table, item="task", label="answer", annotator="who"),
    )


def test_an_export_gives_what_python_gives(command, crowd):
    X, _, votes = crowd
    command(EXPORT)
    assert_allclose(
        pd.read_csv("export-soft.csv", index_col="task"),
        enhance(None, votes),
        atol=1e-7,
    )
    printed = command(
        f"{EXPORT} --join features.csv --intervals 0.8 --consensus --next-votes 7 "
        "--annotator-table who.jsonl -o soft.parquet --report page.html"
    ).stdout
    model, soft = CalibratedEnhancer().fit(X, votes), pd.read_parquet("soft.parquet")
    assert_allclose(soft[list("012")], model.label_distributions_)
    assert_allclose(soft.filter(like="_low"), model.intervals(0.8)[0])
    assert_allclose(soft.filter(like="consensus_"), model.consensus_)
    plan = diagnostics.rows_to_annotate(model, 7)["votes"]
    assert (
        soft["next_votes"].sum() == 7 and (soft["next_votes"][plan.index] == plan).all()
    )
    assert_allclose(
        pd.read_json("who.jsonl", lines=True)["reliability"],
        model.annotators_["reliability"],
    )
    assert re.search(r"reliable first:\n.*\n  cy ", printed)


def test_a_column_of_gold_answers(command, refused, crowd):
    X, table, votes = crowd
    gold = pd.Series([1, 2, 0], ["t00", "t07", "t30"])
    table.assign(right=table.task.map(gold)).to_csv("export.csv", index=False)
    assert "3 gold answers" in command(f"{EXPORT} --gold right").stdout
    expected = CalibratedEnhancer().fit(None, votes, gold=gold).consensus_
    assert_allclose(
        pd.read_csv("export-soft.csv").filter(like="consensus_"), expected, atol=1e-6
    )

    table.to_csv("export.csv", index=False)
    X.assign(right=gold).rename_axis("task").to_csv("features.csv")
    command(f"{EXPORT} --join features.csv --gold right -o o.parquet")
    expected = CalibratedEnhancer().fit(X, votes, gold=gold).consensus_
    assert_allclose(pd.read_parquet("o.parquet").filter(like="consensus_"), expected)

    X.assign(right=gold + 1).rename_axis("task").to_csv("features.csv")
    assert "Row 9 has the gold answer" in refused(
        f"{EXPORT} --join features.csv --gold right"
    )


def test_columns_keep_raw_shares_unless_the_vote_model_is_asked_for(command, crowd):
    X, table, votes = crowd
    X.join(table.pivot(index="task", columns="who", values="answer")).to_csv(
        "picks.csv"
    )
    X.join(votes.counts.add_prefix("n")).to_csv("counts.csv")
    votes.counts.add_prefix("n").to_csv("bare.csv")
    for line, features, given in [
        ("picks.csv -l ann..cy --label-kind annotators", X, votes),
        ("counts.csv -l n*", X, Votes.from_counts(votes.counts)),
        ("bare.csv -l n*", None, Votes.from_counts(votes.counts)),
    ]:
        assert "--vote-model" in command(f"enhance {line} -o o.csv").stdout
        assert_allclose(pd.read_csv("o.csv", index_col=0), votes.counts / 3, atol=1e-7)
        for flag in ("--vote-model", "--ordered"):
            command(f"enhance {line} -o o.csv {flag}")
            expected = enhance(
                features, given, ordered=flag == "--ordered", random_state=0
            )
            assert_allclose(pd.read_csv("o.csv", index_col=0), expected, atol=1e-7)


def test_outside_probabilities_are_matched_by_name(command, crowd):
    X, _, votes = crowd
    P = np.exp(3 * X).set_axis([0, 1, 2], axis=1)
    P = P.div(P.sum(axis=1), axis=0)
    P[[2, 0, 1]].add_prefix("p_").rename_axis("task").reset_index().to_parquet(
        "p.parquet"
    )
    command(f"{EXPORT} --join p.parquet --pred-probs p_*")
    expected = enhance(None, votes, pred_probs=P, random_state=0)
    assert_allclose(pd.read_csv("export-soft.csv", index_col=0), expected, atol=1e-7)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{EXPORT} --join features.csv -o features.csv", "an input file"),
        (f"{EXPORT} --method LP", "is for hard labels"),
        (f"{EXPORT} --recover", "no features"),
        (f"{EXPORT} -o a.csv --annotator-table a.csv", "are one file"),
        ("enhance export.csv -l answer --item task --consensus", "--annotator"),
        ("enhance export.csv -l answer --annotator who", "also needs --item"),
    ],
)
def test_refusals(refused, crowd, line, cause):
    assert cause in refused(line)


def test_every_format_gives_one_result(command, flowers):
    flowers.to_csv("iris.csv.gz", index=False)
    flowers.to_parquet("iris.parquet")
    flowers.to_json("iris.jsonl", orient="records", lines=True)
    piped = CliRunner().invoke(
        main, "enhance - -l species", input=Path("iris.csv").read_bytes()
    )
    assert len(piped.stdout.splitlines()) == 31 and "standard input" in piped.stderr
    for name in ("iris.csv", "iris.csv.gz", "iris.parquet", "iris.jsonl"):
        command(f"enhance {name} -l species")
        assert Path("iris-soft.csv").read_text() == piped.stdout
        Path("iris-soft.csv").unlink()


@pytest.mark.parametrize(
    ("start", "good", "bad", "gap"),
    [
        ("<b>this one is", "very good", "quite awful", " "),
        ("<b>这个东西", "我很喜欢", "质量太差", ""),
    ],
)
def test_text_finds_a_wrong_label_and_shows_it_escaped(command, start, good, bad, gap):
    texts = [gap.join([start, (good, bad)[k % 2], str(k)]) for k in range(80)]
    labels = ["no", "no"] + ["yes", "no"] * 39
    pd.DataFrame({"review": texts, "label": labels}).to_csv("t.csv", index=False)
    command("enhance t.csv --text review --rankings --report page.html")
    assert pd.read_csv("t-soft.csv")["suspicion"].idxmax() == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert texts[0].replace("<b>", "&lt;b&gt;") in page and "<b>" not in page


def test_a_text_that_names_its_item_is_shown_once(command):
    rows = [
        (f"{word} film {k}", word) for word in ("good", "bad") for k in range(30)
    ] * 2
    pd.DataFrame(rows, columns=["review", "answer"]).to_csv("t.csv", index=False)
    printed = command("enhance t.csv -l answer --item review --text review").stdout
    assert re.search(r"file row .* text\n", printed) and not re.search(
        "review(:|  )", printed
    )


def test_names_are_never_cut_to_look_alike():
    names = [
        f"Customer complaint - {kind} - by telephone" for kind in ("billing", "refund")
    ]
    assert len(set(short_names(names, 20))) == 2
    assert short_names(["a" * 40, "b"], 11) == ["aaaa...aaaa", "b"]


def test_a_nested_export_needs_only_its_question(command):
    printed = command(
        ["enhance", str(FOLDER / "labelstudio_full.json"), "-l", "state", "--consensus"]
    ).stdout
    assert "Votes: 35, by 3 annotators" in printed


def test_each_column_of_text_is_embedded_by_itself(command, monkeypatch):
    prompts = set()

    class Network:
        """Reads only the first ten letters."""

        default_prompt_name = None

        def __init__(self, name):
            self.prompts = {"query": "query: ", "document": ""}

        def encode(self, texts, prompt_name, **options):
            prompts.add(prompt_name)
            return np.array([[1.0, "love" in text[:10]] for text in texts])

    library = SimpleNamespace(SentenceTransformer=Network)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    rows = [
        ("The council met on a weekday", f"I {word} it", word)
        for word in ("love", "hate") * 30
    ]
    table = pd.DataFrame(rows, columns=["context", "reply", "label"])
    table.assign(x=np.linspace(0, 1, 60)).to_csv("t.csv", index=False)
    for order in ("context,reply", "reply,context"):
        assert (
            "do not predict"
            not in command(f"enhance t.csv --text {order} --embeddings").stdout
        )
    assert prompts == {"query"}
