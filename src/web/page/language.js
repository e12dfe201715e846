// Localised strings and number formats.

import chinese from "./chinese.js";
import english from "./english.js";
import errorMessages from "./errors.js";

const LANGUAGES = { en: english, "zh-CN": chinese };
const preferred = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh-CN" : "en");

export let language = Object.hasOwn(LANGUAGES, preferred) ? preferred : "en";

export function switchLanguage() {
  language = language === "en" ? "zh-CN" : "en";
  localStorage.setItem("language", language);
}

export function t(key, ...values) {
  const phrase = LANGUAGES[language].phrases[key];
  return typeof phrase === "function" ? phrase(...values) : phrase;
}

// `report` is an error row or a thrown error. Falls back to its message if the code is unknown, as in results from an
// earlier release.
export function formatError(report) {
  if (report.phrase) return t(report.phrase, ...(report.values ?? []));
  const [template, parameters] = [errorMessages[language][report.error_code], report.error_parameters];
  if (!template) return report.error ?? report.message;
  const message = typeof template === "function" ? template(parameters) : template;
  return parameters.location ? `${parameters.location}: ${message}` : message;
}

export const getPlotLanguage = () => language.slice(0, 2);

export const formatCount = (number) => number.toLocaleString(language);
export const formatDecimal = (number, digits = 3) => number?.toFixed(digits) ?? "–";
// Rounds down, so that a probability below 1 never shows as 100%.
export const formatPercent = (fraction) => (fraction == null ? "–" : `${Math.floor(100 * fraction + 1e-9)}%`);
export const formatEstimate = (fraction, interval) =>
  interval
    ? `${formatPercent(fraction)} (${Math.floor(100 * interval[0])}–${Math.ceil(100 * interval[1])})`
    : formatPercent(fraction);
export const formatTime = (time) =>
  new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
