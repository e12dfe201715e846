// The edit history, with undo.

import { sendDelete } from "./api.js";
import { Button, renderResource } from "./controls.js";
import { confirmAction } from "./dialogs.js";
import { formatStep, undoStep } from "./editing.js";
import { formatError, formatTime, t } from "./language.js";
import { refresh, useQuery } from "./state.js";
import { h } from "./view.js";

function renderStep(step) {
  const description = formatStep(step);
  const state = [formatTime(step.created), step.undone ? t("undone") : step.waiting && t("notLearned")];
  const undo = {
    class: "quiet strong",
    action: () => undoStep(step.step),
    "aria-label": `${t("undo")}: ${description}`,
  };
  return h(
    "li",
    { key: step.step },
    h(
      "div",
      { class: "row top" },
      h(
        "div",
        { class: "title" },
        h(step.undone ? "s" : "span", {}, description),
        h("p", { class: "muted" }, state.filter(Boolean).join(" · ")),
      ),
      !step.undone && h(Button, undo, t("undo")),
    ),
    step.error && h("p", { class: "reason" }, formatError(step)),
  );
}

export function HistoryTab() {
  const clear = async () =>
    (await confirmAction(t("confirmClearHistory"), t("delete"))) && sendDelete("history").then(refresh);
  const renderSteps = (steps) =>
    h(
      "ul",
      { class: "examples history" },
      steps.length > 0 ? steps.map(renderStep) : h("li", { class: "muted" }, t("noHistory")),
    );
  return h(
    "div",
    { class: "card stack" },
    h(
      "div",
      { class: "row" },
      h("p", { class: "muted" }, t("historyHelp")),
      h(Button, { class: "quiet pushed", action: clear }, t("clearHistory")),
    ),
    renderResource(useQuery("history"), renderSteps),
  );
}
