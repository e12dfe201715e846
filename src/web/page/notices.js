// Transient messages at the top of the page.

import { formatError, t } from "./language.js";
import { h, update } from "./view.js";

const DURATIONS_MS = { plain: 4000, other: 9000 };
const MAX_SHOWN_NOTES = 10;

// The notice of each kind.
const notices = new Map();
let [noticeCount, shownNotes] = [0, []];

// Replaces any previous notice of the same `kind`. Returns a function that removes the notice.
export function notify(content, kind = "plain") {
  const notice = h("p", { key: noticeCount++, class: `notice ${kind}` }, content);
  const remove = () => notices.get(kind) === notice && notices.delete(kind) && update();
  notices.set(kind, notice);
  setTimeout(remove, DURATIONS_MS[kind] ?? DURATIONS_MS.other);
  update();
  return remove;
}

export const notifyError = (error) => notify(formatError(error), "bad");

// Each upload's notes join those that are still shown.
export function showReaderNotes(notes) {
  if (notes.length === 0) return;
  shownNotes = [...(notices.has("note") ? shownNotes : []), ...notes].slice(-MAX_SHOWN_NOTES);
  notify([t("readerNotes"), shownNotes.map((note) => h("span", { class: "line", lang: "en" }, note))], "note");
}

export const Notices = () => h("div", { id: "notices", "aria-live": "polite" }, [...notices.values()]);
