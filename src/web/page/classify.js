// The classify page: a drop zone, the upload queue and the selected result.

import { get } from "./api.js";
import { Button, FileName } from "./controls.js";
import { getDisplayName } from "./domains.js";
import { DropZone, PasteForm, readTableOptions, TableOptions } from "./files.js";
import { formatPercent, t } from "./language.js";
import { BatchLink, MAX_LISTED_JOBS, UploadQueue } from "./queue.js";
import { AnswerBadges, ResultCard } from "./result.js";
import { serverState, useResource } from "./state.js";
import { getJobError, listJobs, uploadBatch } from "./uploads.js";
import { h, update } from "./view.js";

// Module state, which persists across navigation. `candidates` are the latest upload's sources, until one is selected.
const [draft, tableDraft] = [{}, {}];
let [selectedResult, candidates] = [null, new Set()];

const getResultId = (job) => (job.rows?.length === 1 && !getJobError(job) ? job.rows[0].result : null);

function selectResult(resultId) {
  [selectedResult, candidates] = [resultId, new Set()];
  update();
}

function classifySources(sources) {
  candidates = new Set(sources);
  return uploadBatch("classify", sources, { tableOptions: readTableOptions(tableDraft) });
}

// Maps each result's ID to its stored row, or to null if it was deleted.
async function fetchStoredResults(resultIds) {
  const { results } = await get("results", { results: resultIds.join() || "0", limit: MAX_LISTED_JOBS });
  return new Map([...resultIds.map((resultId) => [resultId, null]), ...results.map((row) => [row.result, row])]);
}

function renderJob(job, storedResults) {
  const [resultId, name] = [getResultId(job), h(FileName, { name: job.source.name })];
  if (resultId === null) return h(BatchLink, { job });
  if (storedResults?.get(resultId) === null) return h("div", { class: "job muted" }, name, t("deleted", 1));
  const result = storedResults?.get(resultId) ?? job.rows[0];
  const onClick = () => {
    selectResult(resultId);
    document.querySelector(".result")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  return h(
    Button,
    { class: "job", "aria-current": resultId === selectedResult || null, onClick },
    name,
    h(AnswerBadges, result),
    h(
      "span",
      { class: "muted share" },
      result.domain !== null && !result.corrected && formatPercent(result.confidence),
    ),
  );
}

function WelcomeCard() {
  const formatPeak = (x, height) =>
    `L${x - 40} 116C${x - 6} 115 ${x - 4} 104 ${x} ${height}C${x + 4} 104 ${x + 6} 115 ${x + 40} 116`;
  const curves = [
    ["library", formatPeak(150, 6)],
    ["document", formatPeak(150, 36) + formatPeak(290, 88)],
  ];
  const paths = curves.map(([kind, lines]) => h("path", { class: kind, d: `M0 116${lines}L420 116` }));
  const renderDomain = ({ domain }) => h("span", { class: "badge none" }, getDisplayName(domain));
  return h(
    "div",
    { class: "card welcome" },
    h("svg", { viewBox: "0 0 420 120", "aria-hidden": "true" }, paths),
    h("h2", {}, t("welcomeTitle")),
    h("p", { class: "muted" }, t("welcome")),
    h("div", { class: "row" }, serverState.library.domains.slice(0, 40).map(renderDomain)),
  );
}

export function ClassifyPage() {
  const jobs = listJobs(({ page }) => page === "classify");
  const listResultIds = () => jobs.slice(0, MAX_LISTED_JOBS).map(getResultId).filter(Boolean);
  const { data: storedResults } = useResource("queue", () => fetchStoredResults(listResultIds()));
  const firstFinished = jobs.find((job) => candidates.has(job.source) && getResultId(job));
  if (firstFinished) selectResult(getResultId(firstFinished));
  const title = h("h1", {}, t("classifyTitle"));
  if (!serverState.library)
    return h(
      "div",
      { class: "card welcome" },
      title,
      h("p", { class: "muted" }, t("noLibrary")),
      h("a", { href: "#/sort" }, t("goToSort")),
    );
  return h(
    "div",
    { class: "columns" },
    h(
      "div",
      { class: "stack" },
      title,
      h(DropZone, { title: t("dropDocuments"), onSources: classifySources, kind: "everywhere" }),
      h(PasteForm, { label: t("paste"), submitLabel: t("classifyText"), onSources: classifySources, draft }),
      h(UploadQueue, { jobs, renderJob: (job) => renderJob(job, storedResults) }),
      h(TableOptions, { draft: tableDraft }),
    ),
    selectedResult === null || storedResults?.get(selectedResult) === null
      ? h(WelcomeCard)
      : h(ResultCard, { resultId: selectedResult }),
  );
}
