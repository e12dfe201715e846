// The similarity page: `compare`, `similar` and `keywords`.

import { upload } from "./api.js";
import {
  Button,
  ErrorMessage,
  Field,
  FileName,
  Form,
  Meter,
  QuietButton,
  renderResource,
  Select,
  Table,
  Tabs,
} from "./controls.js";
import { openExample } from "./examples.js";
import { bindDraft, DropTarget, FilePicker } from "./files.js";
import { formatCount, formatDecimal, formatError, t } from "./language.js";
import { Badge } from "./result.js";
import { serverState } from "./state.js";
import { h, update, useLayoutEffect, useState } from "./view.js";

const FRACTION_MEASURES = ["cosine", "jaccard", "lsi", "semantic"];
const COUNT_MEASURES = ["edit", "pinyin", "sound", "substring", "subsequence", "hamming"];
const RESULT_COUNT = 15;

// Module state, which persists across navigation. Each draft has a typed `text` or a selected `file`.
const drafts = [{}, {}];
const optionValues = {};

function SourceInput({ label, draft }) {
  const onSources = ([first]) => {
    draft.file = first?.file;
    update();
  };
  const renderFile = ({ name }) => [
    h("span", { class: "muted" }, label),
    h(
      "div",
      { class: "row" },
      h(FileName, { name }),
      h(QuietButton, { action: () => onSources([]), "aria-label": t("removeNamed", name) }, t("remove")),
    ),
  ];
  return h(
    DropTarget,
    { kind: "source", onSources },
    draft.file
      ? renderFile(draft.file)
      : h(Field, { label }, h("textarea", { rows: 7, required: true, ...bindDraft(draft, "text") })),
    h(
      "div",
      { class: "row" },
      h(FilePicker, { label: t("chooseFile"), onSources, allowsMultiple: false }),
      h("span", { class: "muted" }, t("orDrop")),
    ),
  );
}

// Sends typed text as JSON in the field `text`, so that it is never parsed as a table or markup.
function createFormData(sources, labels) {
  const body = new FormData();
  sources.forEach(({ file, text }, index) => {
    if (file) body.append("file", file);
    else body.append("text", new Blob([JSON.stringify([{ id: labels[index], text }])], { type: "application/json" }));
  });
  return body;
}

function renderComparison({
  left_out: _messages,
  left_out_errors: leftOut,
  substring_text: shared,
  subsequence_text: _,
  ...values
}) {
  const renderCells = ([name, value]) => [
    [h("strong", {}, t("measureNames", name)), h("p", { class: "muted" }, t("meanings", name))],
    FRACTION_MEASURES.includes(name) && h(Meter, { fraction: Math.max(value, 0) }),
    COUNT_MEASURES.includes(name) ? formatCount(value) : formatDecimal(value),
  ];
  const renderReason = ([name, report]) =>
    h("p", { class: "muted" }, t("leftOut", t("measureNames", name), formatError(report)));
  return [
    h(Table, {
      headings: [t("measure"), ["", "number optional"], [t("value"), "number"]],
      rows: Object.entries(values),
      renderCells,
    }),
    shared?.trim() && h("section", { class: "stack" }, h("h3", {}, t("sharedText")), h("p", { class: "text" }, shared)),
    Object.keys(leftOut).length > 0 && h("section", { class: "stack" }, Object.entries(leftOut).map(renderReason)),
  ];
}

// Groups the rows by document, because an uploaded table has several.
function renderByDocument(rows, key, headings, renderCells) {
  if (rows.length === 0) return h("p", { class: "muted empty" }, t("nothingFound"));
  const groups = Map.groupBy(rows, (row) => row[key]);
  return [...groups].map(([name, rows]) => [
    groups.size > 1 && h("h3", {}, name),
    rows[0].error
      ? h(ErrorMessage, { error: rows[0] })
      : h(Table, { headings, rows, renderCells: (row) => renderCells(row, rows[0]) }),
  ]);
}

const renderNeighbours = (rows) =>
  renderByDocument(
    rows,
    "query",
    [[t("document"), "wide"], t("domain"), ["", "number optional"], [t("score"), "number"]],
    (row) => [
      h(Button, { class: "link", action: () => openExample(row) }, row.id),
      h(Badge, { domain: row.domain }),
      h(Meter, { fraction: row.score }),
      formatDecimal(row.score),
    ],
  );

const renderKeywords = (rows) =>
  renderByDocument(
    rows,
    "id",
    [
      [t("keyword"), "wide"],
      [t("uses"), "number"],
      ["", "number"],
      [t("score"), "number"],
    ],
    (row, best) => [
      row.term,
      formatCount(row.count),
      h(Meter, { fraction: row.score / best.score }),
      formatDecimal(row.score, 2),
    ],
  );

// The keys are endpoint names. Each option maps a parameter to its values, with the default first.
const TOOLS = {
  compare: {
    inputs: ["firstText", "secondText"],
    options: { tf: ["raw", "log"] },
    query: { show: true },
    renderResult: renderComparison,
  },
  similar: {
    inputs: ["queryText"],
    options: { measure: ["cosine", "lsi", "semantic", "spectrum"] },
    // As `similar --query` does.
    typedTextDefaults: { measure: "semantic" },
    query: { top: RESULT_COUNT },
    renderResult: renderNeighbours,
  },
  keywords: {
    inputs: ["anyText"],
    options: { method: ["tfidf", "transition", "cooccurrence"], pos: ["", "n", "n,v", "v", "a"] },
    query: { top: RESULT_COUNT },
    renderResult: renderKeywords,
  },
};

// Unmounting it aborts the request, so that the server stops its work.
function Output({ name, options, request }) {
  const [response, setResponse] = useState({});
  useLayoutEffect(() => {
    const [controller, body] = [new AbortController(), createFormData(request.sources, request.labels)];
    const show = (newResponse) => controller.signal.aborted || setResponse(newResponse);
    show({});
    upload(name, { ...TOOLS[name].query, ...options }, body, controller).then(
      ({ result }) => show({ data: result }),
      (error) => show({ error }),
    );
    return () => controller.abort();
  }, [request, JSON.stringify(options)]);
  return renderResource(response, TOOLS[name].renderResult);
}

function Tool({ name }) {
  const [tool, [request, setRequest]] = [TOOLS[name], useState(null)];
  const labels = tool.inputs.map((key) => t(key));
  const defaults = { ...(!drafts[0].file && tool.typedTextDefaults) };
  const options = Object.fromEntries(
    Object.entries(tool.options).map(([key, [first]]) => [key, optionValues[key] ?? defaults[key] ?? first]),
  );
  const renderOption = ([key, values]) => {
    const onSelect = (value) => {
      optionValues[key] = value;
      update();
    };
    const labelled = values.map((value) => [value, t(key === "measure" ? "measureNames" : "choices", value)]);
    return h(Field, { label: t(key) }, h(Select, { options: labelled, value: options[key], onSelect }));
  };
  const submit = () => setRequest({ labels, sources: labels.map((_, index) => ({ ...drafts[index] })) });
  const isCurrent = request?.sources.every(
    ({ text, file }, index) => text === drafts[index].text && file === drafts[index].file,
  );
  return [
    h(
      Form,
      { class: "stack", action: submit },
      h(
        "div",
        { class: "sources" },
        labels.map((label, index) => h(SourceInput, { label, draft: drafts[index] })),
      ),
      h(
        "div",
        { class: "row bottom" },
        Object.entries(tool.options).map(renderOption),
        h("button", { class: "primary pushed" }, t("actions", name)),
      ),
    ),
    h("div", { class: "card stack", "aria-live": "polite" }, isCurrent && h(Output, { name, options, request })),
  ];
}

export function SimilarityPage({ query }) {
  const [name, { library }] = [Object.hasOwn(TOOLS, query.get("tool")) ? query.get("tool") : "compare", serverState];
  const disabledReason = !library ? t("noLibrary") : name === "similar" && !library.holds_texts && t("nothingToSearch");
  const links = Object.keys(TOOLS).map((other) => [t("tools", other), `#/similarity?tool=${other}`, other === name]);
  return h(
    "div",
    { class: "stack narrow" },
    h(Tabs, { label: t("similarity"), links }),
    h("h1", {}, t("questions", name)),
    disabledReason ? h("p", { class: "callout" }, disabledReason) : h(Tool, { name }),
  );
}
