// Added to the search page after TERMS, the glossary's entries, and WEIGHTS, each page's words.
document.addEventListener("readystatechange", () => {
  if (document.readyState !== "interactive") return;
  // These pages mention everything, and teach nothing.
  const LISTS = /\/(api|bibliography|changelog|contributing|glossary|notation)$/;
  const N_EXCERPTS = 10;
  const stemmer = new Stemmer();
  const stems = new Map();

  // British and American spellings get one stem.
  function stem(word) {
    if (!stems.has(word)) {
      const american = word
        .replace(/([iy])s(e[drs]?|ers|ing|ations?)$/, "$1z$2")
        .replace(/(?<=...)our/, "or")
        .replace(/tre(s?)$/, "ter$1")
        .replace(/(?<=[cf]en)ce/, "se");
      stems.set(word, stemmer.stemWord(american));
    }
    return stems.get(word);
  }
  const stemsOf = (text) =>
    (text.toLowerCase().match(/\p{L}{2,}/gu) ?? []).filter((word) => !stopwords.includes(word)).map(stem);
  const holds = (words, sought) => sought.length > 0 && sought.every((word) => words.includes(word));

  const weightsOf = new Map(); // stem → page → weight
  for (const [page, words] of Object.entries(WEIGHTS)) {
    for (const [word, weight] of Object.entries(words)) {
      const pages = weightsOf.get(stem(word)) ?? new Map();
      weightsOf.set(stem(word), pages.set(page, (pages.get(page) ?? 0) + weight));
    }
  }
  const shareOfPages = (word) => (weightsOf.get(word)?.size ?? 0) / Object.keys(WEIGHTS).length;

  // How much of a name the query covers. Chinese has no spaces, so any part of a name counts.
  function fit(query, name) {
    if (!/\p{Script=Han}/u.test(query)) {
      const [sought, words] = [query, name].map(stemsOf);
      return holds(words, sought) ? Math.min(sought.length / words.length, 1) : 0;
    }
    const plain = (text) => text.toLowerCase().replaceAll("标签", "标记").replace(/[\s\-–]+/g, "");
    const [short, long] = [query, name].map(plain).sort((a, b) => a.length - b.length);
    return short.length > 1 && long.includes(short) ? short.length / long.length : 0;
  }

  function termsFor(query) {
    const fitting = TERMS.map((term) => ({ ...term, fit: Math.max(...term.names.map((name) => fit(query, name))) }))
      .filter((term) => term.fit)
      .sort((a, b) => b.fit - a.fit);
    if (/\p{Script=Han}/u.test(query)) return fitting.slice(0, 5);
    if (fitting[0]?.fit === 1) return fitting.filter((term) => term.fit === 1);
    // A part of a name stands for it only if it is rare, and leads to one chapter: "KL", not "model".
    const isRare = stemsOf(query).some((word) => shareOfPages(word) < 0.5);
    return isRare && fitting.every((term) => term.page === fitting[0].page) ? fitting.slice(0, 1) : [];
  }

  // The pages that have every word, by tf-idf. A heading that has them all counts extra.
  function pagesFor(query) {
    const { docnames, titles, alltitles } = Search._index;
    const sought = stemsOf(query);
    const headings = Object.entries(alltitles).filter(([heading]) => holds(stemsOf(heading), sought));
    const results = docnames.map((page, number) => {
      const parts = sought.map(
        (word) => Math.log1p(weightsOf.get(word)?.get(page) ?? 0) * Math.log1p(1 / shareOfPages(word)),
      );
      const [heading, places] = headings.find(([, places]) => places.some(([file]) => file === number)) ?? [];
      const id = places?.find(([file]) => file === number)[1];
      const sum = parts.every(Boolean) ? parts.reduce((a, b) => a + b, 0) : 0;
      const score = sum * (heading ? 1.2 : 1) * (LISTS.test(page) ? 0.5 : 1);
      const isSection = id && heading !== titles[number];
      const title = isSection ? `${titles[number]} > ${heading}` : titles[number];
      return [page, title, isSection ? `#${id}` : "", null, score];
    });
    return results.filter((result) => result[4]).sort((a, b) => b[4] - a[4]);
  }

  const usualSearch = Search._performSearch;
  Search._performSearch = (query, ...rest) => {
    const { docnames, titles } = Search._index;
    const defined = termsFor(query).flatMap((term) => [
      [term.page, titles[docnames.indexOf(term.page)], "", `introduces ${term.names[0]}`, 100],
      ["nbs/reference/glossary", `Glossary: ${term.title}`, `#${term.anchor}`, "definition", 100],
    ]);
    // Sphinx adds the public names, and the words that stand only in code. It lists the best last.
    const usual = usualSearch(query, ...rest).reverse();
    const ending = `.${query.trim().toLowerCase()}`;
    const named = usual.filter(([, title, , kind]) => kind && `.${title}`.toLowerCase().endsWith(ending));
    const taught = [...defined, ...pagesFor(query)];
    // The entry of a public name comes first if the query looks like code, and else after the lesson.
    const place = /\w[._]\w|[a-z][A-Z]/.test(query) ? 0 : defined.length || 1;
    const ranked = [...taught.slice(0, place), ...named, ...taught.slice(place), ...usual];
    // Each page is listed once, but for the entries of the glossary and the API.
    const key = ([page, , anchor, kind]) => page + (kind ? anchor : "");
    const results = ranked.filter((result, k) => ranked.findIndex((other) => key(other) === key(result)) === k);
    // An excerpt costs the download of its page, and a result with a description gets none.
    for (const result of results.slice(N_EXCERPTS)) result[3] ??= "mentions it";
    return results.reverse();
  };

  const usualText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    const notProse = ".cell_input, .cell_output > :not(figure), pre, summary, div.math, .sig, .onlyprint, .bd-header-article";
    page.querySelectorAll(notProse).forEach((element) => element.remove());
    for (const formula of page.querySelectorAll("span.math")) {
      const tex = formula.textContent.slice(2, -2);
      formula.replaceWith(/[\\_^{]/.test(tex) ? "…" : tex);
    }
    return usualText(page.documentElement.outerHTML, anchor);
  };
});
