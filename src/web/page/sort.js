// The start page for users without examples: name the domains, upload documents, and open the sorted batch.

import { FileName, renderResource, ShowMore } from "./controls.js";
import { DomainListCard, formatBatchDomains } from "./domain-list.js";
import { listDomains } from "./domains.js";
import { DropZone, readTableOptions, TableOptions } from "./files.js";
import { formatTime, t } from "./language.js";
import { useViewState } from "./navigation.js";
import { BatchLink, UploadQueue } from "./queue.js";
import { useQuery, waitUntilRebuilt } from "./state.js";
import { listJobs, removeJobs, uploadBatch } from "./uploads.js";
import { h } from "./view.js";

const PAGE_SIZE = 20;

// Module state, which persists across navigation.
const tableDraft = {};

async function sortSources(sources) {
  const options = {
    tableOptions: readTableOptions(tableDraft),
    domains: formatBatchDomains(),
    beforeStart: waitUntilRebuilt,
  };
  const jobs = await uploadBatch("sort", sources, options);
  // After a failure the page stays here, where the jobs can be retried.
  if (jobs.length === 0 || jobs.some(({ error }) => error)) return;
  removeJobs(jobs);
  const part = listDomains().length === 0 ? "/discover" : "";
  if (location.hash === "#/sort") location.hash = `#/sort/${jobs[0].query.batch}${part}`;
}

function BatchList() {
  const [limit, setLimit] = useViewState("limit", PAGE_SIZE);
  const renderItem = ({ batch, name, documents, missing, created }) =>
    h(
      "li",
      { key: batch },
      h(
        "a",
        { class: "job", href: `#/sort/${batch}` },
        h(FileName, { name }),
        missing > 0 && h("span", { class: "badge bad" }, t("missingCount", missing)),
        h("span", { class: "muted" }, `${t("documentCount", documents)} · ${formatTime(created)}`),
      ),
    );
  const renderBatches = (batches) =>
    batches.length > 0 && [
      h("h2", {}, t("batches")),
      h("ul", { class: "jobs batches" }, batches.slice(0, limit).map(renderItem)),
      batches.length > limit && h(ShowMore, { onClick: () => setLimit(limit + PAGE_SIZE) }),
    ];
  return h("section", { class: "stack" }, renderResource(useQuery("batches", { limit: limit + 1 }), renderBatches));
}

export function SortPage() {
  const documentsCard = h(
    "section",
    { class: "card stack" },
    h("h2", {}, t("addDocuments")),
    h(DropZone, { title: t("dropDocuments"), onSources: sortSources, kind: "everywhere", allowsDirectories: true }),
    h(TableOptions, { draft: tableDraft }),
    h(UploadQueue, { jobs: listJobs(({ page }) => page === "sort"), renderJob: (job) => h(BatchLink, { job }) }),
  );
  return h(
    "div",
    { class: "stack" },
    h("h1", {}, t("sortTitle")),
    h("div", { class: "columns even" }, h(DomainListCard), documentsCard),
    h(BatchList),
  );
}
