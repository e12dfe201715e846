// The domains that are proposed for a batch: accept, rename, merge, split or drop them.

import { isOutage, post } from "./api.js";
import { BatchHeading, Button, Field, Meter, QuietButton, renderResource, Select } from "./controls.js";
import { openDialog, promptText } from "./dialogs.js";
import { listNames } from "./domains.js";
import { applyChange, offerUndo } from "./editing.js";
import { formatCount, t } from "./language.js";
import { useViewState } from "./navigation.js";
import { refresh, serverState, useQuery, useResource, waitUntilRebuilt } from "./state.js";
import { h, update, useRef, useState } from "./view.js";

const EXAMPLE_COUNT = 3;

// With --edit the proposals join the library, so they are only the subjects that it lacks.
const extendsLibrary = () => serverState.server.editable && serverState.library !== null;

const fetchProposals = (batchId) => post(`batches/${batchId}/discover`, {}, { library: extendsLibrary() });

// The new subjects of each batch, by what they depend on. Finding them takes seconds, so no view waits for it.
const newSubjects = new Map();

function getNewSubjects({ batch, created, documents }) {
  const key = JSON.stringify([batch, created, documents, listNames(serverState.library.domains)]);
  if (!newSubjects.has(key)) {
    newSubjects.set(key, []);
    const onError = (error) => isOutage(error) && newSubjects.delete(key);
    fetchProposals(batch).then((subjects) => newSubjects.set(key, subjects) && update(), onError);
  }
  return newSubjects.get(key);
}

// A batch's offer of proposed domains, if the user has none of their own or if it has a new subject.
export function DiscoveryOffer({ batch }) {
  const { server, library } = serverState;
  if (batch.missing > 0 || batch.domains !== null || batch.documents < server.min_collection_size) return null;
  const [hasNoDomains, subjects] = [server.starter || library === null, extendsLibrary() ? getNewSubjects(batch) : []];
  const names = subjects.map(({ domain, document_count: count }) => `${domain} (${formatCount(count)})`);
  const message = hasNoDomains ? t("sortedByStarter") : names.length > 0 && t("newSubjects", names.join(", "));
  const link = h(
    "a",
    { class: "button pushed", href: `#/sort/${batch.batch}/discover` },
    t(hasNoDomains ? "proposeDomains" : "seeProposals"),
  );
  return message && h("div", { class: "card row offer" }, h("span", {}, message), link);
}

// Takes the two lists' items in turn.
const interleave = (first, second) =>
  [...new Set([...first.flatMap((item, index) => [item, second[index]]), ...second])].filter(Boolean);

const mergeProposals = (target, source) => ({
  domain: target.domain,
  keywords: interleave(target.keywords, source.keywords),
  examples: interleave(target.examples, source.examples),
  results: target.results.concat(source.results),
});

function TargetField({ names }) {
  const [value, onSelect] = useState(names[0]);
  return h(
    Field,
    { label: t("mergeInto") },
    h(Select, { name: "domain", options: names.map((name) => [name, name]), value, onSelect }),
  );
}

// `replace` maps the names of proposals to the lists that take their positions.
function Proposal({ proposal, others, batch, replace }) {
  const { domain, keywords, examples, results } = proposal;
  const findOther = (name) => others.find((other) => other.domain.toLowerCase() === name.toLowerCase());
  const mergeInto = (target) =>
    replace(
      [
        [domain, []],
        [target.domain, [mergeProposals(target, proposal)]],
      ],
      t("step", { action: "rename", count: 1, merge: true, domain, new: target.domain }),
    );
  const rename = async () => {
    const name = await promptText(t("newName"), t("rename"), { value: domain });
    if (!name || name === domain) return;
    if (findOther(name)) throw new Error(t("domainExists", name));
    replace([[domain, [{ ...proposal, domain: name }]]], t("step", { action: "rename", count: 1, domain, new: name }));
  };
  const merge = async () => {
    const fields = await openDialog(() => h(TargetField, { names: listNames(others) }), { submitLabel: t("merge") });
    if (fields) mergeInto(findOther(fields.domain));
  };
  const split = async () => {
    const parts = await post(`batches/${batch.batch}/discover`, { results }, { k: 2 });
    for (const part of parts) while (findOther(part.domain)) part.domain += " +";
    replace([[domain, parts]], t("splitDone", domain));
  };
  const remove = () => replace([[domain, []]], t("step", { action: "remove_domain", count: 1, domain }));
  const actions = [
    ["rename", rename],
    ["mergeInto", merge, others.length === 0],
    ["split", split, results.length < serverState.server.min_collection_size],
    ["remove", remove],
  ];
  return h(
    "li",
    { class: "card stack" },
    h(
      "div",
      { class: "row" },
      h("h2", { class: "title" }, domain),
      h(Meter, { fraction: results.length / batch.documents }),
      h("span", { class: "muted" }, t("documentCount", results.length)),
    ),
    h(
      "div",
      { class: "row words" },
      keywords.map((keyword) => h("span", { class: "badge none" }, keyword)),
    ),
    examples.slice(0, EXAMPLE_COUNT).map(({ id, start }) => h("p", { class: "muted start", title: id }, start)),
    h(
      "div",
      { class: "row actions" },
      actions.map(([name, action, isDisabled]) => h(QuietButton, { action, isDisabled }, t(name))),
    ),
  );
}

function ProposalList({ batch, initialProposals }) {
  // The user's edits survive a reload. Actions read `latest`, since a split takes a while.
  const [edited, setEdited] = useViewState("proposals", null);
  const [proposals, latest] = [edited ?? initialProposals, useRef()];
  latest.current = proposals;
  const replace = (replacements, message) => {
    const [previous, byName] = [latest.current, new Map(replacements)];
    setEdited(previous.flatMap((proposal) => byName.get(proposal.domain) ?? [proposal]));
    offerUndo(message, async () => setEdited(previous));
  };
  const accept = async () => {
    const request = post(
      `batches/${batch.batch}/domains`,
      proposals.map(({ domain, keywords, results }) => ({ domain, keywords, results })),
    );
    await (serverState.server.editable
      ? applyChange(request, { domains: listNames(proposals) })
      : request.then(refresh));
    setEdited(null);
    await waitUntilRebuilt();
    if (location.hash.endsWith("/discover")) location.hash = `#/sort/${batch.batch}`;
  };
  if (proposals.length === 0) return h("p", { class: "callout" }, t("noProposals"));
  const renderProposal = (proposal) =>
    h(Proposal, {
      key: proposal.results[0],
      proposal,
      others: proposals.filter((other) => other !== proposal),
      batch,
      replace,
    });
  return [
    h(
      "div",
      { class: "row" },
      h("p", { class: "muted title" }, t(serverState.server.editable ? "proposalsJoinLibrary" : "proposalsSortBatch")),
      h(Button, { class: "primary", action: accept }, t("acceptProposals", proposals.length)),
    ),
    h("ul", { class: "proposals" }, proposals.map(renderProposal)),
  ];
}

// The proposals are fetched once, so that they don't change under the user.
function Proposals({ batch }) {
  const loaded = useRef();
  const resource = useResource(batch.batch, async () => (loaded.current ??= await fetchProposals(batch.batch)));
  return renderResource(resource, (initialProposals) => h(ProposalList, { batch, initialProposals }));
}

export function DiscoverPage({ id }) {
  return h(
    "div",
    { class: "stack" },
    h(BatchHeading, { id, title: t("proposedDomains") }),
    renderResource(useQuery(`batches/${id}`, { limit: 0 }), (batch) => h(Proposals, { batch })),
  );
}
