// Label issues: probably mislabelled examples and confused domains, with actions to fix them.

import { post } from "./api.js";
import { Button, QuietButton, renderResource } from "./controls.js";
import { findDomain, getDisplayName } from "./domains.js";
import { describeDomain, mergeDomains, offerUndo } from "./editing.js";
import { ExampleActions, moveExample, renderExampleItem } from "./examples.js";
import { formatPercent, t } from "./language.js";
import { refresh, serverState, useQuery } from "./state.js";
import { h, useState } from "./view.js";

// An issue names the domains of the library in use, which a pending edit may have renamed or merged.
function renderIssue(issue) {
  const { id, key, label, nearest, confidence } = issue;
  const example = { ...issue, domain: label };
  const dismiss = (dismissed) => post("library/doubts/dismissal", { key, label, dismissed }).finally(refresh);
  const keep = () => dismiss(true).then(() => offerUndo(t("kept", id), () => dismiss(false)));
  const move = () => moveExample(example, { domain: nearest });
  const actions = serverState.server.editable && [
    findDomain(nearest) && h(Button, { class: "quiet strong", action: move }, t("moveTo", getDisplayName(nearest))),
    h(QuietButton, { action: keep }, t("keep")),
    h(ExampleActions, { example }),
  ];
  const remark = `${t("suspect", getDisplayName(label), getDisplayName(nearest))} (${formatPercent(confidence)})`;
  return renderExampleItem(example, h("span", { class: "muted" }, remark), actions);
}

// Its examples are rendered only while it is open, because there may be thousands.
function ConfusedPair({ domains, examples }) {
  const [isOpen, setOpen] = useState(false);
  const renderDescribe = (domain) =>
    h(QuietButton, { action: () => describeDomain(domain) }, `${t("describe")} ${getDisplayName(domain)}`);
  const renderMerge = (pair) =>
    h(QuietButton, { action: () => mergeDomains(...pair) }, t("mergeWith", ...pair.map(getDisplayName)));
  const isEditable = serverState.server.editable && domains.every(findDomain);
  return h(
    "details",
    { class: "pair", onToggle: ({ target }) => setOpen(target.open) },
    h("summary", {}, t("pair", ...domains.map(getDisplayName), examples.length)),
    isOpen &&
      h(
        "div",
        { class: "stack" },
        isEditable &&
          h(
            "div",
            { class: "row actions" },
            domains.map(renderDescribe),
            [domains, domains.toReversed()].map(renderMerge),
          ),
        h("ul", { class: "examples" }, examples.map(renderIssue)),
      ),
  );
}

export function LabelIssuesTab() {
  const renderCard = (title, ...content) => h("section", { class: "card stack" }, h("h2", {}, t(title)), content);
  const renderIssues = ({ suspects, pairs }) => [
    renderCard(
      "suspects",
      suspects.length > 0
        ? h("ul", { class: "examples" }, suspects.map(renderIssue))
        : h("p", { class: "muted" }, t("noSuspects")),
    ),
    renderCard(
      "pairs",
      h("p", { class: "muted" }, t(pairs.length > 0 ? "pairsHelp" : "noPairs")),
      pairs.map((pair) => h(ConfusedPair, { key: JSON.stringify(pair.domains), ...pair })),
    ),
  ];
  return renderResource(useQuery("library/doubts"), renderIssues);
}
