// Keyboard review of a batch, one document at a time.

import { REPEAT_INTERVAL_MS } from "./actions.js";
import { get } from "./api.js";
import { CategoryList, getReviewDisabledReason } from "./batch.js";
import { BatchHeading, Button, ErrorMessage, Meter, MetricList, renderResource } from "./controls.js";
import { findDomain, getDisplayName, promptDomain } from "./domains.js";
import { formatCount, formatEstimate, t } from "./language.js";
import { notify } from "./notices.js";
import { formatRejectionReason } from "./result.js";
import { getReviewSession } from "./review-session.js";
import { getLibraryRevision, serverState, useQuery, useResource } from "./state.js";
import { TextSection } from "./text.js";
import { h, useLayoutEffect, useState } from "./view.js";

const CANDIDATE_COUNT = 5;

const ShortcutButton = ({ shortcut, children, ...properties }) =>
  h(
    Button,
    { class: "quiet", "aria-keyshortcuts": shortcut, ...properties },
    h("kbd", {}, shortcut.toUpperCase()),
    children,
  );

function pressShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog")) return;
  const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!button) return;
  event.preventDefault();
  button.click();
}

// Whether the user has had time to see `analysis`, if it replaced another.
function useIsSeen(analysis) {
  const [seen, setSeen] = useState(analysis);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSeen(analysis), REPEAT_INTERVAL_MS);
    return () => clearTimeout(timer);
  }, [analysis]);
  return seen === analysis;
}

function Question({ session, analysis, undoButton }) {
  const isDisabled = !useIsSeen(analysis) || analysis.result !== session.pipeline[0];
  const renderChoice = (shortcut, domain, ...label) => {
    const [action, kind] = [
      () => session.submitAnswer(analysis, { domain }),
      domain === analysis.domain ? "likely" : null,
    ];
    return h(ShortcutButton, { shortcut, action, isDisabled, class: kind }, label);
  };
  // A domain that is gone leaves a gap, so that the other shortcuts keep their meaning.
  const renderCandidate = ({ domain, share }, index) =>
    findDomain(domain)
      ? renderChoice(
          String(index + 1),
          domain,
          h("span", { class: "name" }, getDisplayName(domain)),
          share !== null && h(Meter, { fraction: share }),
        )
      : h("span");
  const answerOther = async () => {
    const choice = await promptDomain();
    if (choice) session.submitAnswer(analysis, choice);
  };
  return h(
    "article",
    { class: "card stack review", "aria-busy": isDisabled },
    h("h2", { title: analysis.id }, h("bdi", {}, analysis.id)),
    h(TextSection, { key: analysis.result, analysis, isCompact: true }),
    h(
      "div",
      { class: "choices", role: "group", "aria-label": t("whichDomain") },
      analysis.top.slice(0, CANDIDATE_COUNT).map(renderCandidate),
      renderChoice("0", null, t("noneOfThese")),
    ),
    h(
      "div",
      { class: "row actions" },
      h(ShortcutButton, { shortcut: "o", action: answerOther, isDisabled }, t("otherDomain")),
      h(ShortcutButton, { shortcut: "s", action: () => session.skip(analysis.result), isDisabled }, t("skip")),
      undoButton,
    ),
    analysis.domain === null && h("p", { class: "callout" }, formatRejectionReason(analysis)),
  );
}

// A rebuild does not change the choices on display, unless it changes the set of domains.
function CurrentDocument({ session, undoButton }) {
  const [resultId, ...nextIds] = session.pipeline;
  const revision = getLibraryRevision();
  const analysis = useResource(resultId, () => session.loadAnalysis(resultId), { revision, keepsPrevious: true });
  useResource(nextIds.join(), () => session.prefetchAnalyses(), { revision });
  const { data: isAvailable } = useResource(resultId, async () => {
    const [stored] = (await get("results", { results: resultId })).results;
    return stored !== undefined && !stored.corrected;
  });
  useLayoutEffect(() => {
    if (isAvailable !== false) return;
    notify(t("handledElsewhere"));
    session.advance(resultId);
  }, [resultId, isAvailable]);
  return renderResource(analysis, (data) => h(Question, { session, analysis: data, undoButton }));
}

function Review({ batch }) {
  const session = getReviewSession(batch);
  const { answers, skipped } = session;
  const revision = [getLibraryRevision(), batch.documents, batch.missing, batch.reviewed, session.getQueueKey()].join();
  const queue = useResource(session, () => session.fetchQueue(batch.batch), { revision });
  if (queue.data) session.fillPipeline(queue.data);
  useLayoutEffect(() => {
    addEventListener("keydown", pressShortcut);
    return () => removeEventListener("keydown", pressShortcut);
  }, []);
  const undoButton =
    answers.length > 0 && h(ShortcutButton, { shortcut: "u", action: () => session.undoLastAnswer() }, t("undo"));
  const restoreButton =
    skipped.length > 0 && h(Button, { action: () => session.restoreSkipped() }, t("reviewSkipped", skipped.length));
  const ending = h(
    "article",
    { class: "card stack review" },
    queue.error ? h(ErrorMessage, queue) : h("p", {}, t(queue.isCurrent ? "reviewDone" : "loading")),
    h("div", { class: "row" }, restoreButton, undoButton),
  );
  const metrics = [
    [t("reviewed"), t("ofAll", formatCount(batch.reviewed), formatCount(batch.documents))],
    [t("agreed"), t("ofAll", formatCount(answers.filter(({ agrees }) => agrees).length), formatCount(answers.length))],
    [t("accuracy"), formatEstimate(serverState.library?.cv_accuracy, serverState.library?.cv_accuracy_interval)],
  ];
  return h(
    "div",
    { class: "columns reversed" },
    session.pipeline.length > 0 ? h(CurrentDocument, { session, undoButton }) : ending,
    h("div", { class: "stack" }, h("div", { class: "card" }, h(MetricList, { metrics })), h(CategoryList, { batch })),
  );
}

export function ReviewPage({ id }) {
  const renderReview = (batch) => {
    const disabledReason = getReviewDisabledReason(batch);
    return disabledReason ? h("p", { class: "callout" }, t(disabledReason)) : h(Review, { batch });
  };
  return h(
    "div",
    { class: "stack" },
    h(BatchHeading, { id, title: t("whichDomain") }),
    renderResource(useQuery(`batches/${id}`, { limit: 0 }), renderReview),
  );
}
