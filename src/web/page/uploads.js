// The upload jobs of all pages, with bounded concurrency. Sending a job again never stores it twice.

import { createApiError, createIdempotencyKey, post, upload } from "./api.js";
import { t } from "./language.js";
import { showReaderNotes } from "./notices.js";
import { poll, serverState } from "./state.js";
import { update } from "./view.js";

// Browsers open six connections per host, and the other requests need some.
const MAX_CONCURRENT_UPLOADS = 3;
const MAX_BUNDLE_FILES = 1000;
const RENDER_INTERVAL_MS = 100;

// A job has its `source` and its `page`, and then its `query` and `progress`, and finally its `rows` or its `error`.
let [jobs, waitingJobs, runningCount, retryCount, renderTimer] = [[], [], 0, 0, null];

export const listJobs = (predicate) => jobs.filter(predicate);

export const isFinished = ({ rows, error }) => Boolean(rows ?? error);

// The request's error, or that of the file's only document.
export const getJobError = ({ rows, error }) => error ?? (rows?.length === 1 && rows[0].error ? rows[0] : null);

export const isRetryable = ({ error }) => [0, 401, 403, 408].includes(error?.status) || error?.status >= 500;

export function removeJobs(removedJobs) {
  const removed = new Set(removedJobs);
  jobs = jobs.filter((job) => !removed.has(job));
  update();
}

// `getQuery` resolves to a job's request parameters. Resolves to the jobs, after one attempt at each.
export function enqueueUploads(page, path, sources, getQuery) {
  const newJobs = sources.map((source) => ({ page, path, source, getQuery, idempotencyKey: createIdempotencyKey() }));
  jobs = newJobs.concat(jobs);
  return scheduleJobs(newJobs);
}

export function retryJobs(failedJobs) {
  retryCount++;
  scheduleJobs(failedJobs.filter(isRetryable));
}

// The newest upload goes first, so that a pasted text does not wait for a large directory.
function scheduleJobs(newJobs) {
  const attempts = newJobs.map(
    (job) => new Promise((resolve) => Object.assign(job, { resolve, error: null, progress: null })),
  );
  waitingJobs = waitingJobs.concat(newJobs.toReversed());
  startJobs();
  update();
  return Promise.all(attempts);
}

function startJobs() {
  while (runningCount < MAX_CONCURRENT_UPLOADS && waitingJobs.length > 0) runJob(waitingJobs.pop());
}

function throttleUpdate() {
  renderTimer ??= setTimeout(() => {
    renderTimer = null;
    update();
  }, RENDER_INTERVAL_MS);
}

function createRequestBody(source) {
  if (source.text !== undefined)
    return new Blob([JSON.stringify([{ id: source.name, text: source.text }])], { type: "application/json" });
  const [form, limit] = [new FormData(), serverState.server.max_upload_bytes];
  for (const { name, file } of source.files ?? [source]) {
    if (file.size > limit) throw createApiError(413, { phrase: "tooLarge", values: [limit >> 20] });
    form.append("file", file, name);
  }
  return form;
}

async function runJob(job) {
  runningCount++;
  const onProgress = (progress) => {
    job.progress = progress;
    throttleUpdate();
  };
  try {
    job.query = await job.getQuery(job.source);
    const options = { onProgress, idempotencyKey: job.idempotencyKey };
    const { result, notes } = await upload(job.path, job.query, createRequestBody(job.source), options);
    job.rows = result;
    job.source.onSent?.();
    showReaderNotes(notes);
  } catch (error) {
    job.error = error;
  }
  runningCount--;
  job.resolve(job);
  startJobs();
  if (runningCount > 0) return throttleUpdate();
  update();
  poll();
}

// RFC 3339 in the user's time zone, since a ZIP archive stores local times.
function formatLocalTime(milliseconds) {
  const offset = -new Date(milliseconds).getTimezoneOffset() * 60_000;
  const formatUtc = (time) => new Date(time).toISOString();
  return (
    formatUtc(milliseconds + offset).slice(0, 19) + (offset < 0 ? "-" : "+") + formatUtc(Math.abs(offset)).slice(11, 16)
  );
}

// Classifies the sources as one new batch. That declares them first, so it keeps their order and lists any that fail.
export function uploadBatch(page, sources, { tableOptions, domains, beforeStart }) {
  const fileIndices = new Map(sources.map((source, index) => [source, index]));
  const files = sources.map(({ name, file }) => ({
    name,
    size: file?.size,
    modified: file && formatLocalTime(file.lastModified),
  }));
  // A failed declaration fails all the jobs, until the user retries.
  let [declaration, failedRetryCount] = [null, Infinity];
  const declareBatch = async () => {
    failedRetryCount = Infinity;
    await beforeStart?.();
    return post("batches", { domains, files }).catch((error) => {
      failedRetryCount = retryCount;
      throw error;
    });
  };
  return enqueueUploads(page, "classify", sources, async (source) => {
    if (declaration === null || retryCount > failedRetryCount) declaration = declareBatch();
    // A pasted text has no columns.
    return {
      ...(source.file && tableOptions),
      ...(await declaration),
      file_index: fileIndices.get(source),
      numbered: true,
    };
  });
}

// Groups files into as few requests as the upload limit allows, so that they are undone together.
export function bundleFiles(sources) {
  const bundles = [];
  for (const source of sources) {
    const [last, bytes] = [bundles.at(-1), source.file.size + 1000];
    if (last?.files.length < MAX_BUNDLE_FILES && last.bytes + bytes < serverState.server.max_upload_bytes / 2) {
      last.files.push(source);
      Object.assign(last, { bytes: last.bytes + bytes, name: t("fileCount", last.files.length) });
    } else bundles.push({ name: source.name, files: [source], bytes });
  }
  return bundles;
}

addEventListener("beforeunload", (event) => runningCount > 0 && event.preventDefault());
