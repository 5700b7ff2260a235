import { action, field } from "../actions.js";
import { request } from "../api.js";
import { h, part, update } from "../dom.js";
import { switchTheme } from "../theme.js";

/** @typedef {{replace(page: Document): void, select(id: string): void, searchBeyond(search: (words: string) => void): void}} RecordViewer */
/** @typedef {Window & typeof globalThis & {recordViewer?: RecordViewer}} ViewerWindow */

/** @type {WeakMap<Element, {loaded: Promise<ViewerWindow>, tag: string}>} */
const frames = new WeakMap();
let selected = "";

function selectionLinks() {
  return /^[ain]\d+$/.test(selected) && [h("a", { href: `#/${selected}` }, `Task page of ${selected}`), h("a", { href: `#/lineage?focus=${selected}` }, `Lineage of ${selected}`)];
}

/**
 * @param {string} focus
 * @param {string} select
 */
function addressOf(focus, select = "") {
  const query = String(new URLSearchParams(Object.entries({ focus, select }).filter(([, value]) => value)));
  return `#/lineage${query && "?"}${query}`;
}

/**
 * Waits for a new frame's viewer, and joins it to the page.
 * @param {HTMLIFrameElement} frame
 */
async function open(frame) {
  const viewer = /** @type {ViewerWindow} */ (frame.contentWindow);
  await new Promise((resolve) => {
    frame.addEventListener("load", resolve, { once: true });
    // A frame that is removed first never loads.
    addEventListener("hashchange", resolve, { once: true });
  });
  if (!frame.isConnected) return viewer;
  viewer.addEventListener("recordselect", (event) => {
    selected = /** @type {CustomEvent<string>} */ (event).detail;
    update(part("selection"), selectionLinks());
    history.replaceState(history.state, "", addressOf(frame.dataset.key ?? "", selected));
  });
  viewer.recordViewer?.searchBeyond((words) => (location.hash = addressOf(words)));
  // A frame follows the colour scheme of the page around it.
  viewer.addEventListener("recordtheme", (event) => {
    event.preventDefault();
    switchTheme();
  });
  return viewer;
}

/**
 * @param {string} focus
 * @param {string} select the id that the address names
 */
async function draw(focus, select) {
  const frame = /** @type {HTMLIFrameElement} */ (part("viewer"));
  const state = frames.get(frame) ?? { loaded: open(frame), tag: "" };
  frames.set(frame, state);
  const response = await request(`page/lineage?${new URLSearchParams({ focus })}`, { headers: { "If-None-Match": state.tag } });
  if (response.status === 304) return;
  const [page, viewer] = await Promise.all([response.text(), state.loaded]);
  if (!frame.isConnected || !viewer.recordViewer) return;
  // The frame's parser works under the viewer's own content security policy.
  viewer.recordViewer.replace(new viewer.DOMParser().parseFromString(page, "text/html"));
  if (!state.tag) viewer.recordViewer.select(select);
  state.tag = response.headers.get("ETag") ?? "";
  frame.parentElement?.classList.add("drawn");
}

/**
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function lineageView({ query }) {
  const focus = query.get("focus") ?? "";
  const frame = document.getElementById("viewer");
  const same = frame?.dataset.key === focus;
  if (!same) selected = "";
  return {
    title: focus ? `Lineage of ${focus}` : "Lineage",
    nodes: [
      h("form.toolbar", { "data-action": "focus" },
        h("input", { name: "focus", value: focus, placeholder: "An id, name or digest", "aria-label": "What to show the lineage of", autocomplete: "off", spellcheck: "false" }),
        h("button", {}, "Show"), focus && h("a", { href: "#/lineage" }, "Everything"), h("span", { id: "selection" }, selectionLinks())),
      h(same && frames.get(frame)?.tag ? "div.panel.viewer.drawn" : "div.panel.viewer", {}, h("iframe", { id: "viewer", src: "viewer", title: "Lineage", "data-key": focus })),
    ],
    shown: () => draw(focus, query.get("select") ?? ""),
  };
}

action("focus", (form) => {
  location.hash = addressOf(field(form, "focus"));
});
