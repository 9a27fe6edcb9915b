// What a narrow screen needs: a cue where something scrolls, row names that stay in view,
// figures that can be enlarged, and drawers that close.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const make = (tag, settings) => Object.assign(document.createElement(tag), settings);

  // Several columns of names would fill the screen, so the outer ones become lines above their rows.
  function liftOuterNames(table) {
    const names = (row) => [...row.cells].filter((cell) => cell.tagName === "TH");
    const rows = [...table.tBodies[0].rows];
    const nOuter = names(rows[0]).length - 1;
    if (nOuter < 1) return;
    const take = (cells) => cells.map((cell) => cell.parentElement.removeChild(cell).textContent);
    const titles = [...table.tHead.rows].map((row) => take(names(row).slice(0, nOuter))).at(-1);
    let group = [];
    for (const row of rows) {
      // A row lacks the names that span it from above.
      const changed = take(names(row).slice(0, -1));
      if (!changed.length) continue;
      group = [...group.slice(0, nOuter - changed.length), ...changed];
      const textContent = group.map((name, k) => (titles[k] ? `${titles[k]}: ${name}` : name)).join(", ");
      const [line, cell] = [make("tr"), make("th", { colSpan: row.cells.length })];
      cell.append(make("span", { className: "row-group", textContent }));
      line.append(cell);
      row.before(line);
    }
  }

  function keepRowNames(table, room) {
    const names = [...table.rows].map((row) => row.cells[0]).filter((cell) => cell.colSpan === 1);
    // A name that took up most of the room would hide the values.
    const fits = names.at(-1).offsetWidth < 0.6 * room;
    names.forEach((cell) => cell.classList.toggle("row-name", fits));
  }

  function watchScrolling(box) {
    const cue = make("span", { className: "cue", textContent: "Scroll sideways for the rest →" });
    const cueAbove = cue.cloneNode(true);
    const table = box.querySelector("table");
    const isWide = () =>
      box.matches("span.math")
        ? box.scrollWidth > box.parentElement.closest("p, li, td, dd, div").clientWidth
        : box.scrollWidth > box.clientWidth + 2;
    const update = () => {
      if (table && isWide()) liftOuterNames(table);
      const wide = isWide();
      box.classList.toggle("scrolls", wide);
      // Below a tall table, the cue alone would be a screen away.
      if (!wide || box.offsetHeight < innerHeight / 2) cueAbove.remove();
      else if (!cueAbove.isConnected) (box.closest("div.math") ?? box).before(cueAbove);
      if (!wide) return cue.remove();
      box.tabIndex = 0;
      if (!cue.isConnected) (box.closest("div.math") ?? box).after(cue);
      if (table) keepRowNames(table, box.clientWidth);
    };
    return update;
  }

  function offerEnlarging(image) {
    const cue = make("button", { className: "cue", textContent: "Enlarge the figure" });
    const place = image.closest(".slider") ?? image;
    const enlarge = () => {
      const shown = [image, ...place.querySelectorAll("img")].find((each) => each.offsetWidth);
      const dialog = make("dialog", { className: "enlarged" });
      const close = make("button", { textContent: "Close" });
      dialog.append(close, make("img", { src: shown.src, alt: shown.alt }));
      dialog.addEventListener("click", () => dialog.remove());
      document.body.append(dialog);
      dialog.showModal();
    };
    cue.addEventListener("click", enlarge);
    image.addEventListener("click", () => cue.isConnected && enlarge());
    return () => {
      if (place.offsetWidth && place.offsetWidth < 0.6 * image.naturalWidth) {
        if (!cue.isConnected) place.after(cue);
      } else cue.remove();
    };
  }

  async function start() {
    for (const link of all(".bd-sidebar-primary a, .bd-sidebar-secondary a")) {
      link.addEventListener("click", () =>
        all("input.sidebar-toggle").forEach((drawer) => (drawer.checked = false)),
      );
    }
    await window.MathJax?.startup?.promise;
    for (const formula of all("span.math")) {
      // A line must not break between a formula and its comma.
      const text = formula.nextSibling;
      const marks = text?.data?.match(/^[,.;:?)]+/)?.[0];
      if (!marks) continue;
      text.deleteData(0, marks.length);
      formula.append(marks);
    }
    for (const table of all(".bd-article table")) {
      const box = make("div", { className: "table-box" });
      table.replaceWith(box);
      box.append(table);
    }
    for (const printed of all(".output.stream pre")) {
      // The odd pieces are the lines of a table; the sentences between them still wrap.
      const pieces = printed.textContent.split(/^(.*\S {2,}\S.*|\|.*\|)$/m);
      const kept = (textContent) => make("span", { className: "columns", textContent });
      printed.replaceChildren(...pieces.map((piece, k) => (k % 2 ? kept(piece) : piece)));
    }
    const mayScroll = ".bd-article :is(.formulas, span.math:not(table *), .table-box, .cell_output pre)";
    const updates = [
      ...all(mayScroll).map(watchScrolling),
      ...all(".cell_output img:not(.slider img + img)").map(offerEnlarging),
    ];
    const update = () => updates.forEach((each) => each());
    // The article's size changes when the phone is turned, a fold opens, or a font arrives.
    const article = document.querySelector(".bd-article") ?? document.body;
    new ResizeObserver(() => requestAnimationFrame(update)).observe(article);
    update();
  }

  window.bookReady = new Promise((loaded) => addEventListener("load", loaded)).then(start);
})();
