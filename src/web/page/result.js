// One result: its verdict, its spectrum against a domain's, and its text.

import { createApiError, download, get } from "./api.js";
import { SpectrumChart } from "./chart.js";
import { Button, ErrorMessage, Field, Meter, MetricList, QuietButton, renderResource, Select } from "./controls.js";
import { CorrectionForm } from "./correction.js";
import { deleteResult } from "./deletion.js";
import { formatAnswer, getDisplayName, listLabels } from "./domains.js";
import { formatDecimal, formatPercent, formatTime, getPlotLanguage, t } from "./language.js";
import { getReferrer } from "./navigation.js";
import { getLibraryRevision, serverState, useQuery, useResource } from "./state.js";
import { TextSection } from "./text.js";
import { Fragment, h, useState } from "./view.js";

export function Badge({ domain, domains, error, error_code: code }) {
  if (error) return h("span", { class: "badge bad" }, t(code === "not_uploaded" ? "notUploaded" : "unreadable"));
  return h("span", { class: domain === null ? "badge none" : "badge" }, formatAnswer({ domain, domains }));
}

// A result's verdict, or else the user's answer after the verdict that it replaces.
export function AnswerBadges({ corrected, ...verdict }) {
  if (!corrected) return h(Badge, verdict);
  return [
    formatAnswer(verdict) !== formatAnswer(corrected) && [
      h("s", { class: "badge replaced" }, formatAnswer(verdict)),
      " ",
    ],
    h(
      "span",
      { class: "badge reviewed", title: t("corrected", formatAnswer(corrected)) },
      "✓ ",
      formatAnswer(corrected),
    ),
  ];
}

export const formatRejectionReason = ({ why_none: reason, top }) =>
  t("whyNone", reason, ...top.slice(0, 2).map(({ domain }) => getDisplayName(domain)));

function Verdict({ stored, analysis }) {
  const { domain, nearest, mixture, confidence, distance, distance_to, threshold } = analysis;
  const remarks = [
    domain === null && formatRejectionReason(analysis),
    mixture && t("mixture", ...mixture.map((part) => `${getDisplayName(part.domain)} (${formatPercent(part.share)})`)),
    stored.domain !== domain && t("changedSince", formatAnswer(stored)),
  ].filter(Boolean);
  const metrics = [
    // The confidence refers to the nearest domain, so it is omitted when the verdict is none.
    domain !== null && [
      t("confidence"),
      [formatPercent(confidence), confidence !== null && h(Meter, { fraction: confidence })],
    ],
    [t(distance_to ? "blendDistance" : "distance"), formatDecimal(distance)],
    [t("threshold"), formatDecimal(threshold)],
  ];
  const answer = h("p", { class: domain === null ? "answer none" : "answer" }, formatAnswer(analysis));
  return [
    h("div", { class: "row verdict" }, answer, nearest !== null && h(MetricList, { metrics })),
    remarks.length > 0 && h("p", { class: "callout" }, remarks.join(" ")),
  ];
}

function renderSpectra({ domain, document, library, blend, carriers, other_carrier: otherCarrier }) {
  const label = blend ? t("blendOf", formatAnswer(blend)) : getDisplayName(domain);
  const curves = [
    { label: t("document"), kind: "document", powers: document },
    { label, kind: "library", powers: blend?.spectrum ?? library },
  ];
  return h(SpectrumChart, { curves, compared: listLabels(blend ?? { domain }), domains: carriers, otherCarrier });
}

function SpectrumSection({ resultId, analysis: { top, nearest } }) {
  const [chosen, onSelect] = useState(null);
  const domain = top.some((candidate) => candidate.domain === chosen) ? chosen : nearest;
  const spectra = useQuery(`results/${resultId}/spectrum`, { domain }, { revision: getLibraryRevision() });
  const options = top.map((candidate) => [
    candidate.domain,
    t("domainDistance", getDisplayName(candidate.domain), formatDecimal(candidate.distance)),
  ]);
  const downloadImage = () =>
    download(`results/${resultId}/spectrum.png`, { domain, language: getPlotLanguage() }, `result-${resultId}.png`);
  const controls = h(
    "div",
    { class: "row pushed inline" },
    h(Field, { label: t("compareWith") }, h(Select, { options, value: domain, onSelect })),
    h(Button, { action: downloadImage }, t("downloadPng")),
  );
  return h(
    "section",
    { class: "stack" },
    h("div", { class: "row" }, h("h3", {}, t("spectrum")), controls),
    h("div", { class: "chart" }, renderResource(spectra, renderSpectra)),
  );
}

async function fetchResult(resultId) {
  // Unlike `results/N`, the list omits the text.
  const [stored] = (await get("results", { results: resultId })).results;
  if (!stored) throw createApiError(404, { phrase: "resultDeleted" });
  return { stored, analysis: !stored.error && serverState.library && (await get(`results/${resultId}/analysis`)) };
}

export function ResultCard({ resultId, onDeleted }) {
  const resource = useResource(resultId, () => fetchResult(resultId), { keepsPrevious: true });
  const renderResult = ({ stored, analysis }) => {
    const batchLink = stored.batch && [" · ", h("a", { href: `#/sort/${stored.batch}` }, t("seeSorted"))];
    return h(
      Fragment,
      { key: stored.result },
      h(
        "div",
        { class: "row top" },
        h(
          "div",
          { class: "title" },
          h("h2", {}, stored.id),
          h("p", { class: "muted" }, formatTime(stored.created), batchLink),
        ),
        h(QuietButton, { action: () => deleteResult(stored, onDeleted) }, t("delete")),
      ),
      stored.warning && h("p", { class: "callout bad" }, t("partlyRead", stored.warning)),
      stored.error
        ? h(ErrorMessage, { error: stored })
        : analysis
          ? h(Verdict, { stored, analysis })
          : h("p", {}, h(AnswerBadges, stored)),
      analysis && serverState.server.editable && h(CorrectionForm, { stored, analysis, isCurrent: resource.isCurrent }),
      analysis?.nearest != null && h(SpectrumSection, { resultId: stored.result, analysis }),
      analysis && h(TextSection, { analysis }),
    );
  };
  return h("article", { class: "card stack result" }, renderResource(resource, renderResult));
}

export function ResultPage({ id }) {
  const referrer = getReferrer() || null;
  // Going back in the history restores the list's filter and position.
  const goBack = (event) => {
    event?.preventDefault();
    if (referrer) history.back();
    else location.hash = "#/results";
  };
  return h(
    "div",
    { class: "stack narrow" },
    h("h1", { class: "unseen" }, t("results")),
    h(
      "p",
      {},
      h(
        "a",
        { href: referrer ?? "#/results", onClick: goBack },
        t((referrer ?? "#/results") === "#/results" ? "allResults" : "back"),
      ),
    ),
    h(ResultCard, { resultId: id, onDeleted: goBack }),
  );
}
