// Modal dialogs. They are rendered with the page, so their content follows the server too.

import { ClickGuard, extendGuard, guardLastPress } from "./actions.js";
import { Field } from "./controls.js";
import { t } from "./language.js";
import { h, update, useLayoutEffect, useRef } from "./view.js";

const dialogs = new Set();

// Resolves to the form's fields by name, or to null if the user cancels. With no `submitLabel` it can only be closed.
export function openDialog(renderContent, { submitLabel, label = submitLabel, kind = "primary", isWide = false }) {
  return new Promise((resolve) => {
    dialogs.add({ renderContent, submitLabel, label, kind, isWide, resolve });
    update();
  });
}

function closeDialog(dialog, fields = null) {
  if (!dialogs.delete(dialog)) return;
  // A native close returns the focus to the control that opened the dialog.
  dialog.element?.close();
  guardLastPress();
  dialog.resolve(fields);
}

export const cancelDialogs = () => dialogs.forEach((dialog) => closeDialog(dialog));

export const confirmAction = (message, submitLabel, kind = "danger") =>
  openDialog(() => h("p", {}, message), { submitLabel, kind });

// Resolves to the entered text, or to null. `listSuggestions` supplies its autocompletion.
export async function promptText(label, submitLabel, { value = "", required = true, listSuggestions = () => [] } = {}) {
  const attributes = {
    name: "text",
    defaultValue: value,
    required,
    list: "suggestions",
    maxlength: 10_000,
    autocomplete: "off",
  };
  const renderContent = () => [
    h(Field, { label }, h("input", attributes)),
    h(
      "datalist",
      { id: "suggestions" },
      listSuggestions().map((suggestion) => h("option", { key: suggestion, value: suggestion })),
    ),
  ];
  return (await openDialog(renderContent, { submitLabel }))?.text.trim() ?? null;
}

function Dialog({ dialog }) {
  const [{ renderContent, submitLabel, label, kind, isWide }, element] = [dialog, useRef()];
  useLayoutEffect(() => {
    dialog.element = element.current;
    dialog.element.showModal();
    dialog.element.querySelector("input")?.select();
    extendGuard();
  }, []);
  const onClose = () => closeDialog(dialog);
  const onSubmit = (event) => {
    event.preventDefault();
    closeDialog(dialog, Object.fromEntries(new FormData(event.target)));
  };
  const buttons = h(
    "div",
    { class: "row end" },
    h("button", { type: "button", onClick: onClose }, t(submitLabel ? "cancel" : "close")),
    submitLabel && h("button", { class: kind }, submitLabel),
  );
  return h(
    "dialog",
    { ref: element, class: isWide ? "reader" : null, "aria-label": label, onClose },
    h("form", { onSubmit }, renderContent(), buttons),
    // Everything outside a modal dialog is inert.
    h(ClickGuard),
  );
}

export const Dialogs = () => [...dialogs].map((dialog) => h(Dialog, { key: dialog, dialog }));
