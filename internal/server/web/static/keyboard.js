import { action } from "./actions.js";
import { part } from "./dom.js";
import { switchTheme } from "./theme.js";

function showKeys() {
  /** @type {HTMLDialogElement} */ (part("keys")).showModal();
}

/** @param {1 | -1} step */
function moveRow(step) {
  const stops = [...part("view").querySelectorAll(".rows > li")].filter((row) => row.querySelector("a, button"));
  const at = stops.findIndex((row) => row.contains(document.activeElement));
  const next = stops[Math.min(stops.length - 1, Math.max(0, at + step))];
  /** @type {HTMLElement | undefined} */ (next?.querySelector("a, button"))?.focus();
}

/** @type {Record<string, () => void>} */
const shortcuts = {
  "/": () => /** @type {HTMLInputElement} */ (part("search")).select(),
  "?": showKeys,
  j: () => moveRow(1),
  k: () => moveRow(-1),
  a: () => part("view").querySelector("textarea")?.focus(),
  t: switchTheme,
};

action("keys", showKeys);
action("skip", () => part("view").focus());

addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
  if (isComposing || document.querySelector("dialog[open]")) return;
  if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) {
    if (key === "Escape") target.blur();
    if (key === "Enter" && (ctrlKey || metaKey)) {
      event.preventDefault();
      target.form?.requestSubmit();
    }
    return;
  }
  const tab = part("tabs").querySelectorAll("a")[Number(key) - 1];
  const run = tab ? () => tab.click() : shortcuts[key];
  if (!run || ctrlKey || metaKey || altKey) return;
  event.preventDefault();
  if (key === "/") part("search").focus();
  run();
});
