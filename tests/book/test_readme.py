"""The README's headline figures are those of the stored tables."""

import math
import re

import pytest

from ldl_book import datasets
from ldl_book.teaching import stored_table
from tools.notebooks import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def by_method(name, measure, where="dataset == dataset"):
    return stored_table(name).query(where).pivot_table(measure, "dataset", "method")


def three_votes():
    loss = by_method("crowds", "three_votes")
    baselines = loss[["constant", "smoothed", "logistic", "best_logistic"]]
    assert (baselines.min(axis=1) > loss.enhance - 0.005).all()
    return [f"any of [{len(loss)} real crowds]"]


def one_vote():
    chosen = stored_table("constants_chosen").set_index("dataset")
    chosen = chosen.loc[stored_table("crowds").dataset.unique()]
    regret, bare = chosen.left_out - chosen.best, chosen.group == "no features"
    return [
        f"the {sum(~bare)} of those with features",
        f"on average {regret[~bare].mean():.3f} nats",
        f"it is {regret[bare].mean():.3f} behind",
    ]


def named_annotators():
    accuracy = by_method("annotators", "accuracy")
    margin = accuracy.ours - accuracy[["shares", "Dawid–Skene"]].max(axis=1)
    assert margin.mean() > 0
    worst = math.ceil(-100 * margin.min()) / 100
    return [f"[{len(margin)} real crowds]", f"at most {worst} below"]


def tags():
    rows = stored_table("tags_held_out").set_index(["dataset", "method"])
    ours, separate, smoothed = (
        rows.loc["goemotions", method]
        for method in ("enhance", "separate", "best_smoothed")
    )
    return [
        f"is {ours.three:.2f}, in {ours.seconds:.0f} s",
        f"gives {separate.three:.2f} in {separate.seconds:.0f} s",
        f"smoothing {smoothed.three:.2f}",
    ]


def language_models():
    table = stored_table("machines").set_index(["dataset", "votes", "method"])
    loss = table.log_loss["offensiveness, with embeddings"]
    return [
        f"a log loss of {loss['1 on a tenth', 'machines=']:.2f}.",
        f"every comment give {loss['3 on each', 'people alone']:.2f}.",
    ]


def benchmark():
    ours = by_method("thresholds_benchmark", "chebyshev", "known == 0").enhance
    printed = datasets.load_published_results().query("metric == 'chebyshev'")
    best = printed.groupby("dataset").value.min()[ours.index]
    return [f"[{sum(ours < best)} of {len(ours)} sets]"]


def learners():
    kl = by_method("learners", "kl_divergence")
    wins = sum(kl.idxmin(axis=1) == "kernel")
    return [f"[{len(kl.columns.drop('mean'))} learners]", f"on {wins} of the {len(kl)}"]


def speed():
    runs = stored_table("speed_scaling").query("rows == 1_000_000").set_index("method")
    runs = runs.loc[["enhance", "LP"]]
    times = [f"{seconds:.0f} s with `{name}`" for name, seconds in runs.seconds.items()]
    return [*times, f"under {math.ceil(runs.peak_mb.max() / 1000)} GB"]


@pytest.mark.parametrize(
    "phrases",
    [
        three_votes,
        one_vote,
        named_annotators,
        tags,
        language_models,
        benchmark,
        learners,
        speed,
    ],
)
def test_a_headline_has_the_stored_figures(phrases):
    assert [phrase for phrase in phrases() if phrase not in README] == []


def test_every_link_reaches_a_file():
    links = re.findall(r"\]\((?!https:)(.+?)\)", README)
    assert links and [link for link in links if not (ROOT / link).exists()] == []
