// Each history entry stores its view's state and scroll position, so both survive a reload and the Back button.

import { moveFocus } from "./focus.js";
import { waitUntilLoaded } from "./state.js";
import { update, useState } from "./view.js";

const SCROLL_DEBOUNCE_MS = 100;

let scrollTimer = null;

const saveViewState = (values) => history.replaceState({ ...history.state, ...values }, "");

// Like `useState`, for a value that belongs to the current history entry.
export function useViewState(name, initialValue) {
  const [value, setValue] = useState(history.state?.[name] ?? initialValue);
  const saveValue = (newValue) => {
    saveViewState({ [name]: newValue });
    setValue(newValue);
  };
  return [value, saveValue];
}

// The hash that the current entry was opened from, if any.
export const getReferrer = () => history.state?.referrer;

// Renders the current entry, and restores its scroll position and the focus on the link that left it.
export async function showEntry(referrer) {
  const [{ top = 0, link } = {}, { hash }] = [history.state ?? undefined, location];
  if (history.state === null) saveViewState({ referrer });
  await update();
  scrollTo(0, 0);
  const title = document.querySelector("h1");
  if (title && referrer !== undefined) moveFocus(title);
  await waitUntilLoaded();
  if (hash !== location.hash) return;
  if (top > 0) scrollTo(0, top);
  [...document.querySelectorAll("main a")].find((other) => other.hash === link)?.focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(() => saveViewState({ top: scrollY }), SCROLL_DEBOUNCE_MS);
});
addEventListener("beforeunload", () => saveViewState({ top: scrollY }));
addEventListener(
  "click",
  ({ target }) => target.closest("a") && saveViewState({ top: scrollY, link: target.closest("a").hash }),
);
