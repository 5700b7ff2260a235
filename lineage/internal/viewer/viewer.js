import { Camera } from "./camera.js";
import { Graph, isLost, reach } from "./graph.js";
import { Overview } from "./overview.js";
import { describe } from "./record.js";

const zoomStep = 1.4;
const panStep = 80;
const darkScheme = "(prefers-color-scheme: dark)";

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

function readGraph() {
  return new Graph(JSON.parse(part("graph").textContent ?? ""), part("stage"));
}

/** Joins the page's controls to the graph: selection, search, failed work and keys. */
class Viewer {
  #stage = part("stage");
  #search = /** @type {HTMLInputElement} */ (part("search"));
  #showLost = /** @type {HTMLInputElement} */ (part("show-lost"));
  #graph = readGraph();
  #overview = new Overview(this.#stage, this.#graph);
  #camera = new Camera(this.#stage, (view, scale) => this.#overview.show(view, scale));
  /** @type {import("./graph.js").Item | undefined} */
  #selected;
  /** @type {import("./graph.js").Item[]} */
  #matches = [];

  constructor() {
    this.#stage.addEventListener("click", (event) => {
      const shape = event.target instanceof Element ? event.target.closest(".node") : null;
      if (this.#camera.dragged) return;
      if (this.#overview.sketching) this.#go(this.#overview.nearest(event));
      else this.#select(this.#graph.items.get(shape?.getAttribute("data-id") ?? ""));
    });
    this.#search.addEventListener("input", () => {
      this.#select(undefined);
      this.#filter();
    });
    this.#showLost.addEventListener("change", () => this.#filter());
    part("zoom-in").addEventListener("click", () => this.#camera.zoom(zoomStep));
    part("zoom-out").addEventListener("click", () => this.#camera.zoom(1 / zoomStep));
    part("fit").addEventListener("click", () => this.#camera.fit());
    part("theme").addEventListener("click", () => this.#switchTheme());
    matchMedia(darkScheme).addEventListener("change", () => this.#camera.refresh());
    addEventListener("keydown", (event) => {
      const action = event.ctrlKey || event.metaKey || event.altKey || event.isComposing ? undefined : this.#actionFor(event);
      if (action) event.preventDefault();
      action?.();
    });
    addEventListener("hashchange", () => this.#followAddress());
    this.#filter();
    this.#followAddress();
  }

  /**
   * Shows the graph of another such page, keeping the view, the search and the selection.
   * @param {Document} page
   */
  replace(page) {
    for (const id of ["caption", "stage", "legend", "graph"]) {
      part(id).replaceChildren(...(page.getElementById(id)?.childNodes ?? []));
    }
    this.#graph = readGraph();
    this.#overview = new Overview(this.#stage, this.#graph);
    this.#select(this.#graph.items.get(this.#selected?.node.id ?? ""));
    this.#filter();
  }

  #followAddress() {
    const item = this.#graph.items.get(location.hash.slice(1));
    if (item) this.#go(item);
  }

  /** @param {import("./graph.js").Item} item */
  #isShown(item) {
    return this.#showLost.checked || !isLost(item);
  }

  #filter() {
    const lost = [...this.#graph.items.values()].filter(isLost).length;
    this.#stage.classList.toggle("hiding", !this.#showLost.checked);
    part("lost-count").textContent = this.#showLost.checked ? `(${lost})` : `(${lost} hidden)`;
    if (this.#selected && !this.#isShown(this.#selected)) this.#select(undefined);

    for (const item of this.#matches) item.shape.classList.remove("match");
    this.#matches = this.#graph.search(this.#search.value).filter((item) => this.#isShown(item));
    for (const item of this.#matches) item.shape.classList.add("match");
    const searching = this.#search.value.trim() !== "";
    this.#stage.classList.toggle("searching", searching);
    part("found").textContent = searching ? `${this.#matches.length} found` : "";
    this.#camera.refresh();
  }

  /** @param {import("./graph.js").Item | undefined} item */
  #select(item) {
    this.#selected = item;
    const ancestors = item ? reach(item, "above") : new Set();
    const descendants = item ? reach(item, "below") : new Set();
    for (const other of this.#graph.items.values()) {
      other.shape.classList.toggle("selected", other === item);
      other.shape.classList.toggle("lit", ancestors.has(other) || descendants.has(other));
    }
    for (const arrow of this.#graph.arrows) {
      arrow.shape.classList.toggle("lit", ancestors.has(arrow.to) || descendants.has(arrow.from));
    }
    this.#stage.classList.toggle("lighting", item !== undefined);
    const counts = { ancestors: ancestors.size - 1, descendants: descendants.size - 1 };
    const follow = (/** @type {import("./graph.js").Item} */ next) => {
      this.#go(next);
      this.#stage.focus();
    };
    part("record").replaceChildren(...(item ? describe(item, counts, follow) : []));
    part("hint").hidden = item !== undefined;
    dispatchEvent(new CustomEvent("recordselect", { detail: item?.node.id ?? "" }));
    this.#camera.refresh();
  }

  /** @param {import("./graph.js").Item | undefined} item */
  #go(item) {
    if (!item) return;
    if (!this.#isShown(item)) this.#showLost.click();
    this.#select(item);
    this.#camera.reveal(item.box);
  }

  /**
   * Goes to the item after or before the selected one in a list, round and round.
   * @param {import("./graph.js").Item[]} items
   * @param {1 | -1} step
   */
  #cycle(items, step) {
    const shown = items.filter((item) => this.#isShown(item));
    const at = this.#selected ? shown.indexOf(this.#selected) : -1;
    this.#go(shown.at(at < 0 ? Math.min(step, 0) : (at + step) % shown.length));
  }

  /** @param {"above" | "below"} side */
  #climb(side) {
    const links = this.#selected?.[side].filter((link) => this.#isShown(link.item)) ?? [];
    this.#go((links.find((link) => link.kind === "derives") ?? links[0])?.item);
  }

  #switchTheme() {
    if (!dispatchEvent(new Event("recordtheme", { cancelable: true }))) return;
    const { dataset } = document.documentElement;
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia(darkScheme).matches;
    dataset.theme = dark ? "light" : "dark";
    this.#camera.refresh();
  }

  #clear() {
    this.#search.value = "";
    this.#select(undefined);
    this.#filter();
    this.#stage.focus();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {(() => void) | undefined}
   */
  #actionFor({ key, shiftKey, target }) {
    if (key === "Escape") return () => this.#clear();
    if (target === this.#search) return key === "Enter" ? () => this.#cycle(this.#matches, shiftKey ? -1 : 1) : undefined;
    const all = () => [...this.#graph.items.values()];
    if (key === "Enter") return target === this.#stage || target === document.body ? () => this.#cycle(all(), 1) : undefined;
    const panning = shiftKey || !this.#selected;
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => (panning ? this.#camera.pan(0, panStep) : this.#climb("above")),
      ArrowDown: () => (panning ? this.#camera.pan(0, -panStep) : this.#climb("below")),
      ArrowLeft: () => (panning ? this.#camera.pan(panStep, 0) : this.#cycle(all(), -1)),
      ArrowRight: () => (panning ? this.#camera.pan(-panStep, 0) : this.#cycle(all(), 1)),
      "/": () => {
        this.#search.focus();
        this.#search.select();
      },
      "+": () => this.#camera.zoom(zoomStep),
      "=": () => this.#camera.zoom(zoomStep),
      "-": () => this.#camera.zoom(1 / zoomStep),
      0: () => this.#camera.fit(),
      f: () => this.#showLost.click(),
      t: () => this.#switchTheme(),
    };
    return actions[key];
  }
}

Object.assign(globalThis, { recordViewer: new Viewer() });
