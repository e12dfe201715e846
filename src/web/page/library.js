// The library page: metrics, domains, and the selected domain's spectrum, lexicon and examples.

import { download, get, post } from "./api.js";
import { Sparkline, SpectrumChart } from "./chart.js";
import { Button, ErrorMessage, Field, Form, MetricList, QuietButton, SearchField, Table, Tabs } from "./controls.js";
import {
  chooseDomain,
  findDomain,
  findLearnedDomain,
  formatClassName,
  getDisplayName,
  getLibraryName,
  listDomains,
} from "./domains.js";
import { applyChange, describeDomain, mergeDomains, removeDomain, renameDomain } from "./editing.js";
import { AddControls, ExampleList, ExampleQueue, ExamplesTab, ImportControls } from "./examples.js";
import { HistoryTab } from "./history.js";
import { LabelIssuesTab } from "./label-issues.js";
import { formatCount, formatEstimate, formatPercent, getPlotLanguage, t } from "./language.js";
import { LexiconSection } from "./lexicon.js";
import { getLibraryRevision, isRebuilding, serverState, useResource } from "./state.js";
import { h, update, useState } from "./view.js";

// Bounds the rendering time. The search field reaches the other rows.
const MAX_ROWS = 100;
const BACKGROUND_ROW = { domain: null, id: "background" };

// The selected domain's row. It persists across navigation, and its `id` across a rename.
let selection = {};

async function selectDomain(row) {
  selection = row ?? selection;
  await update();
  document.querySelector(".card.domain")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

const listRates = (row) => [
  [t("precision"), formatEstimate(row.cv_precision, row.cv_precision_interval)],
  [t("recall"), formatEstimate(row.cv_recall, row.cv_recall_interval)],
  [t("rejected"), formatPercent(row.cv_rejected)],
];

function Overview() {
  const { library } = serverState;
  if (!library) return h("div", { class: "card stack" }, h("h2", {}, t("startTitle")), h("p", {}, t("start")));
  const isValidated = library.cv_accuracy !== null;
  const metrics = [
    [t("domains"), formatCount(library.domains.length)],
    [t("documents"), formatCount(library.documents)],
    [t("terms"), formatCount(library.terms)],
    isValidated && [t("accuracy"), formatEstimate(library.cv_accuracy, library.cv_accuracy_interval)],
    isValidated && [t("macroF1"), formatPercent(library.cv_macro_f1)],
  ];
  const basis = library.basis && t(library.basis === "held_out" ? "crossValidated" : "unchecked");
  return h("div", { class: "card stack" }, h(MetricList, { metrics }), basis && h("p", { class: "muted" }, basis));
}

function NewDomainCard() {
  const create = async ({ name, description }, form) => {
    const domain = name.trim().normalize();
    await applyChange(post("domains", { domain, description }), { domain });
    if (form.elements.name.value === name) form.reset();
    selectDomain(findDomain(domain));
  };
  const form = h(
    Form,
    { class: "row bottom filters", action: create },
    h(
      Field,
      { label: t("newDomain") },
      h("input", { name: "name", required: true, maxlength: 1000, autocomplete: "off" }),
    ),
    h(Field, { label: t("description") }, h("input", { name: "description", autocomplete: "off" })),
    h("button", { class: "primary" }, t("create")),
  );
  return h("div", { class: "card stack" }, form, h(ImportControls));
}

function DomainTable({ rows, spectra }) {
  const [search, onSearch] = useState("");
  const renderCells = (row) => {
    const [{ domain, examples, documents }, learned] = [row, findLearnedDomain(row.domain)];
    const name = h(
      Button,
      { class: "link", "aria-current": row === selection || null, onClick: () => selectDomain(row) },
      formatClassName(domain),
    );
    if (domain === null) return [name, "", formatCount(serverState.library?.background_documents ?? 0), "", "", ""];
    if (!learned)
      return [
        name,
        h("span", { class: "muted" }, t(isRebuilding() ? "notLearned" : "needs")),
        formatCount(examples),
        "",
        "",
        "",
      ];
    const sparkline = spectra.has(domain) && h(Sparkline, { powers: spectra.get(domain) });
    return [name, sparkline, formatCount(examples ?? documents), ...listRates(learned).map(([, rate]) => rate)];
  };
  const rates = ["precision", "recall", "rejected"].map((key) => [t(key), "number optional"]);
  const headings = [[t("domain"), "label"], [t("spectrum"), "picture"], [t("documents"), "number"], ...rates];
  const isLong = listDomains().length > MAX_ROWS;
  const matches = listDomains().filter(
    ({ domain }) => !isLong || getDisplayName(domain).toLowerCase().includes(search.toLowerCase()),
  );
  const shownRows = [...matches.slice(0, MAX_ROWS), ...rows.filter((row) => row === BACKGROUND_ROW)];
  return [
    isLong && h(SearchField, { label: t("findDomain"), initialValue: search, onSearch }),
    h(
      "div",
      { class: "card flush" },
      h(Table, { class: "domains", headings, rows: shownRows, renderCells, getKey: ({ id, domain }) => id ?? domain }),
      matches.length > MAX_ROWS &&
        h("p", { class: "muted" }, t("ofAll", formatCount(MAX_ROWS), formatCount(matches.length))),
    ),
  ];
}

function DomainActions({ domain }) {
  const merge = async () => {
    const defaultDomain = listDomains().find((other) => other.domain !== domain)?.domain;
    const choice = await chooseDomain(t("merge"), { label: t("mergeInto"), defaultDomain, excludedDomain: domain });
    if (!choice) return;
    await mergeDomains(domain, choice.domain);
    selectDomain(findDomain(choice.domain));
  };
  const actions = { rename: renameDomain, describe: describeDomain, mergeInto: merge, removeDomain };
  const names = domain === null ? ["removeDomain"] : Object.keys(actions);
  return h(
    "div",
    { class: "row actions" },
    names.map((name) => h(QuietButton, { action: () => actions[name](domain) }, t(name))),
  );
}

function DomainCard({ row: { domain, description }, spectra }) {
  const [{ editable }, learned] = [serverState.server, spectra.has(domain) && findLearnedDomain(domain)];
  const curves = [{ label: getDisplayName(domain), kind: "library", powers: spectra.get(domain) }];
  return h(
    "article",
    { class: "card stack domain" },
    h(
      "div",
      { class: "row" },
      h("h2", { class: "title" }, formatClassName(domain)),
      editable && h(DomainActions, { domain }),
    ),
    h("p", { class: "muted" }, domain === null ? t("backgroundHelp") : (editable && description) || null),
    learned && h(MetricList, { metrics: [[t("documents"), formatCount(learned.documents)], ...listRates(learned)] }),
    learned && h(SpectrumChart, { curves, compared: [domain], domains: serverState.library.domains }),
    editable &&
      h(
        "section",
        { class: "stack" },
        h("h3", {}, t("examples")),
        h(AddControls, { domain }),
        h(ExampleList, { domain }),
      ),
    learned && h(LexiconSection, { domain }),
  );
}

async function fetchSpectra() {
  const rows = serverState.library ? await get("library/spectra") : [];
  return new Map(rows.map(({ domain, spectrum }) => [domain, spectrum]));
}

function DomainsTab() {
  const { data: spectra = new Map(), error } = useResource("spectra", fetchSpectra, { revision: getLibraryRevision() });
  const { editable } = serverState.server;
  const rows = editable && listDomains().length > 0 ? [...listDomains(), BACKGROUND_ROW] : listDomains();
  selection = rows.find(({ id }) => id && id === selection.id) ?? findDomain(selection.domain) ?? rows[0] ?? {};
  return h(
    "div",
    { class: "columns even" },
    h(
      "div",
      { class: "stack" },
      h(Overview),
      editable && [h(NewDomainCard), h(ExampleQueue)],
      error && h(ErrorMessage, { error }),
      rows.length > 0 && h(DomainTable, { rows, spectra }),
    ),
    rows.length > 0 && h(DomainCard, { key: selection.id ?? selection.domain, row: selection, spectra }),
  );
}

const TABS = { domains: DomainsTab, examples: ExamplesTab, doubts: LabelIssuesTab, history: HistoryTab };

export function LibraryPage({ query }) {
  const { server, library } = serverState;
  const names = server.editable ? Object.keys(TABS) : library?.holds_texts ? ["domains", "doubts"] : ["domains"];
  const current = names.find((name) => name === query.get("tab")) ?? "domains";
  const downloadImage = () => download("library/spectra.png", { language: getPlotLanguage() }, "library.png");
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      h("h1", {}, getLibraryName()),
      current === "domains" && library && h(Button, { class: "pushed", action: downloadImage }, t("downloadPng")),
    ),
    names.length > 1 &&
      h(Tabs, {
        label: t("library"),
        links: names.map((name) => [t(name), `#/library?tab=${name}`, name === current]),
      }),
    h(TABS[current]),
  );
}
