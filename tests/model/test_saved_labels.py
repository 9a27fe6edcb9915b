"""Labels that are neither text nor plain numbers survive a saved file."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from ldl_book import CalibratedEnhancer, Votes, load
from ldl_book.model.storage import read_state, write_state


def test_a_model_of_bins_loads(tmp_path):
    ages = np.random.default_rng(0).normal(np.arange(20, 60)[:, None], 6, (40, 3))
    bins = pd.DataFrame(ages).apply(pd.cut, bins=[-10, 30, 45, 100])
    votes = Votes.from_annotators(bins)
    model = CalibratedEnhancer(ordered=True).fit(None, votes)
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.classes_.tolist() == bins[0].cat.categories.tolist()
    assert np.array_equal(loaded.posterior(None, votes), model.posterior(None, votes))


@pytest.mark.filterwarnings("error")
def test_dates_periods_and_decimals_keep_their_types(tmp_path):
    day = pd.Timestamp("2024-02-29")
    names = [date(2024, 2, 29), day.to_period("Q"), Decimal("1.50"), day - day, None]
    names += [day, day.to_pydatetime(), pd.Interval(day, day, "both")]
    state = {"classes": np.array(names, object), "names": pd.Index(names, object)}
    write_state(state, tmp_path / "model")
    for found in read_state(tmp_path / "model", []).values():
        assert list(map(repr, found)) == list(map(repr, names))


def test_votes_without_a_name_keep_their_place_among_numbered_people(tmp_path):
    rng, item = np.random.default_rng(0), np.arange(100).repeat(3)
    who = pd.Series(np.arange(300) % 5).where(lambda number: number > 0)
    answer = (item + (rng.random(300) < np.where(who.isna(), 0.4, 0.1))) % 2
    table = pd.DataFrame({"item": item, "who": who, "answer": answer})
    votes = Votes.from_table(table, item="item", label="answer", annotator="who")
    model = CalibratedEnhancer().fit(None, votes)
    model.save(tmp_path / "model.ldl")
    found = load(tmp_path / "model.ldl").posterior(None, votes)
    assert (found == model.posterior(None, votes)).all()
