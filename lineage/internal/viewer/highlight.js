import { reach, shownAs, withHosts } from "./graph.js";

/** @typedef {import("./graph.js").Item} Item */

/**
 * Gives a class to the shapes of some items, and takes it from all others.
 * @param {import("./graph.js").Graph} graph
 * @param {string} name
 * @param {Set<Item | undefined>} items
 */
export function classify(graph, name, items) {
  for (const item of graph.items.values()) item.shape?.classList.toggle(name, items.has(item));
}

/**
 * Returns the items whose shapes stand for some records. A need that has no box of its own is
 * shared by many files, so it lights none of them.
 * @param {Iterable<Item>} items
 */
export function standIns(items) {
  return new Set([...items].flatMap((item) => (item.node.kind === "need" && item.node.implicit ? [item] : withHosts(item))));
}

/**
 * Lights an item, what it came from, what came of it, and the attempts at its need that failed.
 * @param {import("./graph.js").Graph} graph
 * @param {Item | undefined} item
 * @returns {Record<string, number>} how many records lie on each side
 */
export function light(graph, item) {
  const [ancestors, descendants] = /** @type {const} */ (["above", "below"]).map((side) => (item ? reach(item, side) : new Set()));
  const need = item?.node.kind === "need" ? item : graph.items.get(item?.node.need ?? "");
  const failures = standIns(need?.below.flatMap((link) => (link.kind === "result" && link.item.lost ? [link.item] : [])) ?? []);
  const [before, after] = [ancestors, descendants].map((side) => new Set([...standIns(side), ...withHosts(item)]));
  classify(graph, "selected", new Set([shownAs(item)]));
  classify(graph, "lit", new Set([...before, ...after, ...failures]));
  for (const { from, to, shape } of graph.arrows) {
    shape.classList.toggle("lit", (before.has(from) && (before.has(to) || failures.has(to))) || (after.has(from) && after.has(to)));
  }
  const own = item?.members.length || 1;
  return { ancestors: ancestors.size - own, descendants: descendants.size - own };
}
