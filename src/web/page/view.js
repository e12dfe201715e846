// Rendering. The whole page is a function of its state, and strings only become text nodes.

import { h, render } from "./vendor/preact.js";

export { Fragment, h } from "./vendor/preact.js";
export { useLayoutEffect, useMemo, useRef, useState } from "./vendor/hooks.js";

let Root = null;

// Runs one call at a time. Each call resolves after a run that started no earlier than the call.
export function coalesceCalls(run) {
  let [last, queued] = [Promise.resolve(), null];
  const start = () => {
    queued = null;
    return run();
  };
  return () => (queued ??= last = last.then(start, start));
}

// Renders the page again. Call it after a change to any state outside a component.
export const update = coalesceCalls(() => render(h(Root), document.getElementById("app")));

export function mount(component) {
  Root = component;
  update();
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
