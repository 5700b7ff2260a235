/**
 * A node as the JSON format has it. Only the fields that the viewer treats specially are named.
 * @typedef {object} GraphNode
 * @property {string} id
 * @property {string} label
 * @property {string} status
 * @property {{claim: string, actor: string, status: string, reason?: string}[]} [attempts]
 * @property {{mark: string, actor: string, reason?: string, source?: string}[]} [remarks]
 * @property {Record<string, string>} [attrs]
 * @property {Record<string, number>} [statuses]
 */

/** @typedef {{from: string, to: string, kind: string}} GraphEdge */

/**
 * A node with its shape in the drawing and its neighbours.
 * @typedef {object} Item
 * @property {GraphNode} node
 * @property {Element} shape
 * @property {Box} box
 * @property {Link[]} above
 * @property {Link[]} below
 * @property {string} [text] what a search looks in, made on first use
 */

/** @typedef {{item: Item, kind: string}} Link */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** The graph's data, joined to the shapes that show it. */
export class Graph {
  /** @type {Map<string, Item>} */
  items = new Map();
  /** @type {{from: Item, to: Item, shape: Element}[]} */
  arrows = [];

  /**
   * @param {{nodes: GraphNode[], edges: GraphEdge[]}} data
   * @param {Element} drawing
   */
  constructor(data, drawing) {
    const shapes = new Map([...drawing.querySelectorAll(".node")].map((shape) => [shape.getAttribute("data-id"), shape]));
    for (const node of data.nodes) {
      const shape = shapes.get(node.id);
      if (shape) this.items.set(node.id, { node, shape, box: outlineOf(shape), above: [], below: [] });
    }
    for (const edge of data.edges) {
      const [from, to] = [this.items.get(edge.from), this.items.get(edge.to)];
      if (!from || !to) continue;
      from.below.push({ item: to, kind: edge.kind });
      to.above.push({ item: from, kind: edge.kind });
    }
    for (const shape of drawing.querySelectorAll(".edge")) {
      const from = this.items.get(shape.getAttribute("data-from") ?? "");
      const to = this.items.get(shape.getAttribute("data-to") ?? "");
      if (!from || !to) continue;
      this.arrows.push({ from, to, shape });
      shape.classList.toggle("lost", isLost(from) || isLost(to));
    }
  }

  /**
   * Returns the items whose record holds every word, with an exact id first.
   * @param {string} query
   */
  search(query) {
    const words = fold(query).split(/\s+/).filter(Boolean);
    if (words.length === 0) return [];
    const found = [...this.items.values()].filter((item) => {
      const text = (item.text ??= fold(wordsOf(item.node)));
      return words.every((word) => text.includes(word) || isDigestPrefix(word, item.node));
    });
    const exact = this.items.get(words.join(" "));
    return exact ? [exact, ...found.filter((item) => item !== exact)] : found;
  }
}

/**
 * Returns an item and all that it reaches on one side.
 * @param {Item} start
 * @param {"above" | "below"} side
 */
export function reach(start, side) {
  const reached = new Set([start]);
  for (const item of reached) {
    for (const link of item[side]) reached.add(link.item);
  }
  return reached;
}

/**
 * Reads a node's place from its markup, since a shape that is out of the page cannot be measured.
 * @param {Element} shape
 * @returns {Box}
 */
function outlineOf(shape) {
  const rect = shape.querySelector("rect");
  const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => Number(rect?.getAttribute(name)));
  return { x, y, width, height };
}

/** @param {Item} item */
export function isLost(item) {
  return item.shape.classList.contains("lost");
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
