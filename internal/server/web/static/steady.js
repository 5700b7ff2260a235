// A press must record what the reader aimed at. When an answered question leaves a list, the next one
// slides under the pointer. So a button with data-steady takes no second click of a double click, and no
// click just after it has moved.

import { notify } from "./actions.js";

const settling = 700;
const slack = 8; // pixels

/** @returns {Map<Element, DOMRect>} */
function places() {
  return new Map([...document.querySelectorAll("[data-steady]")].map((button) => [button, button.getBoundingClientRect()]));
}

/**
 * Changes the page, and marks the buttons that appear or move with a ring that fades.
 * @param {() => void} change
 */
export function steadily(change) {
  const before = places();
  change();
  for (const [button, now] of places()) {
    const was = before.get(button);
    if (!was || Math.hypot(now.x - was.x, now.y - was.y) > slack) button.animate({ boxShadow: ["0 0 0 3px var(--rule)", "none"] }, settling);
  }
}

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("[data-steady]") : null;
  // The keyboard's clicks have no count, and its focus moves with the button.
  if (!button || event.detail === 0 || (event.detail === 1 && button.getAnimations().length === 0)) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.detail === 1) notify("That button had only just moved there, so it did nothing. Check that it is the one you mean, and press it again.", "amber");
}, { capture: true });
