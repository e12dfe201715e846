// Deleting results, and the copies of their texts.

import { post, sendDelete } from "./api.js";
import { confirmAction } from "./dialogs.js";
import { t } from "./language.js";
import { notify } from "./notices.js";
import { refresh, serverState } from "./state.js";

// Reports the copies that remain in the library and its history, and offers to delete them.
async function offerToDeleteCopies(copies) {
  const countCopies = (store) => copies.filter((copy) => copy[store].length > 0).length;
  const summary = t("remainingCopies", countCopies("library"), countCopies("history"));
  if (!serverState.server.editable) return notify(`${summary} ${t("copiesNeedEdit")}`, "bad");
  if (!(await confirmAction(`${summary} ${t("confirmDeleteCopies")}`, t("deleteEverywhere")))) return;
  await post("copies/deletion", { keys: copies.map(({ key }) => key) });
  notify(t("copiesDeleted"));
}

// Deletes the results that `filter` selects, if the user confirms `question`. `onDeleted` may leave their view.
export async function deleteResults(question, filter, onDeleted) {
  if (!(await confirmAction(question, t("delete")))) return;
  const { deleted, remaining_copies: copies } = await sendDelete("results", filter);
  notify(t("deleted", deleted));
  if (copies) await offerToDeleteCopies(copies);
  onDeleted?.();
  await refresh();
}

export const deleteResult = ({ result, id }, onDeleted) =>
  deleteResults(t("confirmDelete", id), { results: result }, onDeleted);
