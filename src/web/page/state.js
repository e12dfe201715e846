// Keeps every view current: polls the server, and loads each mounted resource again when the server's state changes.

import { buildUrl, get, isOutage, outageCount } from "./api.js";
import { coalesceCalls, sleep, update, useLayoutEffect, useMemo, useRef } from "./view.js";

const POLL_INTERVALS_MS = { rebuilding: 250, idle: 1500 };

// The latest responses of the endpoints with these names, and the `error` of the last poll.
export const serverState = { server: null, library: null, changes: null, domains: null, error: null };

const pendingLoads = new Set();
let [recoveredOutageCount, pollTimer] = [0, null];

// Changes with the library in use, at a restart, and after an outage.
export const getLibraryRevision = () =>
  [serverState.server.instance, serverState.server.edition, recoveredOutageCount].join();

// Also changes with the results, the history and the pending edits.
const getDataRevision = () => [getLibraryRevision(), serverState.server.revision].join();

// `changes` is fetched after `server`, so it may report a library that the page has not loaded yet.
export const isRebuilding = ({ changes, server } = serverState) =>
  changes !== null && (changes.rebuilding || changes.edition !== server.edition);

async function fetchServerState() {
  const [knownOutageCount, server] = [outageCount, await get("server")];
  const hasChanged = (field) =>
    ["instance", "edition", field].some((name) => server[name] !== serverState.server?.[name]);
  const [changes, library, domains] = await Promise.all([
    server.editable ? get("changes") : null,
    !server.ready ? null : hasChanged("ready") ? get("library") : serverState.library,
    !server.editable ? null : hasChanged("revision") ? get("domains") : serverState.domains,
  ]);
  recoveredOutageCount = knownOutageCount;
  return { server, changes, library, domains, error: null };
}

export const poll = coalesceCalls(async () => {
  const previous = JSON.stringify([recoveredOutageCount, serverState.server, serverState.changes, serverState.error]);
  Object.assign(serverState, await fetchServerState().catch((error) => ({ error })));
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, POLL_INTERVALS_MS[isRebuilding() && !serverState.error ? "rebuilding" : "idle"]);
  if (previous !== JSON.stringify([recoveredOutageCount, serverState.server, serverState.changes, serverState.error]))
    update();
});

// Resolves once the views show their resources. The second round is for the views that the first one mounts.
export async function waitUntilLoaded() {
  for (let round = 0; round < 2; round++) {
    await update();
    await Promise.all(pendingLoads);
  }
}

// Resolves once the views show the server's state as of this call.
export const refresh = () => poll().then(waitUntilLoaded);

export async function waitUntilRebuilt() {
  for (await poll(); isRebuilding() && !serverState.error; await poll()) await sleep(100);
}

function createResource() {
  const resource = {};
  resource.reload = coalesceCalls(async () => {
    const { load, revision } = resource.request;
    try {
      Object.assign(resource, { data: await load(), error: null });
    } catch (error) {
      // During an outage the data stays, and the banner says that the server is down.
      if (!isOutage(error) || resource.data === undefined) Object.assign(resource, { data: undefined, error });
    }
    resource.loadedRevision = revision;
    await update();
  });
  return resource;
}

// Returns the `data` or the `error` of `load`, which is called for each new `key` and `revision`. With
// `keepsPrevious`, the previous key's data is returned until the new one's arrives.
export function useResource(key, load, { revision = getDataRevision(), keepsPrevious = false } = {}) {
  const [resource, shown] = [useMemo(createResource, [key]), useRef({})];
  useLayoutEffect(() => {
    resource.request = { load, revision };
    const pendingLoad = resource.reload().finally(() => pendingLoads.delete(pendingLoad));
    pendingLoads.add(pendingLoad);
  }, [resource, revision]);
  if (!keepsPrevious || "loadedRevision" in resource) shown.current = resource;
  return { data: shown.current.data, error: shown.current.error, isCurrent: resource.loadedRevision === revision };
}

// The response of a GET request. It keeps the previous response while only `query` differs.
export const useQuery = (path, query, options) =>
  useResource(buildUrl(path, query), () => get(path, query), { keepsPrevious: true, ...options });

// Browsers throttle the timers of hidden tabs.
document.addEventListener("visibilitychange", () => document.hidden || poll());
