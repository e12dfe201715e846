// Makes every action apply once, and to what the user saw.
//
// An action changes what lies under the pointer or the focus. So the click or key press that started it is ignored
// if it is repeated while the action runs, or within `REPEAT_INTERVAL_MS` of its end. Other input is not affected.

import { notifyError } from "./notices.js";
import { h, update, useMemo } from "./view.js";

// Longer than the gap in a double click, and shorter than the time needed to read anything.
export const REPEAT_INTERVAL_MS = 300;
const MODIFIER_KEYS = ["Alt", "Control", "Meta", "Shift"];

// A press is a `{ key }` or an `{ x, y }`. `guard` holds the press whose repetition is ignored.
let [lastPress, lastAction, guard] = [null, null, null];

// A dialog waits for the user, so its action does not count as running.
const isGuarding = () =>
  guard !== null && (guard.timer !== null || (guard.action.isRunning && !document.querySelector("dialog[open]")));

// Restarts the interval. Call it when the view has changed.
export function extendGuard() {
  // The timer belongs to this guard, even if another has replaced it by then.
  const extended = guard;
  if (!extended) return;
  clearTimeout(extended.timer);
  extended.timer = setTimeout(() => {
    extended.timer = null;
    update();
  }, REPEAT_INTERVAL_MS);
}

// Guards against a repetition of the last press, on behalf of the last action.
export function guardLastPress() {
  guard = lastPress && { press: lastPress, action: lastAction, timer: null };
  extendGuard();
  update();
}

// Shows an error as a notice.
export async function runAction(run) {
  const action = (lastAction = { isRunning: true });
  guardLastPress();
  try {
    await run();
  } catch (error) {
    notifyError(error);
  }
  action.isRunning = false;
  if (guard?.action === action) extendGuard();
}

// Returns a function that runs an action unless one with its `key` is running, and whether any is.
export function useActionLock() {
  const runningKeys = useMemo(() => new Set(), []);
  const runOnce = async (run, key) => {
    if (runningKeys.has(key)) return;
    runningKeys.add(key);
    await runAction(run);
    runningKeys.delete(key);
    update();
  };
  return [runOnce, runningKeys.size > 0];
}

// An invisible element under the pointer, which takes the repeated click.
export function ClickGuard() {
  if (!isGuarding() || "key" in guard.press) return null;
  const onMouseDown = (event) => {
    event.preventDefault();
    extendGuard();
  };
  return h("div", {
    class: "click-guard",
    style: { left: `${guard.press.x}px`, top: `${guard.press.y}px` },
    onMouseDown,
  });
}

function recordPress(press) {
  lastPress = press;
  if (guard) update();
  guard = null;
}

function handleKeyDown(event) {
  if (MODIFIER_KEYS.includes(event.key)) return;
  if (guard && event.key === guard.press.key && (event.repeat || isGuarding())) {
    event.preventDefault();
    event.stopImmediatePropagation();
    extendGuard();
  } else recordPress({ key: event.key });
}

addEventListener("keydown", handleKeyDown, true);
addEventListener("mousedown", ({ target, x, y }) => target.matches(".click-guard") || recordPress({ x, y }), true);
// Not in the capture phase, where rendering would reset the control before its handler has read it.
addEventListener("input", () => recordPress(null));
