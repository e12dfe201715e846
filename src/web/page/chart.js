// Spectrum charts. Each curve is a `{ label, kind, powers }`, with powers at frequencies from 0 to π.

import { getDisplayName } from "./domains.js";
import { formatDecimal, t } from "./language.js";
import { h, useLayoutEffect, useMemo, useRef, useState } from "./view.js";

const MARGIN = { left: 40, right: 12, top: 26, bottom: 40 };
const TICKS = ["0", "π/4", "π/2", "3π/4", "π"];
const MAX_LABEL_CHARACTERS = 18;

// A shared carrier is labelled with one of the `compared` domains. The background's carrier mirrors the first.
function listCarriers(all, compared, other) {
  const named = new Map();
  for (const line of all) {
    if (line.carrier != null && (!named.has(line.carrier) || compared.includes(line.domain)))
      named.set(line.carrier, line);
  }
  return named.size > 0 ? [...named.values(), { domain: t("other"), carrier: other ?? Math.PI - all[0].carrier }] : [];
}

// Returns round tick values that span the range of `powers`.
function computeTicks(powers) {
  const [low, high] = powers.reduce(([a, b], power) => [Math.min(a, power), Math.max(b, power)], [0, -Infinity]);
  const rawStep = Math.max(high - low, 1e-9) / 4;
  const unit = 10 ** Math.floor(Math.log10(rawStep));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((candidate) => candidate >= rawStep);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(1, Math.ceil(high / step) - first) + 1 }, (_, index) => (first + index) * step);
}

const formatPoints = (powers, x, y) =>
  powers.map((power, bin) => `${x(bin / (powers.length - 1)).toFixed(1)},${y(power).toFixed(1)}`);

function formatSparkline(powers) {
  const [low, high] = [Math.min(...powers), Math.max(...powers)];
  return formatPoints(
    powers,
    (fraction) => 200 * fraction,
    (power) => 27 - (26 * (power - low)) / (high - low || 1),
  ).join(" ");
}

export function Sparkline({ powers }) {
  const frame = { class: "sparkline", viewBox: "0 0 200 28", preserveAspectRatio: "none", "aria-hidden": "true" };
  return h("svg", frame, h("polyline", { class: "library", points: useMemo(() => formatSparkline(powers), [powers]) }));
}

// Labels `compared` and the strongest lines, and omits labels that would overlap.
function renderCarrierLabels(curves, carriers, compared, x, width) {
  const getPower = (powers, carrier) => powers[Math.round((carrier / Math.PI) * (powers.length - 1))];
  const lines = carriers.map((line) => ({ ...line, power: getPower(curves[0].powers, line.carrier) }));
  lines.sort((a, b) => compared.includes(b.domain) - compared.includes(a.domain) || b.power - a.power);
  const peakPower = Math.max(...lines.map(({ power }) => power));
  const placed = [];
  for (const { domain, carrier, power } of lines) {
    const letters = [...getDisplayName(domain)];
    const label = letters.slice(0, MAX_LABEL_CHARACTERS).join("") + (letters.length > MAX_LABEL_CHARACTERS ? "…" : "");
    const halfWidth = [...label].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 6.5 : 3.6), 4);
    const middle = Math.min(Math.max(x(carrier / Math.PI), halfWidth), width - halfWidth);
    const isVisible = lines.length <= 8 || compared.includes(domain) || power > 0.08 * peakPower;
    if (isVisible && placed.every((other) => Math.abs(other.middle - middle) > other.halfWidth + halfWidth)) {
      placed.push({ label, middle, halfWidth, kind: compared.includes(domain) ? "compared" : null });
    }
  }
  return placed.map(({ label, middle, kind }) => h("text", { x: middle, y: 14, class: kind }, label));
}

function renderImage(curves, carriers, compared, { width, height }, x, cursorFraction) {
  const [values, bottom] = [computeTicks(curves.flatMap(({ powers }) => powers)), height - MARGIN.bottom];
  const y = (power) => bottom - ((power - values[0]) / (values.at(-1) - values[0])) * (bottom - MARGIN.top);
  const lines = curves.map(({ powers }) => formatPoints(powers, x, y));
  const areaPoints = [...lines[0], ...(lines[1]?.toReversed() ?? [`${x(1)},${bottom}`, `${x(0)},${bottom}`])];
  const renderVerticalLine = (fraction, kind) =>
    h("line", { class: kind, x1: x(fraction), x2: x(fraction), y1: MARGIN.top, y2: bottom });
  return h(
    "svg",
    { width, height, "aria-hidden": "true" },
    carriers.length < width / 8 && carriers.map(({ carrier }) => renderVerticalLine(carrier / Math.PI, "grid")),
    values.map((value) => [
      h("line", { class: "grid", x1: x(0), x2: x(1), y1: y(value), y2: y(value) }),
      h("text", { class: "level", x: MARGIN.left - 8, y: y(value) + 4 }, String(+value.toPrecision(3))),
    ]),
    TICKS.map((label, index) => h("text", { x: x(index / 4), y: bottom + 17 }, label)),
    h("text", { x: x(0.5), y: height - 4 }, t("frequency")),
    h("polygon", { class: lines.length > 1 ? "between" : "under", points: areaPoints.join(" ") }),
    curves.map(({ kind }, index) => h("polyline", { class: kind, points: lines[index].join(" ") })).reverse(),
    renderCarrierLabels(curves, carriers, compared, x, width),
    renderVerticalLine(cursorFraction, "cursor"),
  );
}

// The values at one frequency bin, beside the cursor at `cursorX`.
function Tooltip({ curves, carriers, bin, fraction, cursorX }) {
  const element = useRef();
  useLayoutEffect(() => {
    const { offsetWidth, parentElement, style } = element.current;
    const preferredLeft = fraction < 0.5 ? cursorX + 14 : cursorX - 14 - offsetWidth;
    style.left = `${Math.max(0, Math.min(preferredLeft, parentElement.clientWidth - offsetWidth))}px`;
  }, [cursorX]);
  const getDistance = ({ carrier }) => Math.abs(carrier - fraction * Math.PI);
  const line = carriers.reduce(
    (nearest, next) => (getDistance(next) < getDistance(nearest) ? next : nearest),
    carriers[0],
  );
  const renderValue = ({ label, kind, powers }) =>
    h(
      "div",
      { class: "row" },
      h("span", { class: `key ${kind}` }, label),
      h("b", { class: "pushed" }, formatDecimal(powers[bin])),
    );
  return h(
    "div",
    { ref: element, class: "tip", role: "status" },
    h("strong", {}, line && `${getDisplayName(line.domain)} · `, `ω = ${formatDecimal(fraction * Math.PI)}`),
    curves.map(renderValue),
  );
}

// `compared` lists the domains to emphasise. `domains` has each domain's carrier.
export function SpectrumChart({ curves, compared, domains, otherCarrier }) {
  const [plot, [size, setSize], [chosenBin, setBin]] = [useRef(), useState({ width: 0 }), useState(null)];
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    observer.observe(plot.current);
    return () => observer.disconnect();
  }, []);
  const [carriers, { powers }] = [listCarriers(domains, compared, otherCarrier), curves[0]];
  const lastBin = powers.length - 1;
  const bin = Math.min(Math.max(Math.round(chosenBin ?? powers.indexOf(Math.max(...powers))), 0), lastBin);
  const x = (fraction) => MARGIN.left + fraction * (size.width - MARGIN.left - MARGIN.right);
  const onPointerMove = ({ clientX }) =>
    setBin((lastBin * (clientX - plot.current.getBoundingClientRect().left - x(0))) / (x(1) - x(0)));
  const onKeyDown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -lastBin, End: lastBin }[event.key];
    if (!step) return;
    event.preventDefault();
    setBin(bin + step * (event.shiftKey ? lastBin / (carriers.length || 32) : 1));
  };
  const keys = [...curves, ...(curves.length > 1 ? [{ label: t("area"), kind: "between" }] : [])];
  const handlers = { onPointerMove, onPointerDown: onPointerMove, onKeyDown };
  return h(
    "figure",
    {},
    h(
      "div",
      { ref: plot, class: "plot", tabindex: 0, role: "group", "aria-label": t("chartHelp"), ...handlers },
      size.width > 0 && [
        renderImage(curves, carriers, compared, size, x, bin / lastBin),
        h(Tooltip, { curves, carriers, bin, fraction: bin / lastBin, cursorX: x(bin / lastBin) }),
      ],
    ),
    h(
      "figcaption",
      { class: "row" },
      keys.map(({ label, kind }) => h("span", { class: `key ${kind}` }, label)),
    ),
  );
}
