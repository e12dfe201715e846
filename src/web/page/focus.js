// Keeps the focus near the user's position when the focused control is removed.

const CONTROLS = "a[href], button";

// `focused` may be in a dialog or a notice. `fallbacks` belong to the last focused control of the page itself.
let [focused, fallbacks] = [null, []];

// The control itself, its counterparts in the following and then the preceding rows, and its ancestors.
function listFallbacks(control) {
  const row = control.closest("li, tr");
  const rows = [...(row?.parentElement.children ?? [])];
  const [rowIndex, controlIndex] = [rows.indexOf(row), [...(row?.querySelectorAll(CONTROLS) ?? [])].indexOf(control)];
  const findCounterpart = (other) => () => {
    const controls = [...other.querySelectorAll(CONTROLS)];
    return controls[controlIndex] ?? controls.at(-1);
  };
  const ancestors = [];
  for (let ancestor = control.parentElement; ancestor.closest("main"); ancestor = ancestor.parentElement)
    ancestors.push(ancestor);
  const neighbours = [...rows.slice(rowIndex + 1), ...rows.slice(0, rowIndex).reverse()];
  return [() => control, ...neighbours.map(findCounterpart), ...ancestors.map((ancestor) => () => ancestor)];
}

export function moveFocus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

function restoreFocus(mutations) {
  const hadFocus = (node) => node.contains(focused);
  if (
    document.activeElement !== document.body ||
    !mutations.some(({ removedNodes }) => [...removedNodes].some(hadFocus))
  )
    return;
  const findTarget = fallbacks.find((find) => find()?.isConnected);
  moveFocus(findTarget?.() ?? document.querySelector("main"));
}

addEventListener("focusin", ({ target }) => {
  focused = target;
  if (target.closest?.("main")) fallbacks = listFallbacks(target);
});
new MutationObserver(restoreFocus).observe(document.body, { childList: true, subtree: true });
