"""Each row that a browser shows in the report is the right row of the user's file."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from tests.book.test_site import CHROMIUM

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not CHROMIUM, reason="the browser test needs `chromium` on the PATH"
    ),
]

LABELS = ["<img src=x onerror=alert(1)>", "=1+1"]
PEOPLE = ["<script>alert(2)</script>", "@SUM(A1)", "{{ 7 * 7 }}", '"><b>\u732b']
KEY = ["address", "<u>part"]
ROWS = """() => [...document.querySelectorAll(".rows > li")].map((row) => {
  const pairs = (selector) => Object.fromEntries([...row.querySelectorAll(selector)]
    .map((pair) => [...pair.children].map((child) => child.innerText)));
  return {
    ids: pairs(".id"),
    places: pairs(".place"),
    text: row.querySelector(".text").innerText,
    given: [...row.querySelectorAll(".given bdi")].map((label) => label.innerText),
    section: row.closest("section").id,
  };
})"""
CLIPPED = """() => [...document.querySelectorAll("main *")].filter((element) => {
  const box = element.getBoundingClientRect();
  const hidden = element.closest(".cards thead");
  return !hidden && box.width && (box.left < 0 || box.right > document.documentElement.clientWidth);
}).map((element) => element.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def page():
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=[offline, "--disable-gpu"]
        )
        yield browser.new_page(viewport={"width": 360, "height": 740})


@pytest.fixture
def project():
    """Return items that only both ids tell apart, votes on them, and the mislabelled ones."""
    rng, k = np.random.default_rng(0), np.arange(120)
    mood = np.array(["<b>lovely</b>,\r\nsuperb", '=HYPERLINK("x")\n\nawful'])[k % 2]
    items = pd.DataFrame(
        {
            KEY[0]: [
                f"https://example.org/{'a' * 60}/{i // 2:03}/{'z' * 60}" for i in k
            ],
            KEY[1]: np.array(["-1+1", "<i>two"])[k % 2],
            "text": [
                text + "\n" * (i % 3) + f" </p> {rng.integers(10**6)}"
                for i, text in enumerate(mood)
            ],
        }
    )
    flipped = k % 15 == 1
    items["answer"] = np.array(LABELS)[(k + flipped) % 2]
    votes = items.loc[k.repeat(np.where(k % 3 == 0, 3, 1))]
    turn = votes.groupby(level=0).cumcount()
    votes["who"] = np.array(PEOPLE)[(votes.index + turn) % 4]
    # People who never slipped would be believed against the features.
    slips = (turn == 2) & (votes.index % 4 > 0)
    votes["answer"] = np.where(
        slips, np.array(LABELS)[1 - votes.index % 2], votes["answer"]
    )
    wrong = set(items[KEY][flipped].itertuples(index=False, name=None))
    return (
        items.drop(columns="answer").sample(frac=1, random_state=rng),
        votes.sample(frac=1, random_state=rng),
        wrong,
    )


def spreadsheet(name):
    """Read a file's rows by the numbers that a spreadsheet gives them."""
    with open(name, encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return {
        number: dict(zip(header, row, strict=True))
        for number, row in enumerate(rows, start=2)
        if row
    }


@pytest.mark.parametrize("layout", ["a row an item", "joined"])
def test_each_listed_row_leads_back_to_the_input(command, page, project, layout):
    items, votes, wrong = project
    line = [
        "enhance",
        "a&b.csv",
        "-l",
        "answer",
        "--text",
        "text",
        "--report",
        "page.html",
    ]
    if layout == "a row an item":
        votes = votes.groupby(KEY, as_index=False).agg(
            {"text": "first", "answer": lambda given: given.mode()[0]}
        )
        line += ["--id", ",".join(KEY)]
    else:
        line += ["--item", ",".join(KEY), "--annotator", "who"]
        votes = votes.drop(columns="text")
        items.to_csv("items.csv", index=False)
        line += ["--join", "items.csv"]
    # An empty row counts in a spreadsheet too.
    text = (
        votes[:5].to_csv(index=False)
        + "\n"
        + votes[5:].to_csv(index=False, header=False)
    )
    Path("a&b.csv").write_bytes(text.encode())
    command([*line, "--label-kind", "classes"])

    events = []
    for event in ("request", "dialog", "pageerror", "console"):
        page.on(
            event, lambda happened: events.append(getattr(happened, "url", happened))
        )
    address = Path("page.html").absolute().as_uri()
    page.goto(address)
    rows = page.evaluate(ROWS)
    files = {
        name: spreadsheet(name)
        for name in ["a&b.csv", "items.csv"][: 1 + (layout == "joined")]
    }
    for row in rows:
        assert list(row["ids"]) == KEY and row["places"].keys() == files.keys()
        for name, numbers in row["places"].items():
            own = {
                k: cells
                for k, cells in files[name].items()
                if row["ids"].items() <= cells.items()
            }
            assert numbers == ", ".join(map(str, own))
            for cells in own.values():
                assert " ".join(cells.get("text", row["text"]).split()) == row["text"]
            if name == "a&b.csv":
                assert {cells["answer"] for cells in own.values()} == set(row["given"])
    to_correct = {
        tuple(row["ids"].values()) for row in rows if row["section"] == "corrections"
    }
    assert to_correct <= wrong and len(to_correct) >= 6 and len(rows) > 20

    shown = page.inner_text("main")
    assert all(name in shown for name in LABELS + PEOPLE * (layout == "joined"))
    assert page.locator("script, img, i, u, b, link, iframe").count() == 0
    assert events == [address]
    assert page.evaluate(CLIPPED) == []
    page.get_by_role("link", name="The rows to correct").click()
    assert abs(page.locator("#corrections").bounding_box()["y"]) < 2
