"""The built book works in a browser, with no network, on a desk and on a phone."""

import json
import os
import re
import shutil
import subprocess
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import empty_environment
from tools.notebooks import ROOT, published_notebooks

# The headless shell takes half the time of the whole browser.
BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser"
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
INSPECT = (ROOT / "tests" / "book" / "page_faults.js").read_text(encoding="utf-8")
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 900}
PATIENCE = 60_000  # milliseconds; only a failing test waits this long

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not CHROMIUM, reason="the browser test needs `chromium` on the PATH"
    ),
]
expect.set_options(timeout=PATIENCE)


class QuietHandler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=3600")
        super().end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def home(site):
    """Serve the book below a folder, as Pages does, and return its address."""
    handler = partial(QuietHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture(scope="module")
def watched_tab(home):
    """Yield a tab, and a list that collects what goes wrong while pages load.

    The tests share it, since a new one has to load and compile the theme again.
    """
    faults = []

    def check_request(request):
        if not request.url.startswith((urljoin(home, "/"), "blob:", "data:")):
            faults.append(f"outside request: {request.url}")

    def check_response(response):
        if response.status >= 400:
            faults.append(f"missing file: {response.url}")

    # With no name to resolve and no proxy, no request can leave this machine.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=[offline, "--no-proxy-server", "--disable-gpu"],
        )
        tab = browser.new_page(base_url=home)
        tab.set_default_timeout(PATIENCE)
        tab.on("request", check_request)
        tab.on("response", check_response)
        tab.on(
            "console",
            lambda line: "theme mode" in line.text and faults.append(line.text),
        )
        tab.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        yield tab, faults
        browser.close()


@pytest.fixture
def tab(watched_tab):
    tab, faults = watched_tab
    tab.goto("about:blank")
    tab.set_viewport_size(DESK)
    tab.emulate_media(color_scheme="light")
    faults.clear()
    yield tab
    assert not faults


def broken_links(links, anchors, site, home):
    """List the links into this server that reach no file, or no place in their page."""
    for link in set(links):
        if urlsplit(link).netloc == urlsplit(home).netloc:
            address, anchor = map(unquote, urldefrag(link))
            path = address.removeprefix(home).partition("?")[0]
            lost = anchor and path in anchors and anchor not in anchors[path]
            if lost or not (site / path).is_file():
                yield f"broken link: {link}"


@pytest.fixture
def inspect(tab, watched_tab, site, home):
    """Visit pages at phone width with every fold open, and list their faults."""
    _, while_loading = watched_tab
    tab.set_viewport_size(PHONE)

    def visit(paths):
        faults, links, anchors = {}, {}, {}
        for path in paths:
            tab.goto(path)
            found = tab.evaluate(INSPECT)
            faults[path] = while_loading + found["faults"]
            links[path], anchors[path] = found["links"], set(found["anchors"])
            while_loading.clear()
        for path in paths:
            faults[path] += broken_links(links[path], anchors, site, home)
        return [f"{path}: {fault}" for path in paths for fault in faults[path]]

    return visit


def test_no_page_has_a_fault(inspect, site):
    pages = {path.relative_to(site) for path in site.rglob("*.html")}
    assert pages > {
        nb.relative_to(ROOT).with_suffix(".html") for nb in published_notebooks()
    }
    # The theme's templates are no pages, and index.html only redirects.
    paths = [page.as_posix() for page in sorted(pages) if page.parts[0] != "_static"]
    paths.remove("index.html")
    faults = inspect(paths)
    assert not faults, "\n".join(faults)


@contextmanager
def planted_page(site, name, markup):
    """Add markup to a copy of a page, and yield the copy's path. The browser caches by name."""
    html = (site / "nbs" / "index.html").read_text(encoding="utf-8")
    markup += '<script src="../_static/mathjax/tex-chtml.js"></script>' * (
        "tex-chtml" not in html
    )
    page = site / "nbs" / f"{name}.html"
    page.write_text(html.replace("</article>", f"{markup}</article>"), encoding="utf-8")
    try:
        yield f"nbs/{name}.html"
    finally:
        page.unlink()


def test_each_kind_of_fault_is_noticed(inspect, site, home):
    # Under another name, our own server counts as outside.
    outside = home.replace("127.0.0.1", "localhost")
    wide = (
        '<p style="overflow: {}"><mjx-math style="display: block; width: '
        '900px">{}</mjx-math></p>'
    )
    icon = 'src="../_static/favicon.svg"'
    planted = [
        (r"formula error: Double exponent", r'<p class="math">\(x^2^3\)</p>'),
        (r"formula error: \nonsense", r'<p class="math">\(\nonsense\)</p>'),
        (r"raw TeX: $\alpha$", r"<p>$\alpha$</p>"),
        ("leaked directive: #|", '<div class="cell"><pre>#| export</pre></div>'),
        ("leaked directive: {eq}", "<p>{eq}<code>eq-step</code></p>"),
        ("broken link: lost", '<span class="xref myst">lost</span>'),
        (f"broken link: {home}nbs/absent.html", '<a href="absent.html">a</a>'),
        (f"broken link: {home}nbs/planted.html#absent", '<a href="#absent">a</a>'),
        ("broken image: gone", '<img src="absent.png" alt="gone">'),
        (
            f"missing file: {home}nbs/absent.css",
            '<link rel="stylesheet" href="absent.css">',
        ),
        ("no alternative text", f"<img {icon}>"),
        (f"outside request: {outside}", f'<script src="{outside}a.js"></script>'),
        ("script error", "<script>absent()</script>"),
        ("warning: a.py", '<p class="cell_output">a.py:1: UserWarning: oh</p>'),
        ("traceback", '<p class="cell_output">Traceback (most recent call last)</p>'),
        ("clipped: cut", wide.format("hidden", "cut")),
        ("no cue: bare", wide.format("auto", "bare")),
        (
            "no cue: output",
            "<style>#long + .cue { display: none !important }</style>"
            f'<div class="cell_output"><pre id="long">{"output" * 50}</pre></div>',
        ),
        (
            "dimmed: dull",
            f'<img {icon} alt="dull" style="filter: blur(1px) !important">',
        ),
        ("needs the Makefile", '<p class="cell_output">See `make data`.</p>'),
        (
            "row name out of sight: gone",
            f'<table><tr><th style="position: static">gone<td>{"x" * 200}</table>',
        ),
        ("scrolls sideways", '<p style="width: 2000px">wide</p>'),
    ]
    with planted_page(
        site, "planted", "".join(markup for _, markup in planted)
    ) as path:
        report = "\n".join(inspect([path]))
    assert [fault for fault, _ in planted if fault not in report] == []


def test_a_scrolled_table_keeps_every_name_of_its_rows_in_sight(tab, inspect, site):
    levels = [["vowels", "colors"], ["majority"], ["smoothed", "enhanced"]]
    index = pd.MultiIndex.from_product(levels, names=["set", None, None])
    table = pd.DataFrame(r"<span class='math'>\(n(K+c)\)</span>", index, range(6))
    with planted_page(site, "table", table.to_html(escape=False)) as path:
        assert inspect([path]) == []
    names = tab.locator(".table-box.scrolls").last.locator("tbody th")
    assert names.all_inner_texts() == [
        *["set: vowels, majority", "smoothed", "enhanced"],
        *["set: colors, majority", "smoothed", "enhanced"],
    ]


def test_a_tap_anywhere_on_a_solution_s_bar_opens_it(tab):
    tab.set_viewport_size(PHONE)
    tab.goto("nbs/scores/softmax.html")
    solution = tab.locator(".solution").first
    bar = solution.locator(".admonition-title")
    width = bar.bounding_box()["width"]
    for part in range(1, 5):
        bar.click(position={"x": width * part / 5, "y": 20})
        assert ("toggle-hidden" in solution.get_attribute("class")) == (part % 2 == 0)
    assert tab.url.endswith("softmax.html")


def test_search_finds_label_propagation(tab):
    tab.set_viewport_size(PHONE)
    tab.goto("nbs/index.html")
    tab.locator(".search-button__button:visible").first.click()
    tab.keyboard.type("label propagation")
    expect(tab.locator("form.bd-search kbd:visible")).to_have_count(0)
    tab.keyboard.press("Enter")
    expect(tab.locator("#search-results li").first).to_be_visible()
    expect(tab.locator("form.bd-search kbd:visible")).to_have_count(0)
    tab.locator("#search-results").get_by_role(
        "link", name="LP: label propagation"
    ).first.click()
    expect(tab).to_have_url(re.compile("enhancement/lp.html"))


@pytest.mark.parametrize(
    ("path", "label"),
    [
        ("scores/softmax", "temperature T"),
        ("scores/kernel", "width σ"),
        ("enhancement/fcm", "fuzzifier m"),
        ("evidence/votes", "votes N"),
        ("enhancement/lp", "step t"),
        ("enhancement/glle", "smoothness λ"),
    ],
)
def test_a_slider_changes_its_figure(tab, path, label):
    tab.goto(f"nbs/{path}.html")
    slider = tab.get_by_role("slider", name=label)
    slider.focus()
    box = tab.locator(".slider").filter(has=slider)
    n_stops = int(slider.get_attribute("max")) + 1
    pictures, values = set(), set()
    for key in ["Home", *["ArrowRight"] * (n_stops - 1)]:
        tab.keyboard.press(key)
        pictures.add(box.locator("img:visible").get_attribute("src"))
        values.add(box.locator("output").inner_text())
    assert len(pictures) == len(values) == n_stops > 5


def test_the_chapter_list_opens_on_a_phone(tab):
    tab.set_viewport_size(PHONE)
    tab.goto("")
    tab.wait_for_url("nbs/index.html")
    chapter = tab.locator(".bd-sidebar-primary a[href$='scores/softmax.html']")
    expect(chapter).not_to_be_in_viewport()
    tab.locator(".primary-toggle:visible").click()
    expect(chapter).to_be_in_viewport()
    chapter.click()
    expect(tab).to_have_url(re.compile("scores/softmax.html"))


def test_a_phone_can_enlarge_figures_undimmed_and_close_the_contents(tab):
    tab.set_viewport_size(PHONE)
    tab.emulate_media(color_scheme="dark")
    tab.goto("nbs/start/tutorial.html")
    expect(tab.locator("html")).to_have_attribute("data-theme", "dark")
    tab.get_by_role("button", name="Enlarge the figure").first.click()
    assert tab.locator("dialog img").bounding_box()["width"] > 2 * PHONE["width"]
    expect(tab.locator("dialog img")).to_have_css("filter", "none")
    tab.locator("dialog").get_by_role("button", name="Close").click()

    tab.locator(".secondary-toggle:visible").click()
    entry = tab.locator(".bd-sidebar-secondary a[href='#where-next']")
    entry.click()
    expect(entry).not_to_be_in_viewport()


FIRST_RESULTS = {
    "enhancement/problem": ["标签增强", "标记增强", "增强", "标记平滑"],
    "enhancement/lp": ["标签传播", "LP"],
    "enhancement/graphs": ["neighbourhood graph", "neighborhood graphs"],
    "scores/softmax": ["logit", "logits", "overflow"],
    "scores/losses": ["KL", "KL divergence", "regularization", "regularisation"],
    "scores/linear": ["standardize", "standardise"],
    "evidence/agreement": ["alpha", "kappa", "inter-annotator agreement"],
    "evidence/machines": ["LLM"],
    "practice/wrong_labels": ["mislabelled", "mislabeled", "wrong labels"],
    "evidence/(tags|thresholds)": ["tags"],
    "practice/training": ["distillation"],
    "reference/settings": ["install", "installation"],
    "reference/saving": ["save", "pickle"],
    "reference/api": ["population_shares", "SoftmaxClassifier"],
}


def test_a_search_puts_the_teaching_page_first(tab):
    tab.goto("search.html")
    first = "query => Search._performSearch(...Search._parseQuery(query)).at(-1)?.[0]"
    misled = {
        query: found
        for page, queries in FIRST_RESULTS.items()
        for query in queries
        if not re.fullmatch(f"nbs/{page}", found := str(tab.evaluate(first, query)))
    }
    assert not misled


@pytest.mark.parametrize(
    ("query", "page"),
    [("标签增强", "enhancement/problem"), ("KL divergence", "scores/losses")],
)
def test_a_term_leads_to_its_chapter_and_its_definition(tab, query, page):
    tab.goto(f"search.html?q={query}")
    expect(tab.locator(".search-summary")).to_contain_text("Search finished")
    tab.wait_for_load_state("networkidle")
    links = tab.locator("#search-results li > a")
    expect(links.first).to_have_attribute("href", f"nbs/{page}.html")
    snippets = " ".join(tab.locator("p.context").all_inner_texts())
    assert not re.search(r"\\[a-z(]|assert[ _]", snippets)
    links.nth(1).click()
    expect(tab.locator("dt:target")).to_be_in_viewport()


def test_a_reader_with_only_the_site_installs_the_wheel_and_runs_a_notebook(
    tab, home, tmp_path, monkeypatch
):
    tab.goto("nbs/scores/softmax.html")
    tab.get_by_role("button", name="Download this page").click()
    with tab.expect_download() as download:
        tab.locator(".btn-download-source-button").click()
    path = tmp_path / download.value.suggested_filename
    download.value.save_as(path)
    text = "\n".join(cell["source"] for cell in json.loads(path.read_bytes())["cells"])
    assert "**Figure.** " in text and "| caption" not in text
    links = [link for link in re.findall(r"\]\((\S+?)\)", text) if "https:" not in link]
    assert links and all(
        link.startswith(home) and tab.request.get(link).ok for link in links
    )

    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    requirement = re.search(r'%pip install "(.+)"', text)[1]
    scripts = empty_environment(
        tmp_path / "environment", requirement, "nbclient", "ipykernel"
    )
    monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
    subprocess.run(
        [scripts / "jupyter-execute", "--inplace", path], cwd=tmp_path, check=True
    )
    ran = path.read_text(encoding="utf-8")
    assert "data:image/webp" in ran and '"stderr"' not in ran


def test_the_archive_holds_the_wheel_and_every_notebook(site):
    with zipfile.ZipFile(site / "downloads" / "notebooks.zip") as archive:
        names = archive.namelist()
    assert names[0].endswith(".whl")
    assert {path.relative_to(ROOT).as_posix() for path in published_notebooks()} < set(
        names
    )


def test_pages_link_to_the_repository_only_if_its_address_is_known(site):
    html = (site / "nbs" / "scores" / "softmax.html").read_text(encoding="utf-8")
    hosts = "github.com", "colab.research.google.com", "mybinder.org"
    buttons = re.findall(r'<a href="https://([^"]+)"[^>]*class="btn', html)
    expected = set()
    if address := os.environ.get("LDL_BOOK_REPOSITORY"):
        name, page = urlsplit(address).path, "nbs/scores/softmax.ipynb"
        expected = {
            f"github.com{name}",
            f"github.com{name}/blob/main/{page}?plain=1",
            f"colab.research.google.com/github{name}/blob/main/{page}",
            f"mybinder.org/v2/gh{name}/main?urlpath=lab/tree/{page}",
        }
    assert {link for link in buttons if link.startswith(hosts)} == expected
