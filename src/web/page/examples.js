// The library's examples: adding, finding, reading, moving and removing them.

import { get, post, sendDelete } from "./api.js";
import { Button, FileName, QuietButton, renderResource, SearchField, ShowMore } from "./controls.js";
import { openDialog } from "./dialogs.js";
import { chooseDomain, formatClassName, requireChosen, toTarget } from "./domains.js";
import { applyChange } from "./editing.js";
import { DropZone, FilePicker, PasteForm, readTableOptions, TableOptions } from "./files.js";
import { formatError, t } from "./language.js";
import { UploadQueue } from "./queue.js";
import { useQuery } from "./state.js";
import { bundleFiles, enqueueUploads, listJobs } from "./uploads.js";
import { h, useRef, useState } from "./view.js";

const PAGE_SIZE = 30;
const MAX_LISTED_REMARKS = 1000;
// Module state, which persists across navigation.
const [importDraft, domainUploadDraft] = [{}, {}];

function renderJob({ rows, source }) {
  const [errors, copies] = ["error", "copy_of"].map((name) => rows.filter((row) => row[name]));
  const renderRemark = ({ id, copy_of: original, ...report }) =>
    h(
      "span",
      { class: report.error ? "reason" : "reason muted" },
      `${id}: ${report.error ? formatError(report) : t("copyOf", original)}`,
    );
  return h(
    "div",
    { class: "job" },
    h(FileName, { name: source.name }),
    h(
      "span",
      { class: "muted" },
      t("added", rows.length - errors.length - copies.length, copies.length, errors.length),
    ),
    [...errors, ...copies].slice(0, MAX_LISTED_REMARKS).map(renderRemark),
  );
}

export const ExampleQueue = () => h(UploadQueue, { jobs: listJobs(({ page }) => page === "library"), renderJob });

// A pasted text has no columns.
function addExamples(sources, tableDraft, parameters) {
  const hasFiles = sources.every(({ file }) => file);
  const query = { ...(hasFiles && readTableOptions(tableDraft)), ...parameters };
  return enqueueUploads("library", "examples", hasFiles ? bundleFiles(sources) : sources, () => query);
}

// Subdirectories are domains, as on the command line. A directory without any is itself a domain.
function importDirectory(sources) {
  const hasSubdirectories = sources.some(({ name }) => name.split("/").length > 2);
  const stripRoot = ({ name, file }) => ({ name: hasSubdirectories ? name.replace(/^[^/]*\//, "") : name, file });
  addExamples(sources.map(stripRoot), importDraft, { folders: true });
}

export const ImportControls = () => [
  h(
    "div",
    { class: "row" },
    h(FilePicker, { label: t("importFolder"), onSources: importDirectory, isDirectory: true }),
    h(FilePicker, { label: t("importTable"), onSources: (sources) => addExamples(sources, importDraft) }),
    h("span", { class: "muted" }, t("importHelp")),
  ),
  h(TableOptions, { draft: importDraft, hasLabels: true }),
];

export function AddControls({ domain }) {
  const onSources = (sources) =>
    addExamples(sources, domainUploadDraft, { ...toTarget(domain), ...requireChosen({ domain }) });
  return [
    h(DropZone, { title: t("dropExamples"), onSources }),
    h(PasteForm, { label: t("pasteExample"), submitLabel: t("addExample"), onSources, draft: useRef({}).current }),
    h(TableOptions, { draft: domainUploadDraft }),
  ];
}

// Each of these takes an example's `{ id, key, domain }`.
export async function openExample({ id, key, domain }) {
  const { text } = await get("library/document", { id, key, domain });
  const renderContent = () => [
    h("h2", {}, id),
    h("p", { class: "muted" }, formatClassName(domain)),
    h("div", { class: "text", tabindex: 0, role: "region", "aria-label": t("text") }, text),
  ];
  await openDialog(renderContent, { label: id, isWide: true });
}

export function moveExample({ id, key, domain }, choice) {
  const move = { id, key, from: toTarget(domain), to: toTarget(choice.domain) };
  return applyChange(post("examples/move", move, requireChosen(choice)), { name: id, domain: choice.domain });
}

export function ExampleActions({ example }) {
  const { id, key, domain } = example;
  const move = async () => {
    const choice = await chooseDomain(t("move"), {
      label: t("moveNamed", id),
      defaultDomain: domain,
      nullName: t("background"),
    });
    if (choice && choice.domain !== domain) await moveExample(example, choice);
  };
  const remove = () => applyChange(sendDelete("examples", { id, key, ...toTarget(domain) }), { name: id, domain });
  return [
    h(QuietButton, { action: move, "aria-label": t("moveNamed", id) }, t("move")),
    h(QuietButton, { action: remove, "aria-label": t("removeNamed", id) }, t("remove")),
  ];
}

export const renderExampleItem = (example, remarks, actions) =>
  h(
    "li",
    { key: JSON.stringify([example.id, example.key, example.domain]) },
    h(
      "div",
      { class: "row" },
      h(Button, { class: "link name path", action: () => openExample(example) }, h("bdi", {}, example.id)),
      remarks,
      h("div", { class: "row actions" }, actions),
    ),
    h("p", { class: "muted start" }, example.start),
  );

// The examples of `domain`, or of all domains if it is undefined.
export function ExampleList({ domain }) {
  const [[search, onSearch], [limit, setLimit]] = [useState(""), useState(PAGE_SIZE)];
  const resource = useQuery("examples", { ...(domain !== undefined && toTarget(domain)), search, limit: limit + 1 });
  const renderItem = (example) => {
    const remarks = [
      domain === undefined && h("span", { class: "badge none" }, formatClassName(example.domain)),
      example.waiting && h("span", { class: "muted" }, t("notLearned")),
    ];
    return renderExampleItem(example, remarks, h(ExampleActions, { example }));
  };
  const renderExamples = (examples) => [
    h(
      "ul",
      { class: "examples" },
      examples.slice(0, limit).map(renderItem),
      examples.length === 0 && h("li", { class: "muted" }, t("noExamples")),
    ),
    examples.length > limit && h(ShowMore, { onClick: () => setLimit(limit + 3 * PAGE_SIZE) }),
  ];
  return [h(SearchField, { label: t("search"), onSearch }), renderResource(resource, renderExamples)];
}

export const ExamplesTab = () => h("div", { class: "card stack" }, h(ExampleList));
