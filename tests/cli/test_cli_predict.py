"""A model of --save, or of Python's save, describes new rows as the Python call does."""

import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file, load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from ldl_book import CalibratedEnhancer, Votes, load
from ldl_book.cli import main
from ldl_book.files import blocks, text
from ldl_book.model.storage import read_states

NAMES = ["ham", "spam"]
WORDS = np.array([["lunch", "meeting", "garden"], ["lottery", "winner", "pills"]])


def project(n, seed):
    """Return items with each kind of column, and three votes on each."""
    rng = np.random.default_rng(seed)
    right = rng.integers(0, 2, n)

    def noisy(rows, accuracy):
        return np.where(rng.random(len(rows)) < accuracy, rows, 1 - rows)

    words = [WORDS[noisy(right, 0.8), rng.integers(0, 3, n)] for _ in range(3)]
    items = pd.DataFrame(
        {
            "task": [f"{seed}-{n - i:03}" for i in range(n)],
            "post": [f"{a} {b}, {c}" for a, b, c in zip(*words, strict=True)],
            "links": rng.normal(2 * right).round(2),
            "host": np.array(["home", "away"])[noisy(right, 0.8)],
            "seen": np.array(["yes", "no"])[noisy(right, 0.7)],
            "gpt": np.array(NAMES)[noisy(right, 0.9)],
        }
    )
    votes = pd.DataFrame(
        {"task": items["task"].repeat(3), "who": ["ann", "bo", "cy"] * n}
    )
    votes["answer"] = np.array(NAMES)[
        noisy(right.repeat(3), np.tile([0.95, 0.9, 0.55], n))
    ]
    return items, votes.reset_index(drop=True)


def fitted(folder, name, options):
    arguments = f"enhance {folder}/{name} {options} --save {folder}/m.ldl -o - -q"
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return folder / "m.ldl"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    items, votes = project(90, 0)
    votes.merge(items).to_csv(folder / "votes.csv", index=False)
    options = "-l answer --item task --annotator who --text post --machine gpt"
    path = fitted(folder, "votes.csv", options)
    return path, load(path)


@pytest.fixture
def new():
    return project(24, 1)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 2500)


@pytest.fixture
def predict(command):
    def invoke(model, arguments):
        command(f"predict {model} {arguments} -o out.csv -q")
        return pd.read_csv("out.csv")

    return invoke


def posterior(model, items, votes):
    items = items.set_index("task")
    votes = Votes.from_table(votes, item="task", label="answer", annotator="who")
    return model.posterior(items, votes, machines=items[["gpt"]])


def write(table, name):
    ending = name.partition(".")[2]
    if ending in ("json", "jsonl"):
        table.to_json(name, orient="records", lines=ending == "jsonl")
    else:
        method = {"parquet": "to_parquet", "xlsx": "to_excel"}.get(ending, "to_csv")
        getattr(table, method)(name, index=False)


@pytest.mark.parametrize("ending", ["csv.gz", "jsonl", "json", "parquet", "xlsx"])
def test_scattered_votes_in_blocks_equal_the_python_call(
    predict, saved, new, small_blocks, ending
):
    items, votes = new
    votes = votes.sample(frac=1, random_state=0)
    table = votes.merge(items)
    table.loc[table["task"].duplicated(keep="last"), ["post", "links"]] = None
    write(table.iloc[:, ::-1], f"new.{ending}")
    found = predict(saved[0], f"new.{ending}")
    assert found["task"].tolist() == votes["task"].unique().tolist()
    expected = posterior(
        saved[1], items.set_index("task").loc[found["task"]].reset_index(), votes
    )
    assert_allclose(found[NAMES], expected, atol=1e-6)


def test_a_joined_file_gives_the_rows_and_some_have_no_votes(
    predict, refused, saved, new, small_blocks
):
    items, votes = new
    votes = votes[:15].sample(frac=1, random_state=0)
    write(items, "items.csv")
    write(votes, "votes.csv")
    found = predict(saved[0], "votes.csv --join items.csv")
    assert list(found) == ["task", *NAMES] and found["task"].equals(items["task"])
    assert_allclose(found[NAMES], posterior(saved[1], items, votes), atol=1e-6)
    write(items[1:], "items.csv")
    assert "lacks 1 item" in refused(f"predict {saved[0]} votes.csv --join items.csv")


def test_rows_with_and_without_votes_and_machines(predict, command, saved, new):
    (items, votes), (path, model) = new, saved
    plain = model.predict_proba(items.assign(label="not read"))
    helped = model.predict_proba(items, machines=items[["gpt"]])
    assert model.uses_features_ and np.abs(plain - helped).max() > 0.05
    write(items.drop(columns=["gpt", "task"]), "new.csv")
    found = predict(path, "new.csv")
    assert found["row"].tolist() == list(range(2, 26))
    assert_allclose(found[NAMES], plain, atol=1e-6)

    # The machine is now a name among the annotators, and a person is spelled otherwise.
    machine = items[["task"]].assign(who="gpt", answer=items["gpt"])
    both = pd.concat(
        [votes.replace({"cy": "cy ", "ann": "Ann", "ham": "Ham"}), machine]
    )
    write(both.merge(items.drop(columns="gpt")), "new.csv")
    assert_allclose(
        predict(path, "new.csv")[NAMES], posterior(model, items, votes), atol=1e-6
    )
    assert_allclose(predict(path, "new.csv --no-votes")[NAMES], helped, atol=1e-6)
    assert_allclose(predict(path, "new.csv --ignore answer")[NAMES], plain, atol=1e-6)
    said = " ".join(command(f"predict {path} new.csv").stdout.split())
    assert "votes or labels of 24 rows" in said and "new-predicted.csv" in said


def test_repeated_ids_are_merged_aloud_or_kept_in_order(
    command, predict, saved, new, small_blocks
):
    items = pd.concat([new[0]] * 2, ignore_index=True)
    write(items.assign(who="ann", reply="ham"), "new.csv")
    said = " ".join(command(f"predict {saved[0]} new.csv").stdout.split())
    assert "pass --ignore task" in said and "no column 'answer'" in said
    found = predict(saved[0], "new.csv --ignore task")
    assert found["row"].tolist() == list(range(2, 50))
    expected = saved[1].predict_proba(items, machines=items[["gpt"]])
    assert_allclose(found[NAMES], expected, atol=1e-6)


def test_no_text_is_lost(command, predict, folder):
    write(project(30, 0)[0][["post", "gpt"]], "posts.csv")
    path = fitted(folder, "posts.csv", "-l gpt --text post")
    write(pd.DataFrame({"post": ["", "lunch", None, "pills", ""]}), "new.csv")
    assert predict(path, "new.csv")["row"].tolist() == [2, 3, 4, 5, 6]
    (folder / "new.csv").write_text("post,n\nlunch,none\na,1\nb,2\nAverage,\n")
    assert predict(path, "new.csv")["row"].tolist() == [2, 3, 4, 5]
    (folder / "new.csv").write_text("post\nlunch\n\npills\n")
    assert "Left out the empty rows" in command(f"predict {path} new.csv").stdout


def test_one_row_is_read_as_all_were(predict, saved, new):
    items = new[0].assign(links=np.arange(24))
    write(
        items[3:4].rename(columns={"post": "body", "links": "Links", "gpt": "GPT"}),
        "one.csv",
    )
    found = predict(saved[0], "one.csv --text body")
    expected = saved[1].predict_proba(items, machines=items[["gpt"]])
    assert_allclose(found[NAMES], expected[3:4], atol=1e-6)


def test_gaps_get_the_fitted_median_and_new_categories_none(
    command, predict, saved, new
):
    items = new[0].drop(columns="gpt")
    items.loc[2, "links"], items.loc[5, "host"] = np.nan, "moon"
    write(items, "new.csv")
    filled = items.fillna({"links": project(90, 0)[0]["links"].median()})
    expected = saved[1].predict_proba(filled)
    assert_allclose(
        predict(saved[0], "new.csv --missing fill")[NAMES], expected, atol=1e-6
    )
    said = command(f"predict {saved[0]} new.csv --missing drop").stdout
    assert "never saw 'moon'" in said and max(map(len, said.splitlines())) <= 80
    assert 4 not in pd.read_csv("new-predicted.csv")["row"].tolist()
    with pytest.raises(ValueError, match="Row 2, column 'links' has no value"):
        saved[1].predict_proba(items)
    with pytest.raises(ValueError, match="needs 'links'"):
        saved[1].predict_proba(items["post"])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda t: t.drop(columns="host"), "", "needs 'host'"),
        (lambda t: t.drop(columns="post"), "", "pass --text COLUMN"),
        (lambda t: t.drop(columns="task"), "", "pass --item COLUMN"),
        (
            lambda t: t.assign(answer=["ham"] * 71 + ["eggs"]),
            "-o -",
            "Row 73 has the label 'eggs'",
        ),
        (
            lambda t: t.assign(links=["1"] * 69 + ["two"] * 3),
            "",
            "Row 71, column 'links' holds 'two'",
        ),
        (lambda t: t.assign(links=np.nan), "", "--missing fill"),
        (lambda t: t, "-l reply", "No column is called 'reply'"),
        (lambda t: t, "--text post,host", "1 column of text"),
        (lambda t: t, "--machine gtp", "No column or annotator is called 'gtp'"),
        (lambda t: t, "-l host,seen", "Pass --label-kind annotators"),
        (lambda t: t.assign(answer="['ham']"), "", "pass --label-kind annotators"),
        (
            lambda t: t.drop(columns="answer").assign(task="a"),
            "",
            "To keep each, pass --ignore task",
        ),
        (lambda t: t, "--mean", "needs ratings"),
        (lambda t: t, "--model other", "without embeddings"),
        (lambda t: t, "-o new.csv", "input file"),
    ],
)
def test_refusals_leave_nothing_behind(
    refused, saved, new, small_blocks, change, options, cause
):
    write(change(new[1].merge(new[0])), "new.csv")
    assert cause in refused(f"predict {saved[0]} new.csv {options}")


def test_neither_an_input_nor_a_model_is_overwritten(refused, saved, flowers, folder):
    fit = "enhance iris.csv -l species"
    (folder / "notes.txt").write_text("mine")
    (folder / "model.csv").write_bytes(saved[0].read_bytes())
    assert "input file" in refused(f"{fit} --save iris.csv")
    assert "is no model" in refused(f"{fit} --save notes.txt")
    assert "are one file" in refused(f"{fit} --save iris-soft.csv")
    assert "no new rows" in refused(f"{fit} --save m.ldl --method LP", 2)
    assert "input file" in refused("predict model.csv iris.csv -o model.csv")
    assert "not written by save" in refused("predict iris.csv model.csv")


def test_the_file_holds_no_id_and_no_run_of_over_four_letters(saved):
    with zipfile.ZipFile(saved[0]) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"lott" in content and b"lotte" not in content and b"0-090" not in content


@pytest.mark.parametrize("ending", ["parquet", "jsonl", "xlsx"])
def test_results_in_parts_are_one_table(
    command, predict, saved, new, small_blocks, ending
):
    items = new[0]
    items.loc[23, "task"] = "é, late"
    write(items, "new.csv")
    command(f"predict {saved[0]} new.csv -o out.{ending} -q")
    reader = {"parquet": pd.read_parquet, "xlsx": pd.read_excel}
    found = reader.get(ending, lambda name: pd.read_json(name, lines=True))(
        f"out.{ending}"
    )
    assert_frame_equal(found, predict(saved[0], "new.csv"), check_dtype=False)


def test_a_file_of_texts_alone_and_embeddings_by_name(
    predict, folder, monkeypatch, new
):
    def embed(self, texts):
        assert self.model == name
        return np.array([[t.count(word) for word in WORDS.flat] for t in texts], float)

    monkeypatch.setattr(text.Embedder, "__call__", embed)
    items, name = project(90, 0)[0], "some/model"
    write(items[["post", "gpt"]], "posts.csv")
    path = fitted(folder, "posts.csv", f"-l gpt --text post --model {name}")
    posts = new[0]["post"].tolist()
    expected = load(path).predict_proba(posts)
    (folder / "new.csv").write_text("\n".join(["post", *posts]))
    name = "moved"
    assert_allclose(predict(path, "new.csv --model moved")[NAMES], expected, atol=1e-6)
    assert np.ptp(expected) > 0.5


def test_questions_share_their_text_and_may_lack_votes(predict, folder, new):
    items, votes = project(60, 0)
    votes["stars"] = (votes["answer"] == "ham") * 2 + np.arange(180) % 2 + 1
    write(votes, "votes.csv")
    write(items[["task", "post"]], "items.csv")
    options = f"--questions answer,stars --order stars=auto --item task --join {folder}/items.csv"
    path = fitted(folder, "votes.csv", f"{options} --text post")
    first, second = (state["encoder_"].text for state in read_states(path).values())
    assert first is second
    items = new[0][["task", "post"]].assign(stars=[4, 1] * 12)
    write(items, "new.csv")
    found = predict(path, "new.csv --mean")
    expected = load(path, question="answer").predict_proba(items)
    assert_allclose(found[["answer_ham", "answer_spam"]], expected, atol=1e-6)
    expected = load(path, question="stars").posterior(items, items["stars"])
    assert_allclose(found["stars_mean"], expected @ [1, 2, 3, 4], atol=1e-6)
    with pytest.raises(ValueError, match="'answer', 'stars'"):
        load(path)


def test_nested_votes_and_new_tasks_of_label_studio(predict, folder, new):
    def annotation(who, answer):
        result = {
            "from_name": "kind",
            "type": "choices",
            "value": {"choices": [answer]},
        }
        return {"completed_by": who, "result": [result]}

    def tasks(items, votes):
        for k, (task, post) in enumerate(
            zip(items["task"], items["post"], strict=True)
        ):
            own = votes[votes["task"] == task]
            made = list(map(annotation, own["who"], own["answer"]))
            yield {"id": k, "data": {"post": post}} | (
                {"annotations": made} if made else {}
            )

    (folder / "old.json").write_text(json.dumps(list(tasks(*project(60, 0)))))
    path = fitted(folder, "old.json", "--text post")
    items, votes = new
    model, rows = load(path), items.set_index("task")
    y = Votes.from_table(votes[:9], item="task", label="answer", annotator="who")
    for n, expected in ((9, model.posterior(rows, y)), (0, model.predict_proba(rows))):
        (folder / "new.json").write_text(json.dumps(list(tasks(items, votes[:n]))))
        assert_allclose(predict(path, "new.json")[NAMES], expected, atol=1e-6)


@pytest.fixture(scope="module")
def iris(tmp_path_factory):
    X, y = load_iris(return_X_y=True)
    folder = tmp_path_factory.mktemp("iris")
    np.savez(folder / "iris.npz", X=X[::3], y=y[::3])
    path = fitted(folder, "iris.npz", "--scale standard")
    return path, load(path), X[1::15], y[1::15]


def test_arrays_and_sparse_text(predict, refused, iris, folder):
    path, model, X, y = iris
    np.savez("new.npz", X=X)
    np.savez("labelled.npz", X=X, y=y)
    np.save("new.npy", X)
    savemat("new.mat", {"features": X.T})
    dump_svmlight_file(X, y, "labelled.txt", zero_based=True)
    rows = "\n".join(",".join(map(str, row)) for row in X)
    head = "".join(f"@attribute {name} numeric\n" for name in "1234")
    (folder / "new.arff").write_text(f"@relation new\n{head}@data\n{rows}\n")
    (folder / "new.csv").write_text(f"a,b,c,d\n{rows}\n")
    plain = "new.npz", "new.npy", "new.mat", "new.arff", "new.csv --feature a..d"
    for name in (*plain, "labelled.txt --no-votes", "labelled.npz --no-votes"):
        assert_allclose(
            predict(path, name).iloc[:, 1:], model.predict_proba(X), atol=1e-6
        )
    for name in ("labelled.npz", "labelled.txt"):
        assert_allclose(
            predict(path, name).iloc[:, 1:], model.posterior(X, y), atol=1e-6
        )
    np.savez("wide.npz", X=np.hstack([X, X]))
    assert "takes 4 features" in refused(f"predict {path} wide.npz")
    assert "--feature" in refused(f"predict {path} new.csv")


def test_models_that_python_saved(predict, refused, flowers, new):
    X = flowers[list("dcba")]
    model = CalibratedEnhancer().fit(X, flowers["species"])
    model.save("iris.ldl")
    found = predict("iris.ldl", "iris.csv -l species")
    assert list(found) == ["id", *model.classes_]
    assert_allclose(
        found.iloc[:, 1:], model.posterior(X, flowers["species"]), atol=1e-6
    )

    items = project(60, 0)[0]
    prior = make_pipeline(CountVectorizer(), LogisticRegression())
    model = CalibratedEnhancer(prior=prior).fit(items["post"].tolist(), items["gpt"])
    model.save("posts.ldl")
    write(new[0], "new.csv")
    expected = model.predict_proba(new[0]["post"].tolist())
    assert_allclose(
        predict("posts.ldl", "new.csv --text post")[NAMES], expected, atol=1e-6
    )
    assert "--text" in refused("predict posts.ldl new.csv")


def test_counts_keep_their_shares_as_in_enhance(predict, folder, new):
    def counts(items, votes):
        return items[["task", "links"]].join(
            pd.crosstab(votes["task"], votes["answer"]), on="task"
        )

    write(counts(*project(60, 0)), "counts.csv")
    path = fitted(folder, "counts.csv", "-l ham,spam --label-kind votes")
    table = counts(new[0], new[1][:6])
    write(table, "new.csv")
    found = predict(path, "new.csv")[NAMES]
    assert_allclose(found[:2], table[NAMES][:2] / 3, atol=1e-6)
    assert_allclose(found[2:], load(path).predict_proba(table[2:]), atol=1e-6)


def test_hs_brexit_as_it_is_published(predict, folder):
    data = Path(os.environ.get("LDL_BOOK_DATA", "absent"))
    if not (data / "HS-Brexit_test.json").exists():
        pytest.skip("needs HS-Brexit's files in LDL_BOOK_DATA")
    (folder / "train.json").write_bytes((data / "HS-Brexit_train.json").read_bytes())
    (folder / "test.json").write_bytes((data / "HS-Brexit_test.json").read_bytes())
    path = fitted(folder, "train.json", "--text text")
    found = predict(path, "test.json --no-votes")[["0", "1"]].to_numpy()
    test = pd.read_json("test.json", orient="index")
    shares = pd.DataFrame(test["soft_label"].tolist())[["0", "1"]].to_numpy()
    assert -(shares * np.log(found)).sum(axis=1).mean() < 0.33
    assert_allclose(found, load(path).predict_proba(test["text"]), atol=1e-6)
