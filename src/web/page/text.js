// A document's text, with its attributed words and its passages.

import { Button } from "./controls.js";
import { formatAnswer, getDisplayName } from "./domains.js";
import { formatCount, formatDecimal, formatPercent, t } from "./language.js";
import { h, useLayoutEffect, useMemo, useRef, useState } from "./view.js";

const MAX_LISTED_WORDS = { for: 12, against: 6 };
const COLOR_COUNT = 7;

// Renders an element for each displayed passage. `revealed` is a `{ passageIndex }` or a word's `{ start }`.
function renderPassages({ text, words, passages }, revealed) {
  const letters = [...text];
  const slice = (start, end) => letters.slice(start, end).join("");
  const maxWeight = Math.max(...words.map(({ weight }) => Math.abs(weight)));
  const occurrences = words.flatMap(({ weight, spans }) => spans.map(([start, end]) => ({ start, end, weight })));
  occurrences.sort((a, b) => a.start - b.start);
  let [offset, next] = [0, 0];
  const renderPassage = (passage, index) => {
    const parts = [];
    for (; next < occurrences.length && occurrences[next].start < passage.end; next++) {
      const { start, end, weight } = occurrences[next];
      if (start < offset) continue;
      const style = { "--strength": `${Math.round(14 + 36 * Math.sqrt(Math.abs(weight) / maxWeight))}%` };
      const kind = `${weight > 0 ? "for" : "against"}${start === revealed.start ? " revealed" : ""}`;
      parts.push(
        slice(offset, start),
        h("mark", { class: kind, title: formatDecimal(weight), style }, slice(start, end)),
      );
      offset = end;
    }
    parts.push(slice(offset, passage.end));
    offset = Math.max(offset, passage.end);
    return h("span", { class: index === revealed.passageIndex ? "revealed" : null }, parts);
  };
  return {
    elements: passages.filter(({ start }) => start < letters.length).map(renderPassage),
    displayedCount: letters.length,
  };
}

function WordList({ title, words, kind, onReveal }) {
  const renderWord = ({ word, weight, spans }) =>
    h(
      Button,
      {
        key: word,
        class: `word ${kind}`,
        title: formatDecimal(weight),
        onClick: () => onReveal({ start: spans[0]?.[0] }),
      },
      word,
    );
  const shown = words.slice(0, MAX_LISTED_WORDS[kind]);
  return h(
    "div",
    { class: "row words" },
    shown.length > 0 && [h("span", { class: "muted" }, title), shown.map(renderWord)],
  );
}

// The strip is one tab stop, and the arrow keys move within it.
function moveInStrip({ key, target }) {
  const neighbour = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling }[key];
  neighbour?.focus();
  neighbour?.click();
}

function PassageStrip({ passages, onReveal }) {
  const domains = [...new Set(passages.map(({ domain }) => domain))];
  const named = domains.filter((domain) => domain !== null);
  const getColorClass = (domain) => `tone-${domain === null ? "none" : named.indexOf(domain) % COLOR_COUNT}`;
  const renderButton = ({ start, end, domain, confidence }, passageIndex) => {
    const label = t(
      "passage",
      passageIndex + 1,
      domain === null ? t("none") : `${getDisplayName(domain)} ${formatPercent(confidence)}`,
    );
    return h("button", {
      class: getColorClass(domain),
      style: { flexGrow: end - start },
      title: label,
      "aria-label": label,
      tabindex: passageIndex ? -1 : 0,
      onClick: () => onReveal({ passageIndex }),
    });
  };
  const legend = domains.map((domain) =>
    h("span", { class: `key ${getColorClass(domain)}` }, formatAnswer({ domain })),
  );
  return [
    h("div", { class: "row" }, h("h3", {}, t("passages")), h("div", { class: "row pushed legend" }, legend)),
    h(
      "div",
      { class: "strip", role: "toolbar", "aria-label": t("passages"), onKeyDown: moveInStrip },
      passages.map(renderButton),
    ),
  ];
}

// With `isCompact`, the text comes first and the passages are omitted.
export function TextSection({ analysis, isCompact = false }) {
  const [[revealed, onReveal], container] = [useState({}), useRef()];
  const { elements, displayedCount } = useMemo(() => renderPassages(analysis, revealed), [analysis, revealed]);
  useLayoutEffect(() => {
    const element = container.current.querySelector(".revealed");
    if (element) container.current.scrollTop = element.offsetTop - 24;
  }, [revealed]);
  const { words, nearest, passages, characters } = analysis;
  const text = h(
    "div",
    { ref: container, class: "text", tabindex: 0, role: "region", "aria-label": t("text") },
    elements,
  );
  return h(
    "section",
    { class: "stack" },
    isCompact ? text : words.length > 0 && h("h3", {}, t("words")),
    h(WordList, {
      title: t("wordsFor", getDisplayName(nearest)),
      words: words.filter(({ weight }) => weight > 0),
      kind: "for",
      onReveal,
    }),
    h(WordList, {
      title: t("wordsAgainst"),
      words: words.filter(({ weight }) => weight < 0).reverse(),
      kind: "against",
      onReveal,
    }),
    !isCompact && [h(PassageStrip, { passages, onReveal }), text],
    displayedCount < characters &&
      h("p", { class: "muted" }, t("shownPart", formatCount(displayedCount), formatCount(characters))),
  );
}
