// The HTTP client.

import { sleep } from "./view.js";

// No answer at all, or a proxy's answer for a server that is down.
const OUTAGE_STATUSES = [0, 502, 503, 504];
const MAX_BUSY_ATTEMPTS = 60;

// The number of requests that an outage has failed.
export let outageCount = 0;

export const isOutage = ({ status }) => OUTAGE_STATUSES.includes(status);

// A typed token is stored per tab. A generated one expires with the server, so all tabs share it.
const getToken = () => sessionStorage.getItem("token") ?? localStorage.getItem("token");
export const setToken = (token) => sessionStorage.setItem("token", token.replace(/^http\S*#token=/, ""));
export const hasToken = () => getToken() !== null;

// Moves the token from the address that `serve` printed into storage, and replaces that address with `hash`.
// Returns whether there was one.
export function storeAddressToken(hash = "") {
  const [, token] = location.hash.match(/^#token=([!-~]+)$/) ?? [];
  if (!token) return false;
  sessionStorage.removeItem("token");
  localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.search + hash);
  return true;
}

export function signOut() {
  [sessionStorage, localStorage].forEach((storage) => storage.removeItem("token"));
  location.reload();
}

// `crypto.randomUUID` needs HTTPS or loopback.
export const createIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const buildHeaders = (idempotencyKey) => ({
  ...(hasToken() && { Authorization: `Bearer ${getToken()}` }),
  ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
});

// An array is a repeated parameter, and a null or empty value is omitted.
export function buildUrl(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const parameters = String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
  return `api/${path}${parameters && "?"}${parameters}`;
}

// `report` is the server's error, or a `{ phrase }` for one that the page detects.
export function createApiError(status, report) {
  outageCount += isOutage({ status });
  return Object.assign(new Error(report?.error), report ?? { phrase: "offline" }, { status });
}

// Retries once a second while the server's queue is full.
async function retryWhenBusy(call) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (error.error_code !== "queue_full" || attempt === MAX_BUSY_ATTEMPTS) throw error;
      await sleep(1000);
    }
  }
}

function send(method, path, { query, payload, idempotencyKey, bodyType = "json" }) {
  const headers = { ...buildHeaders(idempotencyKey), ...(payload && { "Content-Type": "application/json" }) };
  const throwOutage = () => Promise.reject(createApiError(0));
  return retryWhenBusy(async () => {
    const response = await fetch(buildUrl(path, query), { method, headers, body: JSON.stringify(payload) }).catch(
      throwOutage,
    );
    if (response.ok) return response[bodyType]().catch(throwOutage);
    throw createApiError(response.status, await response.json().catch(() => null));
  });
}

export const get = (path, query) => send("GET", path, { query });
export const post = (path, payload, query, idempotencyKey) => send("POST", path, { query, payload, idempotencyKey });
export const sendDelete = (path, query) => send("DELETE", path, { query });

// Fetches into a blob, because a plain link can't send the token.
export async function download(path, query, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await send("GET", path, { query, bodyType: "blob" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// A browser fails a request as if offline when a chosen file has been changed or deleted since.
async function findChangedFile(body) {
  for (const file of body instanceof FormData ? body.values() : []) {
    if (
      !(await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => null))
    )
      return file;
  }
  return null;
}

// Resolves to the `result`, and the server's `notes` on what it guessed or left unread. Uses XMLHttpRequest, because
// `fetch` reports no upload progress.
export function upload(path, query, body, { onProgress, signal, idempotencyKey }) {
  return retryWhenBusy(async () => {
    signal?.throwIfAborted();
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", buildUrl(path, query));
    Object.entries(buildHeaders(idempotencyKey)).forEach((header) => request.setRequestHeader(...header));
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    signal?.addEventListener("abort", () => request.abort());
    await new Promise((resolve) => Object.assign(request, { onloadend: resolve }).send(body));
    signal?.throwIfAborted();
    const { status, response } = request;
    if (status >= 200 && status < 300)
      return {
        result: response,
        notes: request.getResponseHeader("textral-note")?.split(", ").map(decodeURIComponent) ?? [],
      };
    const changedFile = status === 0 && (await findChangedFile(body));
    throw changedFile
      ? createApiError(400, { phrase: "fileChanged", values: [changedFile.name] })
      : createApiError(status, response);
  });
}
