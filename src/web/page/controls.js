// Shared controls and layout.

import { useActionLock } from "./actions.js";
import { formatError, t } from "./language.js";
import { h, useLayoutEffect, useRef, useState } from "./view.js";

const SEARCH_DEBOUNCE_MS = 200;

// `action` applies once. A plain `onClick` is for what is harmless to repeat. A disabled button keeps the focus.
export function Button({ action, onClick, isDisabled = false, ...attributes }) {
  const [runOnce, isRunning] = useActionLock();
  const handler = isDisabled ? null : (onClick ?? (() => runOnce(action)));
  return h("button", {
    type: "button",
    "aria-disabled": isDisabled || isRunning || null,
    onClick: handler,
    ...attributes,
  });
}

export const QuietButton = (properties) => h(Button, { class: "quiet", ...properties });

// `action` receives the fields by name, and the form. While it runs, only other values can be submitted.
export function Form({ action, ...attributes }) {
  const [runOnce] = useActionLock();
  const onSubmit = (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    runOnce(() => action(fields, event.target), JSON.stringify(fields));
  };
  return h("form", { onSubmit, ...attributes });
}

export const Field = ({ label, children }) => h("label", { class: "field" }, h("span", {}, label), children);

export function SearchField({ label, initialValue = "", onSearch }) {
  const [[value, setValue], timer] = [useState(initialValue), useRef()];
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  const onInput = ({ target }) => {
    setValue(target.value);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => onSearch(target.value.trim()), SEARCH_DEBOUNCE_MS);
  };
  return h(Field, { label }, h("input", { type: "search", value, onInput }));
}

// Each option is a `[value, label]`. If `value` is not among them nothing is selected, and a form can't be submitted.
export function Select({ options, value, onSelect, ...attributes }) {
  const isMissing = !options.some(([other]) => other === value);
  return h(
    "select",
    {
      value: isMissing ? "" : value,
      required: isMissing,
      onInput: ({ target }) => onSelect(target.value),
      ...attributes,
    },
    [...(isMissing ? [["", t("choose")]] : []), ...options].map(([key, label]) =>
      h("option", { key, value: key }, label),
    ),
  );
}

export const ShowMore = ({ onClick }) => h("p", { class: "empty" }, h(Button, { onClick }, t("showMore")));

export const ErrorMessage = ({ error }) => h("p", { class: "callout bad", role: "alert" }, formatError(error));

// Renders a resource's data, or else its error or that it is loading.
export const renderResource = ({ data, error }, renderData) =>
  data !== undefined ? renderData(data) : error ? h(ErrorMessage, { error }) : h("p", { class: "muted" }, t("loading"));

// A heading that is a `[label, class]` gives its class to the whole column. `getKey` identifies a row across renders.
export function Table({ headings, rows, renderCells, getKey = (_, index) => index, ...attributes }) {
  const columns = headings.map((heading) => (Array.isArray(heading) ? heading : [heading]));
  const renderRow = (row, rowIndex) =>
    h(
      "tr",
      { key: getKey(row, rowIndex) },
      renderCells(row).map((cell, index) => h("td", { class: columns[index][1] }, cell)),
    );
  const head = h(
    "tr",
    {},
    columns.map(([label, kind]) => h("th", { scope: "col", class: kind }, label)),
  );
  return h("table", attributes, h("thead", {}, head), h("tbody", {}, rows.map(renderRow)));
}

export const MetricList = ({ metrics }) =>
  h(
    "dl",
    { class: "figures" },
    metrics.filter(Boolean).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

export const Meter = ({ fraction }) =>
  h("span", { class: "meter", "aria-hidden": "true" }, h("span", { style: { width: `${100 * fraction}%` } }));

// If it is too long, its start is hidden, unless it is itself the start of a pasted text.
export const FileName = ({ name }) =>
  h("span", { class: name.endsWith("…") ? "name" : "name path", title: name }, h("bdi", {}, name));

// Each link is a `[label, href, isCurrent]`.
export const Tabs = ({ label, links, kind = "tabs" }) =>
  h(
    "nav",
    { class: kind, "aria-label": label },
    links.map(([name, href, isCurrent]) => h("a", { href, "aria-current": isCurrent ? "page" : null }, name)),
  );

// The title of a page about the batch `id`, with a link to the batch's own page.
export const BatchHeading = ({ id, title }) =>
  h("div", { class: "row" }, h("h1", {}, title), h("a", { class: "pushed", href: `#/sort/${id}` }, t("seeSorted")));
