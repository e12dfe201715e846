// The Sort page's list of domains. With --edit it is the library's, and otherwise it applies only to the next upload.

import { post } from "./api.js";
import { Button, Field, Form } from "./controls.js";
import { promptText } from "./dialogs.js";
import { getDisplayName, getLibraryName, listDomains, listNames } from "./domains.js";
import { applyChange, formatStep, offerUndo, removeDomain, renameDomain } from "./editing.js";
import { bindDraft } from "./files.js";
import { language, t } from "./language.js";
import { getLibraryRevision, serverState, useQuery } from "./state.js";
import { h, update, useRef } from "./view.js";

const draft = {};
// The server's parse of each domain. It survives a reload.
let listedDomains = JSON.parse(sessionStorage.getItem("domains")) ?? [];

function storeList(domains) {
  listedDomains = domains;
  sessionStorage.setItem("domains", JSON.stringify(domains));
  update();
}

// A later domain replaces an earlier one with the same key.
function changeList(domains, step) {
  const previous = listedDomains;
  storeList([...new Map(domains.map((listed) => [listed.key, listed])).values()]);
  offerUndo(formatStep(step), async () => storeList(previous));
}

const LOCAL_LIST = {
  getRows: () => listedDomains,
  getName: ({ domain, chinese_name: chineseName }) => (language === "zh-CN" && chineseName) || domain,
  add: (_, domains) =>
    changeList([...listedDomains, ...domains], { action: "add_domains", domains: listNames(domains) }),
  async rename(row) {
    const name = await promptText(t("newName"), t("rename"), { value: row.domain });
    if (!name || name === row.domain) return;
    const [renamed] = await post("domains/parse", { list: row.entry, name });
    if (listedDomains.some((other) => other !== row && other.key === renamed.key))
      throw new Error(t("domainExists", name));
    changeList(
      listedDomains.map((other) => (other === row ? renamed : other)),
      { action: "rename", domain: row.domain, new: name },
    );
  },
  remove: (row) =>
    changeList(
      listedDomains.filter((other) => other !== row),
      { action: "remove_domain", domain: row.domain },
    ),
};

const LIBRARY_LIST = {
  getRows: listDomains,
  getName: ({ domain }) => getDisplayName(domain),
  add: (list, domains) => applyChange(post("domains/list", { list }), { domains: listNames(domains) }),
  rename: ({ domain }) => renameDomain(domain),
  remove: ({ domain }) => removeDomain(domain),
};

// The `domains` of the next batch, if it has its own.
export const formatBatchDomains = () =>
  (!serverState.server.editable && listedDomains.map(({ entry }) => entry).join("; ")) || undefined;

// A text area keeps the lines of a pasted list, so Enter must be made to submit.
function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

export function DomainListCard() {
  const store = serverState.server.editable ? LIBRARY_LIST : LOCAL_LIST;
  const [rows, { data: starter = [] }] = [store.getRows(), useQuery("starter", {}, { revision: getLibraryRevision() })];
  const addList = async (list) => store.add(list, await post("domains/parse", { list }));
  // The field is free for the next list at once, and gets this one back if it fails.
  const submit = ({ list }) => {
    draft.list = "";
    return addList(list).catch((error) => {
      draft.list ||= list;
      throw error;
    });
  };
  const renderChip = (row) => {
    const name = store.getName(row);
    return h(
      "li",
      { key: row.domain, class: "chip", title: row.description },
      h(Button, { class: "link", action: () => store.rename(row), "aria-label": t("renameNamed", name) }, name),
      h(Button, { class: "link", action: () => store.remove(row), "aria-label": t("removeNamed", name) }, "✕"),
    );
  };
  const usedNames = new Set([...listNames(rows), ...rows.map(store.getName)]);
  const suggestions = starter.map(LOCAL_LIST.getName).filter((name) => !usedNames.has(name));
  const renderSuggestion = (name) =>
    h("li", { key: name }, h(Button, { class: "chip offered", action: () => addList(name) }, name));
  const input = {
    required: true,
    rows: 1,
    placeholder: t("domainsExample"),
    onKeyDown: submitOnEnter,
    ...bindDraft(draft, "list"),
  };
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, t("nameDomains")),
    h(
      Form,
      { class: "row bottom filters", action: submit },
      h(Field, { label: t("typeDomains") }, h("textarea", input)),
      h("button", {}, t("add")),
    ),
    h("ul", { class: "row chips" }, rows.map(renderChip)),
    rows.length === 0 &&
      h(
        "p",
        { class: "muted" },
        serverState.server.starter || !serverState.library ? t("domainsOptional") : t("usingLibrary", getLibraryName()),
      ),
    h(
      "details",
      { open: useRef(!serverState.server.editable || rows.length === 0).current },
      h("summary", {}, t("pickDomains")),
      h("ul", { class: "row chips" }, suggestions.map(renderSuggestion)),
    ),
  );
}
