// One uploaded batch, classified by the current library.

import { download, post } from "./api.js";
import { Button, Meter, QuietButton, renderResource, ShowMore, Table } from "./controls.js";
import { deleteResults } from "./deletion.js";
import { confirmAction } from "./dialogs.js";
import { DiscoveryOffer } from "./discover.js";
import { formatAnswer, getDisplayName } from "./domains.js";
import { applyChange } from "./editing.js";
import { FilePicker } from "./files.js";
import { formatCount, formatError, formatPercent, formatTime, t } from "./language.js";
import { useViewState } from "./navigation.js";
import { notify } from "./notices.js";
import { FailureList, formatProgress, RetryButton } from "./queue.js";
import { Badge } from "./result.js";
import { isRebuilding, serverState, useQuery } from "./state.js";
import { enqueueUploads, isFinished, isRetryable, listJobs, removeJobs } from "./uploads.js";
import { h } from "./view.js";

const PAGE_SIZE = 50;
const SPECIAL_CATEGORIES = new Map([
  [null, "all"],
  ["_none", "none"],
  ["_unreadable", "unreadable"],
]);

// Lists each category with its document count, as a filter link.
export function CategoryList({ batch: { batch, counts, documents, missing }, selected }) {
  const isSpecial = ([category]) => Number(SPECIAL_CATEGORIES.has(category));
  const sorted = Object.entries(counts).sort((a, b) => isSpecial(a) - isSpecial(b) || b[1] - a[1]);
  const renderLink = ([category, documentCount]) => {
    const href = `#/sort/${batch}${category === null ? "" : `?${new URLSearchParams({ only: category })}`}`;
    const phrase = category === "_unreadable" && missing > 0 ? "notRead" : SPECIAL_CATEGORIES.get(category);
    const link = h(
      "a",
      { class: "job", href, "aria-current": category === selected || null },
      h("span", { class: "name" }, phrase ? t(phrase) : getDisplayName(category)),
      h(Meter, { fraction: documentCount / documents }),
      h("span", { class: "tally" }, formatCount(documentCount)),
    );
    return h("li", { key: href }, link);
  };
  return h("ul", { class: "jobs shelves" }, [[null, documents], ...sorted].map(renderLink));
}

// The phrase that says why a batch can't be reviewed, or null.
export const getReviewDisabledReason = ({ domains }) =>
  !serverState.server.editable
    ? "reviewNeedsEdit"
    : domains !== null
      ? "ownDomains"
      : serverState.library
        ? null
        : "noLibrary";

function BatchActions(summary) {
  const [{ batch, name, documents }, disabledReason] = [summary, getReviewDisabledReason(summary)];
  const renderDownload = (output) =>
    h(
      Button,
      { action: () => download(`batches/${batch}/download`, { output }, `batch-${batch}.${output}`) },
      t("formatNames", output),
    );
  const remove = () => deleteResults(t("confirmDeleteAll", documents), { batch }, () => (location.hash = "#/sort"));
  const addAsUnlabelled = async () => {
    if (await confirmAction(t("confirmUnlabelled"), t("add"), "primary"))
      await applyChange(post(`batches/${batch}/unlabelled`), { count: documents, name });
  };
  return h(
    "div",
    { class: "card stack" },
    !disabledReason && h("a", { class: "button primary", href: `#/sort/${batch}/review` }, t("review")),
    h("p", { class: "muted" }, t(disabledReason ?? "reviewHelp")),
    h("h2", {}, t("download")),
    h("div", { class: "row" }, ["xlsx", "csv", "zip"].map(renderDownload)),
    h(
      "div",
      { class: "row actions" },
      !disabledReason && h(QuietButton, { action: addAsUnlabelled }, t("learnUnlabelled")),
      h(QuietButton, { action: remove }, t("deleteBatch")),
    ),
  );
}

// Uploads the chosen files that have the name of a missing one, with or without its directories.
function uploadMissingFiles(batch, missingFiles, sources) {
  const byName = Map.groupBy(missingFiles, ({ id }) => id);
  const byBaseName = Map.groupBy(missingFiles, ({ id }) => id.split("/").at(-1));
  const matches = sources.flatMap(({ name, file }) => {
    const [match, ...others] = byName.get(name) ?? byBaseName.get(name) ?? [];
    return match && others.length === 0 ? [{ name: match.id, file, fileIndex: match.file_index }] : [];
  });
  if (matches.length === 0) return notify(t("noMissingChosen"), "bad");
  const fileIndices = new Set(matches.map(({ fileIndex }) => fileIndex));
  removeJobs(listJobs(({ query, error }) => error && query?.batch === batch && fileIndices.has(query.file_index)));
  enqueueUploads("batch", "classify", matches, ({ fileIndex }) => ({ batch, file_index: fileIndex }));
}

// The declared files that have not arrived. This tab may be uploading them, or may know why they failed.
function MissingFiles({ batch }) {
  const { data: missingFiles = [] } = useQuery(`batches/${batch}/missing`);
  const uploads = new Set(listJobs(({ query }) => query?.batch === batch).map(({ getQuery }) => getQuery));
  const jobs = listJobs(({ getQuery }) => uploads.has(getQuery));
  if (!jobs.every(isFinished))
    return h("p", { class: "callout", role: "status" }, t("uploading", formatProgress(jobs)));
  const jobsByIndex = new Map(jobs.toReversed().map((job) => [job.query?.file_index, job]));
  const findJob = (file) => jobsByIndex.get(file.file_index);
  const failures = missingFiles
    .filter((file) => !findJob(file)?.rows)
    .map((file) => [file.id, findJob(file)?.error ?? file]);
  const onSources = (sources) => uploadMissingFiles(batch, missingFiles, sources);
  const pickers = [
    h(FilePicker, { label: t("chooseAgain"), onSources, kind: "pushed" }),
    missingFiles.some(({ id }) => id.includes("/")) &&
      h(FilePicker, { label: t("chooseFolder"), onSources, isDirectory: true }),
  ];
  const title = t("missingFiles", failures.length);
  return (
    failures.length > 0 &&
    h(FailureList, { title, failures }, jobs.some(isRetryable) ? h(RetryButton, { jobs }) : pickers)
  );
}

function renderCells({ result, id, answer, reviewed, domain, confidence, ...report }, isLearned) {
  return [
    [
      h("a", { href: `#/results/${result}` }, id),
      report.error && h("p", { class: "reason" }, formatError(report)),
      report.warning && h("p", { class: "reason" }, t("partlyRead", report.warning)),
      reviewed &&
        isLearned &&
        domain !== answer &&
        h("p", { class: "muted" }, t("stillAnswers", formatAnswer({ domain }))),
    ],
    h(Badge, { ...report, domain: answer }),
    reviewed ? t("reviewed") : answer === null ? "" : formatPercent(confidence),
  ];
}

export function BatchPage({ id, query }) {
  const [only, [limit, setLimit]] = [query.get("only"), useViewState("limit", PAGE_SIZE)];
  const resource = useQuery(`batches/${id}`, { only, limit });
  const renderBatch = (batch) => {
    const table = h(Table, {
      headings: [[t("document"), "wide"], t("answer"), [t("confidence"), "number"]],
      rows: batch.results,
      renderCells: (row) => renderCells(row, resource.isCurrent && !isRebuilding()),
      getKey: ({ result }) => result,
    });
    const hasMore = batch.results.length < (only === null ? batch.documents : batch.counts[only]);
    return [
      batch.missing > 0 && h(MissingFiles, { batch: id }),
      h(DiscoveryOffer, { batch }),
      h(
        "div",
        { class: "columns" },
        h("div", { class: "stack" }, h(CategoryList, { batch, selected: only }), h(BatchActions, batch)),
        h(
          "div",
          { class: "card flush" },
          batch.results.length > 0 ? table : h("p", { class: "muted empty" }, t("noResults")),
          hasMore && h(ShowMore, { onClick: () => setLimit(limit + 4 * PAGE_SIZE) }),
        ),
      ),
    ];
  };
  const { documents, name, created } = resource.data ?? {};
  return h(
    "div",
    { class: "stack" },
    h("p", {}, h("a", { href: "#/sort" }, t("allBatches"))),
    h(
      "div",
      {},
      h("h1", {}, documents > 1 ? t("documentCount", documents) : (name ?? t("sort"))),
      name && h("p", { class: "muted subtitle" }, `${name} · ${formatTime(created)}`),
    ),
    renderResource(resource, renderBatch),
  );
}
