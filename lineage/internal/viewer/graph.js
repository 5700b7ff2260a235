/**
 * A node as the JSON format has it. Only the fields that the viewer treats specially are named.
 * @typedef {object} GraphNode
 * @property {string} id
 * @property {string} kind
 * @property {string} label
 * @property {string} status
 * @property {number} seq
 * @property {string} [need]
 * @property {string} [actor]
 * @property {string} [agent]
 * @property {string} [time]
 * @property {boolean} [implicit]
 * @property {number} [count]
 * @property {string[]} [members]
 * @property {{claim: string, actor: string, status: string, reason?: string}[]} [attempts]
 * @property {{mark: string, actor: string, reason?: string, source?: string}[]} [remarks]
 * @property {{actor: string, time?: string}[]} [reproduced]
 * @property {Record<string, string>} [attrs]
 * @property {Record<string, number>} [statuses]
 * @property {Record<string, number>} [marked]
 */

/**
 * Every record, and where the drawing shows each.
 * @typedef {object} GraphData
 * @property {GraphNode[]} nodes
 * @property {{from: string, to: string, kind: string}[]} edges
 * @property {{beyond: number, status: number, failed?: number}} [cut]
 * @property {GraphNode[]} groups the boxes that stand for several nodes
 * @property {Record<string, string>} hosts for a node with no box, the node that speaks for it
 * @property {Record<string, string>} newer for an older version, the current one
 * @property {string[]} lost the nodes that are work which does not stand
 */

/**
 * A node or a group, with its neighbours, and its shape if the drawing has one for it just now.
 * @typedef {object} Item
 * @property {GraphNode} node
 * @property {boolean} lost
 * @property {Link[]} above
 * @property {Link[]} below
 * @property {Item[]} members
 * @property {Item[]} older
 * @property {Item} [newer]
 * @property {Item} [host] its group, or whatever else speaks for it
 * @property {Element} [shape]
 * @property {Box} [box]
 * @property {string} [text] what a search looks in, made on first use
 */

/** @typedef {Item & {shape: Element, box: Box}} Drawn */
/** @typedef {{item: Item, kind: string}} Link */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

export const marks = ["vetoed", "tainted", "disputed", "contested", "held", "pruned", "redacted"];

const byName = new Intl.Collator("en", { numeric: true });

/** The graph's data, joined to the shapes that show it. */
export class Graph {
  /** @type {Map<string, Item>} */
  items = new Map();
  /** @type {Drawn[]} the boxes of the drawing, oldest first */
  drawn = [];
  /** @type {{from: Drawn, to: Drawn, shape: Element}[]} */
  arrows = [];

  /**
   * @param {GraphData} data
   * @param {Element} drawing
   */
  constructor(data, drawing) {
    this.cut = data.cut;
    const lost = new Set(data.lost);
    for (const node of [...data.nodes, ...data.groups]) {
      this.items.set(node.id, { node, lost: lost.has(node.id), above: [], below: [], members: [], older: [] });
    }
    for (const { from, to, kind } of data.edges) link(this.items.get(from), this.items.get(to), kind);
    for (const node of data.groups) {
      const group = /** @type {Item} */ (this.items.get(node.id));
      group.members = (node.members ?? []).flatMap((id) => this.items.get(id) ?? []).sort((a, b) => byName.compare(a.node.label, b.node.label));
      group.lost = group.members.every((member) => member.lost);
      for (const member of group.members) member.host = group;
    }
    for (const item of this.items.values()) {
      if (Object.hasOwn(data.hosts, item.node.id)) item.host = this.items.get(data.hosts[item.node.id]);
      if (Object.hasOwn(data.newer, item.node.id)) item.newer = this.items.get(data.newer[item.node.id]);
      item.newer?.older.unshift(item);
    }
    this.#joinShapes(drawing);
  }

  /** @param {Element} drawing */
  #joinShapes(drawing) {
    for (const shape of drawing.querySelectorAll(".node")) {
      const item = this.items.get(shape.getAttribute("data-id") ?? "");
      if (item) this.drawn.push(Object.assign(item, { shape, box: outlineOf(shape) }));
      shape.classList.toggle("marked", marks.some((mark) => item && Reflect.get(item.node, mark)));
    }
    this.drawn.sort((a, b) => a.node.seq - b.node.seq);
    for (const shape of drawing.querySelectorAll(".edge")) {
      const [from, to] = ["data-from", "data-to"].map((end) => shownAs(this.items.get(shape.getAttribute(end) ?? "")));
      if (!from || !to) continue;
      this.arrows.push({ from, to, shape });
      shape.classList.toggle("lost", from.shape.classList.contains("lost") || to.shape.classList.contains("lost"));
      // The records join only the members of a group, so the group itself has its arrows as links.
      if (from.members.length > 0 && !from.below.some((link) => link.item === to)) from.below.push({ item: to, kind: "drawn" });
      if (to.members.length > 0 && !to.above.some((link) => link.item === from)) to.above.push({ item: from, kind: "drawn" });
    }
  }

  /**
   * Returns the records that hold every word, the likeliest to be meant first.
   * @param {string} query
   */
  search(query) {
    const words = fold(query).split(/\s+/).filter(Boolean);
    if (words.length === 0) return [];
    const whole = words.join(" ");
    const found = [...this.items.values()].filter((item) => {
      const text = (item.text ??= fold(item.members.length > 0 ? item.node.label : wordsOf(item.node)));
      return words.every((word) => text.includes(word) || isDigestPrefix(word, item.node));
    });
    const ranks = new Map(found.map((item) => [item, rankOf(item, whole)]));
    return found.sort((a, b) => Number(ranks.get(a)) - Number(ranks.get(b)) || b.node.seq - a.node.seq);
  }
}

/**
 * Counts what speaks against a match, the weightiest first.
 * @param {Item} item
 * @param {string} query
 */
function rankOf(item, query) {
  const label = fold(item.node.label);
  const aside = item.newer !== undefined || (item.node.kind !== "artifact" && !item.shape);
  const against = [item.node.id !== query, aside, label !== query && !label.endsWith(`/${query}`), !label.includes(query), item.lost];
  return against.reduce((rank, fault) => 2 * rank + Number(fault), 0);
}

/**
 * @param {Item | undefined} from
 * @param {Item | undefined} to
 * @param {string} kind
 */
function link(from, to, kind) {
  if (!from || !to) return;
  from.below.push({ item: to, kind });
  to.above.push({ item: from, kind });
}

/**
 * Returns an item and all that speak for it in turn.
 * @param {Item | undefined} item
 * @returns {Item[]}
 */
export function withHosts(item) {
  return item ? [item, ...withHosts(item.host)] : [];
}

/**
 * Returns the item whose shape stands for this one.
 * @param {Item | undefined} item
 */
export function shownAs(item) {
  return /** @type {Drawn | undefined} */ (withHosts(item).find((one) => one.shape));
}

/**
 * Returns an item, or a group's members, and all that they reach on one side.
 * @param {Item} start
 * @param {"above" | "below"} side
 */
export function reach(start, side) {
  const reached = new Set(start.members.length > 0 ? start.members : [start]);
  for (const item of reached) {
    for (const link of item[side]) reached.add(link.item);
  }
  return reached;
}

/**
 * Returns the inputs or outputs of a step, in place of the step itself.
 * @param {Item} item
 * @param {"above" | "below"} side
 */
export function relativesOf(item, side) {
  const toStep = side === "above" ? "writes" : "reads";
  const across = item[side].flatMap((link) => (link.kind === toStep ? link.item[side] : []));
  return [...new Set([...item[side].filter((link) => link.kind === "derives"), ...across].map((link) => link.item))];
}

/**
 * Spells out an item's status, its marks, and whether a newer version has replaced it.
 * @param {Item} item
 */
export function standingOf({ node, newer }) {
  const tally = Object.entries(node.marked ?? {}).map(([mark, n]) => `${n} of ${node.count} ${mark}`);
  const own = node.marked ? tally : marks.filter((mark) => Reflect.get(node, mark));
  return [node.status, ...own, ...(newer ? ["older version"] : [])].join(", ");
}

/**
 * Puts the items that stand for themselves first, and among them those with something amiss.
 * @param {Item[]} items
 */
export function notableFirst(items) {
  const rank = (/** @type {Item} */ item) => 2 * Number(item.newer !== undefined) + Number(!item.lost && !marks.some((mark) => Reflect.get(item.node, mark)));
  return [...items].sort((a, b) => rank(a) - rank(b));
}

/**
 * Reads a node's place from its markup, since a shape that is out of the page cannot be measured.
 * @param {Element} shape
 * @returns {Box}
 */
function outlineOf(shape) {
  const rect = shape.querySelector(":scope > rect");
  const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => Number(rect?.getAttribute(name)));
  return { x, y, width, height };
}

/** @param {string} text */
function fold(text) {
  return text.normalize("NFKC").toLowerCase();
}

/** Hex digits match almost any short word or id, so these fields match only from their start. */
const digestFields = ["digest", "sha256"];

/**
 * @param {string} word
 * @param {GraphNode} node
 */
function isDigestPrefix(word, node) {
  return word.length >= 6 && digestFields.some((field) => String(Reflect.get(node, field)).startsWith(word));
}

/**
 * @param {object} record
 * @returns {string}
 */
function wordsOf(record) {
  return Object.entries(record)
    .filter(([field]) => !digestFields.includes(field) && field !== "time")
    .map(([field, value]) => {
      if (typeof value === "object") return wordsOf(value);
      if (typeof value === "string") return value;
      return value === true ? field : "";
    })
    .join("\n");
}
