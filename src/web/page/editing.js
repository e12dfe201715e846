// Library edits, their undo actions, and the rebuild banner.

import { post, sendDelete } from "./api.js";
import { Button } from "./controls.js";
import { confirmAction, promptText } from "./dialogs.js";
import { findDomain, formatClassName, getDisplayName, requireChosen, toTarget } from "./domains.js";
import { formatError, t } from "./language.js";
import { notify } from "./notices.js";
import { refresh, serverState } from "./state.js";
import { h } from "./view.js";

export const formatStep = (step) =>
  t("step", {
    count: 1,
    ...step,
    domain: step.domains?.map(getDisplayName).join(", ") ?? ("domain" in step ? formatClassName(step.domain) : null),
  });

export function offerUndo(message, undo) {
  const action = () => undo().then(removeNotice);
  const removeNotice = notify([message, " ", h(Button, { class: "link", action }, t("undo"))], "change");
}

export async function requestUndo(step) {
  try {
    await post(`history/${step}/undo`);
  } catch (error) {
    throw error.conflict ? new Error(t("undoConflict", formatStep(error.conflict))) : error;
  }
}

// A refused request may have come from a stale view, so the views are refreshed either way.
export const undoStep = (step) => requestUndo(step).finally(refresh);

// Awaits a request that creates a history step, and shows a notice with an undo button.
export async function applyChange(request, summary) {
  try {
    const { step, action } = await request;
    if (action) offerUndo(formatStep({ ...summary, action }), () => undoStep(step));
    else notify(t("unchanged"));
  } finally {
    await refresh();
  }
}

export const mergeDomains = (domain, into) =>
  applyChange(post("domains/rename", { old: domain, new: into, merge: true }, requireChosen({ domain: into })), {
    domain,
    new: into,
    merge: true,
  });

export async function renameDomain(domain) {
  const name = await promptText(t("newName"), t("rename"), { value: domain });
  if (name && name !== domain)
    await applyChange(post("domains/rename", { old: domain, new: name }), { domain, new: name });
}

export async function describeDomain(domain) {
  const options = { value: findDomain(domain)?.description, required: false };
  const description = await promptText(t("describeDomain", getDisplayName(domain)), t("save"), options);
  if (description !== null) await applyChange(post("domains/description", { domain, description }), { domain });
}

export async function removeDomain(domain) {
  if (await confirmAction(t("confirmRemove", formatClassName(domain)), t("remove")))
    await applyChange(sendDelete("domains", toTarget(domain)), { domain });
}

export function RebuildBanner() {
  const { rebuilding, stage, done, steps, error } = serverState.changes ?? {};
  if (rebuilding)
    return h(
      "div",
      { class: "row banner passing" },
      h("b", {}, t("rebuilding")),
      stage && h("span", { class: "optional" }, t("stage", stage)),
      h("progress", { key: steps > 1, ...(steps > 1 && { value: done / steps }), "aria-label": t("rebuilding") }),
      h("span", { class: "muted optional" }, t("meanwhile")),
    );
  const discard = async () =>
    (await confirmAction(t("confirmDiscard"), t("discard"))) && sendDelete("changes").then(refresh);
  return (
    error &&
    h(
      "div",
      { class: "row banner bad" },
      h("b", {}, t("oneWaits")),
      h("span", {}, formatError(serverState.changes)),
      h(Button, { action: () => post("changes").then(refresh) }, t("retry")),
      h(Button, { action: discard }, t("discard")),
    )
  );
}
