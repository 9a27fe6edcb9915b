"""The command, with sets of tags from several people."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ldl_book import CalibratedEnhancer, Votes, diagnostics, load

TAGS = np.array(["cat", "dog", "indoor"])
RATES = [f"{tag}_rate" for tag in TAGS]
FIT = "enhance votes.csv -l tags --item task --annotator who"


def project(n, seed):
    """Return items with a size, a machine's tags and the right ones; and three people's tags."""
    rng = np.random.default_rng(seed)
    right = rng.random((n, 3)) < 0.4

    def seen(marks, slips):
        return [TAGS[row].tolist() for row in marks ^ (rng.random(marks.shape) < slips)]

    ids = pd.Index([f"t{i:03}" for i in range(n)], name="task")
    size = rng.normal(2 * right[:, 1]).round(2)
    items = pd.DataFrame(
        {"size": size, "gpt": seen(right, 0.05), "gold": seen(right, 0)}, ids
    )
    votes = pd.DataFrame({"task": ids.repeat(3), "who": ["ann", "bo", "cy"] * n})
    return items, votes.assign(tags=seen(right.repeat(3, axis=0), 0.1))


def write(items, votes, name):
    votes = votes.assign(tags=votes["tags"].map(";".join))
    votes.merge(items.reset_index()).to_csv(name, index=False)


def as_votes(votes):
    return Votes.from_tags(votes, item="task", tags="tags", annotator="who")


def test_every_result_equals_the_python_call(command, folder):
    items, votes = project(60, 0)
    items.loc["t010":, "gold"] = None
    write(items, votes, "votes.csv")
    more = "--intervals 0.8 --next-votes 7 --rankings --annotator-table people.csv"
    command(f"{FIT} --machine gpt --gold gold {more} --save m.ldl --report r.html")
    model = CalibratedEnhancer().fit(
        items[["size"]],
        as_votes(votes),
        machines=items[["gpt"]],
        gold=items["gold"][:10],
    )
    soft = pd.read_csv("votes-soft.csv", keep_default_na=False)
    assert_allclose(soft[TAGS], model.label_distributions_, atol=1e-6)
    assert_allclose(soft[RATES], model.tag_rates_, atol=1e-6)
    assert_allclose(soft.filter(like="_rate_high"), model.intervals(0.8)[1], atol=1e-6)
    assert_allclose(soft.filter(like="consensus_"), model.consensus_, atol=1e-6)
    assert soft["consensus"][:10].tolist() == items["gold"][:10].map("; ".join).tolist()
    plan = diagnostics.rows_to_annotate(model, 7)["votes"]
    assert soft["next_votes"][plan.index].tolist() == plan.tolist()
    assert "tags_per_item" in pd.read_csv("people.csv")

    items, votes = project(12, 1)
    items, helped = items.drop(columns="gold"), {"machines": items[["gpt"]]}
    write(items, votes, "new.csv")
    command("predict m.ldl new.csv -q")
    found, y = pd.read_csv("new-predicted.csv"), as_votes(votes)
    assert_allclose(
        found[TAGS], model.posterior(items[["size"]], y, **helped), atol=1e-6
    )
    assert_allclose(
        found[RATES], load("m.ldl").predict_tag_rates(items, y, **helped), atol=1e-6
    )
    # An empty column of tags is no verdict that none applies.
    items[["size"]].assign(tags="").to_csv("new.csv")
    command("predict m.ldl new.csv -q")
    found = pd.read_csv("new-predicted.csv")
    assert_allclose(found[RATES], model.predict_tag_rates(items[["size"]]), atol=1e-6)


def test_a_model_that_python_saved_reads_tags(command):
    items, votes = project(30, 0)
    model = CalibratedEnhancer().fit(None, as_votes(votes))
    model.save("m.ldl")
    write(items[[]], votes[:3], "new.csv")
    command("predict m.ldl new.csv --item task --annotator who -q")
    expected = model.predict_tag_rates(None, as_votes(votes))[:1]
    assert_allclose(pd.read_csv("new-predicted.csv")[RATES], expected, atol=1e-6)


def test_hard_tags_and_rows_without_any(command):
    items = project(40, 0)[0]
    items = items[["size"]].assign(tags=items["gold"].map(";".join))
    items.to_csv("items.csv")
    command("enhance items.csv -l tags --save m.ldl -q")
    command("predict m.ldl items.csv -q")
    L = items["tags"].str.get_dummies(";")[TAGS]
    found = pd.read_csv("items-predicted.csv")
    assert list(found) == ["task", *TAGS]
    assert_allclose(found[TAGS], load("m.ldl").posterior(items, L), atol=1e-6)
    items.assign(tags="").to_csv("items.csv")
    command("predict m.ldl items.csv -q")
    found = pd.read_csv("items-predicted.csv")
    assert_allclose(found[TAGS], load("m.ldl").predict_proba(items), atol=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--gold gold", "Row 2 has the gold answer 'fox'"), ("--ordered", "are tags")],
)
def test_refusals(refused, options, cause):
    items, votes = project(12, 0)
    write(items[["size"]].assign(gold="cat|fox"), votes, "votes.csv")
    assert cause in refused(f"{FIT} {options}")
