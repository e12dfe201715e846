// The upload jobs' progress and failures.

import { Button, FileName, QuietButton } from "./controls.js";
import { formatError, t } from "./language.js";
import { getJobError, isFinished, isRetryable, removeJobs, retryJobs } from "./uploads.js";
import { h } from "./view.js";

// Bounds the rendering time, and the length of a URL that names their results.
export const MAX_LISTED_JOBS = 500;

// `failures` are `[name, error]` pairs. The rarest cause comes first, so that an outage does not hide it.
export function FailureList({ title, failures, children }) {
  const groups = [...Map.groupBy(failures, ([, error]) => formatError(error))].sort(
    (a, b) => a[1].length - b[1].length,
  );
  const renderGroup = ([cause, group]) => h("p", {}, h("b", {}, cause), " ", group.map(([name]) => name).join(", "));
  return h(
    "div",
    { class: "callout bad stack failures" },
    h("div", { class: "row" }, h("strong", { role: "alert" }, title), children),
    h("div", { class: "causes", tabindex: 0, role: "region", "aria-label": title }, groups.map(renderGroup)),
  );
}

export const RetryButton = ({ jobs }) =>
  jobs.some(isRetryable) && h(Button, { class: "pushed", action: () => retryJobs(jobs) }, t("retryAll"));

const listSourceNames = ({ source }) => (source.files ?? [source]).map(({ name }) => name);

// Counts files, since a job may be a bundle of them.
export function formatProgress(jobs) {
  const countFiles = (predicate) => jobs.filter(predicate).flatMap(listSourceNames).length;
  return t(
    "finished",
    countFiles((job) => job.rows && !getJobError(job)),
    countFiles(() => true),
    countFiles(getJobError),
  );
}

// A link to the batch of a finished job.
export const BatchLink = ({ job: { rows, source, query } }) =>
  h(
    "a",
    { class: "job", href: `#/sort/${query.batch}` },
    h(FileName, { name: source.name }),
    h(
      "span",
      { class: "muted" },
      rows.length === 1 ? t("seeSorted") : t("rows", rows.length, rows.filter(({ error }) => error).length),
    ),
  );

function renderUnfinishedJob(job) {
  const [error, name] = [getJobError(job), h(FileName, { name: job.source.name })];
  if (error) {
    const retry = isRetryable(job) && h(QuietButton, { action: () => retryJobs([job]) }, t("retry"));
    return h("div", { class: "job failed" }, name, retry, h("span", { class: "reason" }, formatError(error)));
  }
  const state = t(job.progress === null ? "waiting" : job.progress < 1 ? "sending" : "working");
  const bar = h("progress", {
    key: state,
    ...(job.progress !== 1 && { value: job.progress ?? 0 }),
    "aria-label": state,
  });
  return h("div", { class: "job" }, name, h("span", { class: "muted" }, state), bar);
}

// `renderJob` renders a job that has succeeded.
export function UploadQueue({ jobs, renderJob }) {
  if (jobs.length === 0) return null;
  const failures = jobs
    .filter(getJobError)
    .flatMap((job) => listSourceNames(job).map((name) => [name, getJobError(job)]));
  const renderItem = (job) =>
    h("li", { key: job }, job.rows && !getJobError(job) ? renderJob(job) : renderUnfinishedJob(job));
  return h(
    "section",
    { class: "stack queue" },
    h(
      "div",
      { class: "row" },
      h("h2", {}, t("queue")),
      h("span", { class: "muted", role: "status" }, formatProgress(jobs)),
      h(Button, { class: "quiet pushed", action: () => removeJobs(jobs.filter(isFinished)) }, t("clearFinished")),
    ),
    failures.length > 0 &&
      jobs.flatMap(listSourceNames).length > 1 &&
      h(FailureList, { title: t("failedFiles", failures.length), failures }, h(RetryButton, { jobs })),
    h("ul", { class: "jobs" }, jobs.slice(0, MAX_LISTED_JOBS).map(renderItem)),
    jobs.length > MAX_LISTED_JOBS && h("p", { class: "muted" }, t("notListed", jobs.length - MAX_LISTED_JOBS)),
  );
}
