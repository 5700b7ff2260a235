import { Camera } from "./camera.js";
import { Graph, shownAs, withHosts } from "./graph.js";
import { Groups } from "./groups.js";
import { classify, light, standIns } from "./highlight.js";
import { Overview } from "./overview.js";
import { Panel } from "./record.js";

/** @typedef {import("./graph.js").Item} Item */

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

/** Joins the page's controls to the graph: selection, search, groups, failed work and keys. */
class Viewer {
  #stage = part("stage");
  #search = /** @type {HTMLInputElement} */ (part("search"));
  #showLost = /** @type {HTMLInputElement} */ (part("show-lost"));
  #graph = readGraph();
  #groups = new Groups(this.#graph, this.#stage.children[0], new Map());
  #overview = new Overview(this.#stage, this.#graph);
  #camera = new Camera(this.#stage, (view, scale) => this.#overview.show(view, scale));
  #panel = new Panel(part("record"), (item) => this.#go(item));
  /** @type {Item | undefined} */
  #selected;
  /** @type {Item[]} */
  #matches = [];
  /** @type {((query: string) => void) | undefined} */
  #searchBeyond;

  constructor() {
    this.#stage.addEventListener("click", (event) => this.#click(event));
    this.#search.addEventListener("input", () => {
      this.#select(undefined);
      this.#filter();
    });
    this.#showLost.addEventListener("change", () => this.#filter());
    part("beyond").addEventListener("click", () => this.#searchBeyond?.(this.#search.value.trim()));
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
    addEventListener("hashchange", () => this.select(location.hash.slice(1)));
    this.#filter();
    this.select(location.hash.slice(1));
  }

  /**
   * Shows the graph of another such page, keeping the view, the search, the selection and the open groups.
   * @param {Document} page
   */
  replace(page) {
    const landmarks = this.#landmarks();
    for (const id of ["caption", "stage", "legend", "graph"]) {
      part(id).replaceChildren(...(page.getElementById(id)?.childNodes ?? []));
    }
    this.#graph = readGraph();
    this.#groups = new Groups(this.#graph, this.#stage.children[0], this.#groups.open);
    this.#overview = new Overview(this.#stage, this.#graph);
    // After a rerun a group has a new id, but its old members still lead to it.
    const placeOf = (/** @type {Item} */ item) => {
      const now = this.#graph.items.get(item.node.id) ?? withHosts(this.#graph.items.get(item.members[0]?.node.id)).at(-1);
      return shownAs(now)?.box;
    };
    const landmark = landmarks.find(placeOf);
    const untouched = this.#camera.resting && !this.#selected;
    if (landmark) this.#camera.hold(landmark.box, placeOf(landmark) ?? landmark.box);
    // A reader who has not moved or selected anything was looking at the whole, and goes on doing so.
    if (!landmark || (untouched && !this.#camera.seesAll())) this.#camera.fit();
    else this.#camera.resting = untouched;
    this.#select(this.#graph.items.get(this.#selected?.node.id ?? ""));
    this.#filter();
  }

  /**
   * Goes to the node with an id, if the graph has one.
   * @param {string} id
   */
  select(id) {
    this.#go(this.#graph.items.get(id));
  }

  /**
   * Offers to look for what the graph does not hold.
   * @param {(query: string) => void} search
   */
  searchBeyond(search) {
    this.#searchBeyond = search;
  }

  /** Lists the boxes by which the reader knows their place: the selected one, then the nearest to the middle. */
  #landmarks() {
    const { x, y } = this.#camera;
    const away = (/** @type {import("./graph.js").Drawn} */ { box }) => Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y);
    const selected = shownAs(this.#selected);
    return [...(selected ? [selected] : []), ...[...this.#graph.drawn].sort((a, b) => away(a) - away(b))];
  }

  /** @param {MouseEvent} event */
  #click(event) {
    if (this.#camera.dragged) return;
    if (this.#overview.sketching) return this.#go(this.#overview.nearest(event));
    const target = /** @type {Element} */ (event.target);
    const item = this.#graph.items.get(target.closest(".node")?.getAttribute("data-id") ?? "");
    if (item?.members.length) this.#regroup(item, () => (target.closest(".more") ? this.#groups.extend(item) : this.#groups.toggle(item)));
    this.#select(item);
  }

  /**
   * Opens or closes a group, and keeps its name where it is on the screen.
   * @param {Item} group
   * @param {() => void} change
   */
  #regroup(group, change) {
    const before = group.box;
    change();
    if (before && group.box) this.#camera.hold(before, group.box);
    this.#overview.measure();
    this.#filter();
  }

  /** @param {Item} item */
  #isShown(item) {
    return this.#showLost.checked || !item.lost;
  }

  #filter() {
    this.#stage.classList.toggle("hiding", !this.#showLost.checked);
    part("lost-count").textContent = `(${this.#countLost()})`;
    if (this.#selected && !this.#isShown(this.#selected)) this.#select(undefined);

    this.#matches = this.#graph.search(this.#search.value).filter((item) => this.#isShown(item));
    classify(this.#graph, "match", standIns(this.#matches));
    const searching = this.#search.value.trim() !== "";
    this.#stage.classList.toggle("searching", searching);
    part("found").textContent = searching ? `${this.#matches.length} found` : "";
    part("beyond").hidden = !searching || !this.#searchBeyond;
    this.#camera.refresh();
  }

  /** Says how much failed work is here, and never claims that there is none beyond the selection. */
  #countLost() {
    const { cut, items } = this.#graph;
    const here = [...items.values()].filter((item) => item.lost && item.node.kind !== "step" && item.members.length === 0).length;
    const partial = cut && cut.beyond + cut.status > 0;
    const count = this.#showLost.checked ? `${here}${partial ? " in this part" : ""}` : `${here} hidden`;
    return cut?.failed ? `${count}, ${cut.failed} cut off` : count;
  }

  /** @param {Item | undefined} item */
  #select(item) {
    const id = item?.node.id ?? "";
    const changed = id !== (this.#selected?.node.id ?? "");
    this.#selected = item;
    this.#panel.show(item, light(this.#graph, item));
    this.#stage.classList.toggle("lighting", item !== undefined);
    part("hint").hidden = item !== undefined;
    if (changed) {
      part("said").textContent = item ? `${item.node.label} is selected` : "";
      history.replaceState(null, "", location.href.split("#")[0] + (id && `#${id}`));
      dispatchEvent(new CustomEvent("recordselect", { detail: id }));
    }
    this.#camera.refresh();
  }

  /** @param {Item | undefined} item */
  #go(item) {
    if (!item) return;
    if (!this.#isShown(item)) this.#showLost.click();
    const member = withHosts(item).find((one) => !one.shape && one.host?.members.includes(one));
    const group = member?.host;
    if (group) this.#regroup(group, () => this.#groups.extend(group, member));
    this.#select(item);
    const box = shownAs(item)?.box;
    if (box) this.#camera.reveal(box);
  }

  /**
   * Goes to the item after or before the selected one in a list, round and round.
   * @param {Item[]} items
   * @param {1 | -1} step
   */
  #cycle(items, step) {
    const shown = items.filter((item) => this.#isShown(item));
    const at = shown.findIndex((item) => item === this.#selected);
    this.#go(shown.at(at < 0 ? Math.min(step, 0) : (at + step) % shown.length));
  }

  /** @param {"above" | "below"} side */
  #climb(side) {
    const links = this.#selected?.[side].filter(({ item }) => this.#isShown(item) && (item.shape || item.host?.members.includes(item))) ?? [];
    this.#go((links.find((link) => ["derives", "reads", "writes"].includes(link.kind)) ?? links[0])?.item);
  }

  /** Opens or closes the selected group, or that of the selected member. */
  #toggleGroup() {
    const group = withHosts(this.#selected).find((item) => item.members.length > 0);
    if (!group) return;
    this.#regroup(group, () => this.#groups.toggle(group));
    this.#select(group);
  }

  /** @param {1 | -1} step */
  #nextMatch(step) {
    if (this.#matches.length > 0) this.#cycle(this.#matches, step);
    else if (!part("beyond").hidden) part("beyond").click();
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
    if (target === this.#search) return key === "Enter" ? () => this.#nextMatch(shiftKey ? -1 : 1) : undefined;
    const all = () => this.#graph.drawn.flatMap((item) => [item, ...item.members.filter((member) => member.shape)]);
    const onStage = target === this.#stage || target === document.body;
    if (key === "Enter") return onStage ? () => this.#cycle(all(), 1) : undefined;
    if (key === " ") return onStage ? () => this.#toggleGroup() : undefined;
    // In the panel, the arrow keys scroll.
    if (key.startsWith("Arrow") && target instanceof Element && target.closest("aside")) return undefined;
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
