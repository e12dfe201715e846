// The library's domains as the page names and offers them.

import { Field, Select } from "./controls.js";
import { openDialog, promptText } from "./dialogs.js";
import { language, t } from "./language.js";
import { serverState } from "./state.js";
import { h, useState } from "./view.js";

// The option that asks for a name. The others are JSON.
const NEW_DOMAIN = "new";

const rowsByName = new WeakMap();

function findRow(rows, domain) {
  if (!rows) return undefined;
  if (!rowsByName.has(rows)) rowsByName.set(rows, new Map(rows.map((row) => [row.domain, row])));
  return rowsByName.get(rows).get(domain);
}

export const listNames = (rows) => rows.map(({ domain }) => domain);

export const getLibraryName = () => (serverState.server.starter ? t("starter") : serverState.server.library);

// With --edit, these two include pending changes.
export const listDomains = () => serverState.domains ?? serverState.library?.domains ?? [];
export const findDomain = (domain) => findRow(listDomains(), domain);

export const findLearnedDomain = (domain) => findRow(serverState.library?.domains, domain);

// A domain's name in the page's language.
export const getDisplayName = (domain) =>
  (language === "zh-CN" && (findDomain(domain)?.chinese_name ?? findLearnedDomain(domain)?.chinese_name)) || domain;

// A null domain is the background in a library, and none in an answer.
export const formatClassName = (domain) => getDisplayName(domain) ?? t("background");

// These two take a verdict or a correction.
export const listLabels = ({ domain = null, domains }) => (domains?.length ? domains : domain === null ? [] : [domain]);
export const formatAnswer = (answer) => listLabels(answer).map(getDisplayName).join(", ") || t("none");

export const toTarget = (domain) => (domain === null ? { background: true } : { domain });

// A choice is a `{ domain, isTyped }`. Only a typed name may create a domain, so the server must find the others.
export const requireChosen = (...choices) => ({
  require_domain: listNames(choices.filter(({ isTyped }) => !isTyped)),
});

// Resolves to a choice, or to null if the user cancels.
export async function promptDomain() {
  const listSuggestions = () => listNames(listDomains());
  const domain = await promptText(t("domainName"), t("save"), { listSuggestions });
  return domain ? { domain, isTyped: true } : null;
}

// A form's field `domain`, which follows `defaultDomain` until the user chooses. With `nullName` it also offers the
// null domain and a new one.
export function DomainField({ label, defaultDomain, nullName, excludedDomain }) {
  const [value, onSelect] = useState(null);
  const domains = listDomains().filter(({ domain }) => domain !== excludedDomain);
  const options = domains.map(({ domain }) => [JSON.stringify(domain), getDisplayName(domain)]);
  if (nullName) options.push(["null", nullName], [NEW_DOMAIN, t("otherDomain")]);
  return h(
    Field,
    { label },
    h(Select, { name: "domain", options, value: value ?? JSON.stringify(defaultDomain), onSelect }),
  );
}

// Resolves to the choice in a form's `DomainField`, or to null if the user cancels.
export const readDomainField = async ({ domain }) =>
  domain === NEW_DOMAIN ? promptDomain() : { domain: JSON.parse(domain) };

export async function chooseDomain(submitLabel, fieldProperties) {
  const fields = await openDialog(() => h(DomainField, fieldProperties), { submitLabel });
  return fields && readDomainField(fields);
}
