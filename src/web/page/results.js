// The stored results: search, download and delete.

import { buildUrl, download, get } from "./api.js";
import { Button, Field, QuietButton, renderResource, SearchField, Select, ShowMore, Table } from "./controls.js";
import { deleteResult, deleteResults } from "./deletion.js";
import { getDisplayName, listDomains } from "./domains.js";
import { formatDecimal, formatError, formatPercent, formatTime, t } from "./language.js";
import { useViewState } from "./navigation.js";
import { AnswerBadges } from "./result.js";
import { useResource } from "./state.js";
import { h } from "./view.js";

const PAGE_SIZE = 50;

// The server limits a page's length, so a long list takes several requests.
async function fetchResults(filter, limit) {
  const { total, results } = await get("results", { ...filter, limit });
  for (let page = results; page.length > 0 && results.length < Math.min(limit, total); results.push(...page))
    page = (await get("results", { ...filter, limit: limit - results.length, before: results.at(-1).result })).results;
  return { total, results, filter };
}

const renderCells = (result) => [
  [
    h("a", { href: `#/results/${result.result}` }, result.id),
    result.error && h("p", { class: "reason" }, formatError(result)),
  ],
  h(AnswerBadges, result),
  result.domain ? formatPercent(result.confidence) : "",
  result.error
    ? ""
    : result.distance_to
      ? t("toBlend", formatDecimal(result.distance))
      : formatDecimal(result.distance),
  formatTime(result.created),
  h(QuietButton, { action: () => deleteResult(result), "aria-label": `${t("delete")} ${result.id}` }, "✕"),
];

function ResultTable({ total, results, onShowMore }) {
  if (total === 0) return h("p", { class: "muted empty" }, t("noResults"));
  const headings = [
    [t("document"), "wide"],
    t("answer"),
    [t("confidence"), "number"],
    [t("distance"), "number optional"],
    [t("uploaded"), "number optional"],
    [h("span", { class: "unseen" }, t("delete")), "number"],
  ];
  return [
    h(Table, { headings, rows: results, renderCells, getKey: ({ result }) => result }),
    results.length < total && h(ShowMore, { onClick: onShowMore }),
  ];
}

export function ResultsPage() {
  const [search, setSearch] = useViewState("search", "");
  const [chosenAnswer, setAnswer] = useViewState("answer", "{}");
  const [limit, setLimit] = useViewState("limit", PAGE_SIZE);
  const answers = [
    [{}, t("anyAnswer")],
    [{ outcome: "none" }, t("none")],
    [{ outcome: "error" }, t("unreadable")],
    ...listDomains().map(({ domain }) => [{ domain }, getDisplayName(domain)]),
  ].map(([condition, label]) => [JSON.stringify(condition), label]);
  const answer = answers.some(([value]) => value === chosenAnswer) ? chosenAnswer : "{}";
  const filter = { search, ...JSON.parse(answer) };
  const list = useResource(buildUrl("results", { ...filter, limit }), () => fetchResults(filter, limit), {
    keepsPrevious: true,
  });
  // The buttons use the displayed list's filter, which may lag behind the fields.
  const { total = 0, results, filter: shownFilter = {} } = list.data ?? {};
  const downloadTable = () => download("results.csv", { ...shownFilter, oldest_first: true }, "results.csv");
  const deleteMatches = () =>
    deleteResults(t("confirmDeleteAll", total), { ...shownFilter, before: results[0].result + 1 });
  const isFiltered = Object.values(shownFilter).some(Boolean);
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      h("h1", {}, t("results")),
      h("span", { class: "muted", role: "status" }, list.data && t("resultCount", total)),
      h("a", { class: "pushed", href: "#/sort" }, t("batches")),
    ),
    h(
      "div",
      { class: "row bottom filters" },
      h(SearchField, { label: t("search"), initialValue: search, onSearch: setSearch }),
      h(Field, { label: t("answer") }, h(Select, { options: answers, value: answer, onSelect: setAnswer })),
      h(
        "div",
        { class: "row pushed" },
        h(Button, { action: downloadTable, isDisabled: total === 0 }, t("downloadCsv")),
        h(Button, { action: deleteMatches, isDisabled: total === 0 }, t(isFiltered ? "deleteFound" : "deleteAll")),
      ),
    ),
    h(
      "div",
      { class: "card flush" },
      renderResource(list, (data) => h(ResultTable, { ...data, onShowMore: () => setLimit(limit + PAGE_SIZE) })),
    ),
  );
}
