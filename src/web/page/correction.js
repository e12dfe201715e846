// The form that corrects a result's domain.

import { post } from "./api.js";
import { Form, QuietButton } from "./controls.js";
import {
  DomainField,
  findDomain,
  formatAnswer,
  getDisplayName,
  listLabels,
  promptDomain,
  readDomainField,
  requireChosen,
  toTarget,
} from "./domains.js";
import { applyChange } from "./editing.js";
import { t } from "./language.js";
import { isRebuilding, serverState } from "./state.js";
import { h, useState } from "./view.js";

// The number of top domains that get a checkbox. "Another domain…" adds more.
const CANDIDATE_COUNT = 6;

// `choices` are the checked ones. The checkboxes keep their order when a rebuild changes the ranking.
function LabelCheckboxes({ choices, candidates, onChange }) {
  const [names] = useState(new Set());
  const findChoice = (name) => choices.find(({ domain }) => domain === name);
  [...choices.map(({ domain }) => domain), ...candidates].forEach((name) => names.add(name));
  const renderCheckbox = (domain) => {
    const toggle = () =>
      onChange(findChoice(domain) ? choices.filter((other) => other.domain !== domain) : [...choices, { domain }]);
    const checkbox = h("input", {
      type: "checkbox",
      name: `label ${domain}`,
      checked: Boolean(findChoice(domain)),
      onChange: toggle,
    });
    return h("label", { key: domain, class: "row" }, checkbox, getDisplayName(domain));
  };
  const addDomain = async () => {
    const choice = await promptDomain();
    if (choice && !findChoice(choice.domain)) onChange([...choices, choice]);
  };
  return h(
    "div",
    { class: "row", role: "group", "aria-label": t("rightAnswer") },
    h("span", { class: "muted" }, t("rightAnswer")),
    [...names].filter((name) => findDomain(name) || findChoice(name)).map(renderCheckbox),
    h(QuietButton, { action: addDomain }, t("otherDomain")),
  );
}

// Says what the user answered, and whether the library has learned it and still disagrees.
function formatOutcome(corrected, analysis, isCurrent) {
  const [expected, actual] = [corrected, analysis].map((answer) => JSON.stringify(listLabels(answer).toSorted()));
  const isLearned = isCurrent && !isRebuilding() && serverState.changes.waiting.length === 0;
  const remark = expected !== actual && (isLearned ? t("notFollowed", formatAnswer(analysis)) : t("stillLearning"));
  return [t("corrected", formatAnswer(corrected)), remark].filter(Boolean).join(" ");
}

export function CorrectionForm({ stored, analysis, isCurrent }) {
  // The checked choices. The form follows the server until the user changes them.
  const [chosen, setChosen] = useState(null);
  if (analysis.batch_domains !== null) return h("p", { class: "muted" }, t("ownDomains"));
  const labels = stored.corrected ? listLabels(stored.corrected) : (analysis.training_labels ?? listLabels(analysis));
  const choices = chosen ?? labels.map((domain) => ({ domain }));
  const hasCheckboxes = chosen !== null || "domains" in analysis || labels.length > 1;
  const submit = async (fields) => {
    const given = hasCheckboxes ? choices : [await readDomainField(fields)];
    if (given.includes(null)) return;
    const domains = given.map(({ domain }) => domain).filter((domain) => domain !== null);
    const summary = { name: stored.id, domain: null, domains: domains.length > 0 ? domains : undefined };
    const answer = hasCheckboxes ? { domains } : toTarget(given[0].domain);
    await applyChange(post(`results/${stored.result}/correction`, answer, requireChosen(...given)), summary);
    setChosen(null);
  };
  const candidates = analysis.top.slice(0, CANDIDATE_COUNT).map(({ domain }) => domain);
  return h(
    Form,
    { class: "row inline correction", action: submit },
    hasCheckboxes
      ? h(LabelCheckboxes, { choices, candidates, onChange: setChosen })
      : h(DomainField, {
          key: JSON.stringify(stored.corrected),
          label: t("rightAnswer"),
          defaultDomain: labels[0] ?? null,
          nullName: t("noneOfThese"),
        }),
    h("button", {}, t("teach")),
    !hasCheckboxes && h(QuietButton, { action: () => setChosen(choices) }, t("severalDomains")),
    h(
      "span",
      { class: "muted outcome", role: "status" },
      stored.corrected && formatOutcome(stored.corrected, analysis, isCurrent),
    ),
  );
}
