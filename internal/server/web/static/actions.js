// Elements name what they do in data-action and hold no listeners, so an update may reuse any of them.

import { h, part } from "./dom.js";

const noticeLife = 8000;

/** @type {Map<string, (source: HTMLElement) => unknown>} */
const actions = new Map();

/**
 * Says what a button does when it is pressed, or a form when it is sent.
 * @param {string} name
 * @param {(source: HTMLElement) => unknown} run
 */
export function action(name, run) {
  actions.set(name, run);
}

/**
 * @param {HTMLElement} form
 * @param {string} name
 */
export function field(form, name) {
  return String(new FormData(/** @type {HTMLFormElement} */ (form)).get(name) ?? "").trim();
}

/**
 * Tells the reader how an action went.
 * @param {string} text
 * @param {"green" | "amber" | "red"} tone
 */
export function notify(text, tone = "green") {
  const notice = h(`p.${tone}`, {}, text);
  part("notice").replaceChildren(notice);
  setTimeout(() => notice.remove(), tone === "green" ? noticeLife : 3 * noticeLife);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @type {WeakSet<HTMLElement>} */
const busy = new WeakSet();

for (const [type, selector] of [["click", "button[data-action]"], ["submit", "form[data-action]"]]) {
  document.addEventListener(type, async (event) => {
    const source = event.target instanceof Element ? event.target.closest(selector) : null;
    if (!(source instanceof HTMLElement)) return;
    event.preventDefault();
    if (busy.has(source)) return;
    busy.add(source);
    try {
      await actions.get(source.dataset.action ?? "")?.(source);
    } catch (error) {
      notify(messageOf(error), "red");
    } finally {
      busy.delete(source);
    }
  });
}
