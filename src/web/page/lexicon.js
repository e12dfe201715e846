// A domain's terms, paginated.

import { Button, Field, renderResource, SearchField, Select, Table } from "./controls.js";
import { formatCount, formatDecimal, t } from "./language.js";
import { getLibraryRevision, useQuery } from "./state.js";
import { h, useState } from "./view.js";

const PAGE_SIZE = 12;
const KINDS = ["word", "stem", "word_pair", "character", "character_pair", "subword"];

const renderCells = ({ term, kind, weight, tfidf, entropy }) => [
  term,
  t("kinds", kind),
  formatDecimal(weight),
  formatDecimal(tfidf, 4),
  formatDecimal(entropy, 2),
];

export function LexiconSection({ domain }) {
  const [filter, setFilter] = useState({ search: "", kind: "word", offset: 0 });
  const changeFilter = (fields) => setFilter((previous) => ({ ...previous, offset: 0, ...fields }));
  const page = useQuery("library/lexicon", { domain, ...filter, limit: PAGE_SIZE }, { revision: getLibraryRevision() });
  const renderPage = ({ total, terms }) => {
    if (total === 0) return h("p", { class: "muted" }, t("noTermsFound"));
    const numbers = [t("weight"), "TF-IDF", t("entropy")].map((label) => [label, "number"]);
    const renderPageButton = (name, offset) =>
      h(
        Button,
        { onClick: () => changeFilter({ offset }), isDisabled: offset < 0 || (name === "next" && offset >= total) },
        t(name),
      );
    const range = [filter.offset + 1, filter.offset + terms.length, total];
    return [
      h(Table, {
        class: "lexicon",
        headings: [[t("term"), "wide"], [t("kind"), "optional"], ...numbers],
        rows: terms,
        renderCells,
      }),
      h(
        "div",
        { class: "row" },
        h("span", { class: "muted" }, t("range", ...range.map(formatCount))),
        h(
          "div",
          { class: "row pushed" },
          renderPageButton("previous", filter.offset - PAGE_SIZE),
          renderPageButton("next", filter.offset + PAGE_SIZE),
        ),
      ),
    ];
  };
  const options = [["", t("anyKind")], ...KINDS.map((name) => [name, t("kinds", name)])];
  return h(
    "section",
    { class: "stack" },
    h("h3", {}, t("lexicon")),
    h(
      "div",
      { class: "row bottom filters" },
      h(SearchField, { label: t("findTerm"), onSearch: (search) => changeFilter({ search }) }),
      h(
        Field,
        { label: t("kind") },
        h(Select, { options, value: filter.kind, onSelect: (kind) => changeFilter({ kind }) }),
      ),
    ),
    renderResource(page, renderPage),
  );
}
