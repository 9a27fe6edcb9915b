// Run in a page of the book by test_site.py. Returns its faults, links and anchors.
async () => {
  const faults = [];
  const all = (selector) => [...document.querySelectorAll(selector)];
  const report = (kind, text) => faults.push(`${kind}: ${text.trim().slice(0, 120)}`);
  const find = (kind, selector) => all(selector).forEach((e) => report(kind, e.textContent));
  const match = (kind, texts, pattern) =>
    texts.forEach((text) => {
      const at = text.search(pattern);
      if (at >= 0) report(kind, text.slice(Math.max(at - 30, 0)));
    });

  await window.MathJax?.startup?.promise;
  all("details").forEach((fold) => (fold.open = true));
  all(".toggle-hidden").forEach((fold) => fold.classList.remove("toggle-hidden"));
  await Promise.allSettled(all("img").map((image) => image.decode()));
  await window.bookReady;
  await document.fonts.ready;
  // The cues follow the folds by a frame or two.
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);

  const notProse = "pre, code, script, style, noscript, mjx-container, .sig, .field-list strong";
  const prose = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement, data } = walker.currentNode;
    if (!parentElement.closest(notProse)) prose.push(data);
  }
  const texts = (selector) => all(selector).map((element) => element.textContent);

  // MathJax shows an unknown command in red, and does not call that an error.
  find("formula error", "mjx-merror, mjx-assistive-mml mtext[mathcolor=red]");
  match("raw TeX", prose, /\\[a-zA-Z]{2}|\\[([]|\$\$|\$[^\s$\d]|[_^]\{/);
  match("leaked directive", texts(".cell pre"), /^#\s*\|/m);
  match("leaked directive", prose, /\{(eq|eval|numref|ref|doc|cite)\b|`|:::|\*\*\w|\((eq|fig)-/);
  find("leaked directive", ".problematic, .system-message");
  find("broken link", ".xref.myst");
  find("warning", ".output.stderr");
  match("warning", texts(".cell_output"), /:\d+: \w*Warning: /);
  find("traceback", ".output.traceback");
  match("traceback", texts(".cell_output"), /Traceback \(most recent call last\)/);

  match("advice that needs the Makefile", texts(".cell_output"), /`make \w+`/);

  document.documentElement.dataset.theme = "dark";
  for (const image of all("img")) {
    if (getComputedStyle(image).filter !== "none") report("dimmed", image.alt);
    const name = image.alt || image.getAttribute("src");
    if (!image.naturalWidth) report("broken image", name);
    if (!image.alt || image.alt.includes("_images/")) report("no alternative text", name);
  }

  const hasCue = (box) => {
    const cue = (box.closest("div.math") ?? box).nextElementSibling;
    return cue?.matches(".cue") && cue.offsetHeight;
  };
  for (const output of all(".cell_output pre")) {
    const wide = output.scrollWidth > output.clientWidth + 3;
    if (wide && !hasCue(output)) report("no cue", output.textContent);
  }
  for (const content of all("mjx-math, .bd-article table, pre .columns")) {
    const { left, right, width } = content.getBoundingClientRect();
    let box = content.parentElement;
    while (box && getComputedStyle(box).overflowX === "visible") box = box.parentElement;
    const room = box?.getBoundingClientRect();
    if (!width || !room || (left > room.left - 3 && right < room.right + 3)) continue;
    const name = content.parentElement.textContent;
    if (getComputedStyle(box).overflowX !== "auto" || left < room.left - 3) report("clipped", name);
    else if (!hasCue(box)) report("no cue", name);
  }

  const isOnTop = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [0.2, 0.5, 0.8].every((part) =>
      element.contains(document.elementFromPoint(left + part * (right - left), (top + bottom) / 2)),
    );
  };
  for (const box of all(".table-box.scrolls")) {
    const rows = [...box.querySelector("tbody").rows];
    const isName = "th:not([colspan]), .row-group, .row-name";
    const names = [rows[0], rows.at(-1)].flatMap((row) => [...row.querySelectorAll(isName)]);
    const lost = names.find((name) => {
      name.scrollIntoView({ block: "center", behavior: "instant" });
      return [0.5, 1].some((part) => {
        box.scrollLeft = part * (box.scrollWidth - box.clientWidth);
        return !isOnTop(name);
      });
    });
    if (lost) report("row name out of sight", lost.textContent);
  }

  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) report("scrolls sideways", `${scrollWidth} pixels wide`);

  return {
    faults,
    links: all("a[href], link[href]").map((link) => link.href),
    anchors: all("[id]").map((element) => element.id),
  };
}
