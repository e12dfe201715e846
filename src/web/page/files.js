// Document input: drag and drop, file pickers and pasting. A source is a `{ name, file }` or a `{ name, text }`.

import { Button, Field, Form } from "./controls.js";
import { t } from "./language.js";
import { notifyError } from "./notices.js";
import { serverState } from "./state.js";
import { h, update, useRef } from "./view.js";

const MAX_NAME_CHARACTERS = 40;
const OPTION_NAMES = {
  text_column: "textColumn",
  id_column: "idColumn",
  label_column: "labelColumn",
  label_separator: "labelSeparator",
};

// The same hidden and system files that the command line skips.
const isIgnored = (path) => /(^|\/)(\.|~\$|__MACOSX(\/|$)|Thumbs\.db$|desktop\.ini$)/i.test(path);

async function listFiles(entry) {
  if (entry.isFile) {
    return [{ name: entry.fullPath.slice(1), file: await new Promise((...callbacks) => entry.file(...callbacks)) }];
  }
  const [reader, fileLists] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((...callbacks) => reader.readEntries(...callbacks));
    if (entries.length === 0) return fileLists.flat().sort((a, b) => a.name.localeCompare(b.name));
    fileLists.push(...(await Promise.all(entries.filter(({ name }) => !isIgnored(name)).map(listFiles))));
  }
}

async function listDroppedFiles({ items }) {
  const lists = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? listFiles(entry) : [{ name: file.name, file }];
    });
  return (await Promise.all(lists)).flat();
}

export function FilePicker({ label, onSources, isDirectory = false, allowsMultiple = true, kind }) {
  const input = useRef();
  const onChange = ({ target }) => {
    const files = [...target.files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
    onSources(files.filter(({ name }) => !isDirectory || !isIgnored(name.replace(/^[^/]*\//, ""))));
    target.value = "";
  };
  return [
    h(Button, { class: kind, onClick: () => input.current.click() }, label),
    h("input", {
      ref: input,
      type: "file",
      multiple: allowsMultiple,
      webkitdirectory: isDirectory,
      hidden: true,
      onChange,
    }),
  ];
}

// With the class `everywhere`, it also receives drops anywhere else on the page.
export const DropTarget = ({ kind = "", onSources, children }) =>
  h("div", { class: `drop ${kind}`, onsources: ({ detail }) => onSources(detail) }, children);

export const DropZone = ({ title, onSources, kind, allowsDirectories = false }) =>
  h(
    DropTarget,
    { kind, onSources },
    h("strong", {}, title),
    h("p", { class: "muted" }, t("formats", serverState.server.max_upload_bytes >> 20)),
    h(
      "div",
      { class: "row" },
      h(FilePicker, { label: t("chooseFiles"), onSources, kind: "primary" }),
      allowsDirectories && h(FilePicker, { label: t("chooseFolder"), onSources, isDirectory: true }),
    ),
  );

// The properties of an input that edits `draft[name]`. A draft outside the component survives navigation.
export const bindDraft = (draft, name) => ({
  name,
  value: draft[name] ?? "",
  onInput: ({ target }) => {
    draft[name] = target.value;
    update();
  },
});

// `onSources` resolves after the upload. The text is cleared only if that succeeds.
export function PasteForm({ label, submitLabel, onSources, draft }) {
  const submit = () => {
    const { text } = draft;
    const start = [
      ...text
        .trim()
        .slice(0, 4 * MAX_NAME_CHARACTERS)
        .replace(/\s+/g, " "),
    ];
    const name = start.slice(0, MAX_NAME_CHARACTERS).join("") + (start.length > MAX_NAME_CHARACTERS ? "…" : "");
    return name && onSources([{ name, text, onSent: () => draft.text === text && (draft.text = "") }]);
  };
  const onKeyDown = ({ key, ctrlKey, metaKey, target }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) target.form.requestSubmit();
  };
  return h(
    Form,
    { class: "stack", action: submit },
    h(Field, { label }, h("textarea", { rows: 3, required: true, onKeyDown, ...bindDraft(draft, "text") })),
    h("div", { class: "row end" }, h("button", {}, submitLabel)),
  );
}

// The request parameters of a `TableOptions` draft.
export const readTableOptions = (draft) =>
  Object.fromEntries(Object.entries(draft).map(([name, value]) => [name, value.trim()]));

// Values that are set stay visible in the summary.
export function TableOptions({ draft, hasLabels = false }) {
  const names = Object.keys(OPTION_NAMES).slice(0, hasLabels ? 4 : 2);
  const values = names.map((name) => draft[name]?.trim()).filter(Boolean);
  const clear = () => {
    names.forEach((name) => delete draft[name]);
    update();
  };
  const renderField = (name) =>
    h(
      Field,
      { label: t(OPTION_NAMES[name]) },
      h("input", { placeholder: name === "label_separator" ? "" : t("automatic"), ...bindDraft(draft, name) }),
    );
  return h(
    "details",
    { open: useRef(values.length > 0).current },
    h(
      "summary",
      {},
      t("tables"),
      values.map((value) => [" ", h("span", { class: "badge" }, value)]),
    ),
    h("div", { class: "options" }, names.map(renderField)),
    values.length > 0 && h(Button, { class: "quiet", onClick: clear }, t("clear")),
  );
}

// These listen on the window, because a drop outside a zone would navigate to the file.
const findZone = ({ target }) => target.closest?.(".drop") ?? document.querySelector(".drop.everywhere");
const hasFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = findZone(event) ? "copy" : "none";
  findZone(event)?.classList.add("over");
});
addEventListener("dragleave", (event) => findZone(event)?.classList.remove("over"));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  const zone = findZone(event);
  zone?.classList.remove("over");
  listDroppedFiles(event.dataTransfer).then(
    (detail) => zone?.dispatchEvent(new CustomEvent("sources", { detail })),
    notifyError,
  );
});
