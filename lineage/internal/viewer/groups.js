import { marks, notableFirst, standingOf } from "./graph.js";

/** @typedef {import("./graph.js").Box} Box */
/** @typedef {import("./graph.js").Item} Item */
/** @typedef {import("./graph.js").Drawn} Drawn */

const cellsAtOnce = 60;
const cell = { height: 20, gap: 4, letter: 5.9, longest: 44 };
const cellColours = { vetoed: "red", tainted: "amber", disputed: "violet", contested: "blue", held: "amber", pruned: "grey", redacted: "grey" };

/**
 * Opens and closes groups. An open group grows around a grid of its members, and the drawing is
 * stretched across and along it to make room, so that everything else keeps its order.
 */
export class Groups {
  /** @type {Map<string, number>} how many members each open group shows, by its id */
  open;
  #graph;
  #svg;
  #whole;
  /** @type {Map<Drawn, Box>} the boxes as they were laid out */
  #closed;
  /** @type {Map<Element, string>} and the lines */
  #paths = new Map();

  /**
   * @param {import("./graph.js").Graph} graph
   * @param {Element} svg
   * @param {Map<string, number>} open
   */
  constructor(graph, svg, open) {
    this.#graph = graph;
    this.#svg = svg;
    this.open = open;
    this.#whole = ["width", "height"].map((name) => Number(svg.getAttribute(name)));
    this.#closed = new Map(graph.drawn.map((item) => [item, item.box]));
    if (open.size > 0) this.#arrange();
  }

  /** @param {Item} group */
  toggle(group) {
    if (!this.open.delete(group.node.id)) this.open.set(group.node.id, cellsAtOnce);
    this.#arrange();
  }

  /**
   * Opens a group further: by one more lot of cells, or as far as a member.
   * @param {Item} group
   * @param {Item} [member]
   */
  extend(group, member) {
    const wanted = member ? notableFirst(group.members).indexOf(member) + 1 : (this.open.get(group.node.id) ?? 0) + 4 * cellsAtOnce;
    this.open.set(group.node.id, Math.ceil(wanted / cellsAtOnce) * cellsAtOnce);
    this.#arrange();
  }

  #arrange() {
    const grids = new Map(this.#graph.drawn.filter((item) => this.open.has(item.node.id)).map((group) => [group, this.#gridOf(group)]));
    const stretchX = this.#stretcher(grids, "x", "width");
    const stretchY = this.#stretcher(grids, "y", "height");
    for (const [item, closed] of this.#closed) {
      const { width, height } = grids.get(item) ?? closed;
      // A frame moves with the result inside it.
      const lead = this.#closed.get(this.#framedBy(item)) ?? closed;
      const [x, y] = [lead.x + lead.width / 2, lead.y + lead.height / 2];
      const [dx, dy] = [stretchX(x) - x - (width - closed.width) / 2, stretchY(y) - y - (height - closed.height) / 2];
      item.box = { x: closed.x + dx, y: closed.y + dy, width, height };
      item.shape.setAttribute("transform", `translate(${dx} ${dy})`);
      if (item.members.length > 0) fill(item, closed, grids.get(item));
    }
    for (const arrow of this.#graph.arrows) this.#bend(arrow, ([x, y]) => [stretchX(x), stretchY(y)]);
    this.#svg.setAttribute("width", String(stretchX(this.#whole[0])));
    this.#svg.setAttribute("height", String(stretchY(this.#whole[1])));
  }

  /** @param {Drawn} item */
  #framedBy(item) {
    const result = /** @type {Drawn} */ (item.below.find((link) => link.kind === "result" || link.kind === "writes")?.item);
    const [outer, inner] = [this.#closed.get(item), this.#closed.get(result)];
    const inside = outer && inner && inner.x > outer.x && inner.x < outer.x + outer.width && inner.y > outer.y && inner.y < outer.y + outer.height;
    return inside ? result : item;
  }

  /** @param {Drawn} group */
  #gridOf(group) {
    const closed = this.#closed.get(group) ?? group.box;
    const members = notableFirst(group.members).slice(0, this.open.get(group.node.id));
    const folder = /^[^*]*\//.exec(group.node.label)?.[0] ?? "";
    const texts = members.map((member) => cellText(member, folder));
    if (members.length < group.members.length) texts.push(`${group.members.length - members.length} more…`);
    const step = cell.letter * texts.reduce((most, text) => Math.max(most, text.length), 8) + 12 + cell.gap;
    const columns = Math.max(1, Math.round(Math.sqrt((texts.length * 1.5 * (cell.height + cell.gap)) / step)));
    const width = Math.max(closed.width, columns * step + 3 * cell.gap);
    const height = closed.height + Math.ceil(texts.length / columns) * (cell.height + cell.gap) + cell.gap;
    return { members, texts, columns, width, height };
  }

  /**
   * Returns where each place on one axis goes when the open groups have grown.
   * @param {Map<Drawn, {width: number, height: number}>} grids
   * @param {"x" | "y"} start
   * @param {"width" | "height"} length
   */
  #stretcher(grids, start, length) {
    const spans = [...grids].map(([group, grid]) => {
      const closed = this.#closed.get(group) ?? group.box;
      return { from: closed[start], length: closed[length], more: grid[length] - closed[length] };
    });
    return (/** @type {number} */ at) => spans.reduce((sum, span) => sum + span.more * Math.max(0, Math.min(1, (at - span.from) / span.length)), at);
  }

  /**
   * Moves an arrow's line with the drawing, and its two ends with their boxes.
   * @param {{from: Drawn, to: Drawn, shape: Element}} arrow
   * @param {(point: number[]) => number[]} stretch
   */
  #bend({ from, to, shape }, stretch) {
    const [line, head] = shape.querySelectorAll("path");
    if (!head) {
      const count = /** @type {Element} */ (shape.querySelector("rect"));
      const at = ["x", "y"].map((name) => Number(count.getAttribute(name)));
      shape.setAttribute("transform", `translate(${stretch(at).map((n, axis) => n - at[axis]).join(" ")})`);
      return;
    }
    const [points, wings] = [line, head].map((path) => this.#pointsOf(path));
    const [start, end] = [this.#shift(from, points[0]), this.#shift(to, wings[1])];
    const moved = points.map((point, i) => {
      if (i < 2) return start(point);
      return i >= points.length - 2 ? end(point) : stretch(point);
    });
    line.setAttribute("d", `M ${moved[0].join(" ")}C ${moved.slice(1).flat().join(" ")}`);
    head.setAttribute("d", `M ${wings.map((point) => end(point).join(" ")).join("L ")}Z`);
  }

  /** @param {Element} path */
  #pointsOf(path) {
    if (!this.#paths.has(path)) this.#paths.set(path, path.getAttribute("d") ?? "");
    const numbers = this.#paths.get(path)?.match(/[\d.]+/g)?.map(Number) ?? [];
    return numbers.flatMap((x, i) => (i % 2 === 0 ? [[x, numbers[i + 1]]] : []));
  }

  /**
   * Returns a function that moves points as far as one on a box's outline has moved.
   * @param {Drawn} item
   * @param {number[]} point
   */
  #shift(item, [x, y]) {
    const [was, now] = [this.#closed.get(item) ?? item.box, item.box];
    const share = (/** @type {number} */ part) => Math.max(0, Math.min(1, part));
    const dx = now.x - was.x + (now.width - was.width) * share((x - was.x) / was.width);
    const dy = now.y - was.y + (now.height - was.height) * share((y - was.y) / was.height);
    return (/** @type {number[]} */ point) => [point[0] + dx, point[1] + dy];
  }
}

/**
 * @param {Item} member
 * @param {string} folder the start of its name, which the group's own name gives
 */
function cellText(member, folder) {
  const { label, id } = member.node;
  const name = [...((label.startsWith(folder) ? label.slice(folder.length) : label) || id)];
  const standing = standingOf(member).replace(/^(accepted|fulfilled)(, |$)/, "");
  return (name.length > cell.longest ? `…${name.slice(-cell.longest).join("")}` : name.join("")) + (standing && ` · ${standing}`);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shapeOf(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Gives a group's shape its size, and a cell for each member that it shows.
 * @param {Drawn} group
 * @param {Box} closed
 * @param {{members: Item[], texts: string[], columns: number} | undefined} grid
 */
function fill(group, closed, grid) {
  const { shape, box } = group;
  shape.querySelector(".cells")?.remove();
  for (const member of group.members) [member.shape, member.box] = [undefined, undefined];
  shape.classList.toggle("open", grid !== undefined);
  for (const name of /** @type {const} */ (["width", "height"])) shape.querySelector(":scope > rect")?.setAttribute(name, String(box[name]));
  if (!grid) return;
  const cells = shape.appendChild(shapeOf("g", { class: "cells" }));
  const step = (box.width - 3 * cell.gap) / grid.columns;
  grid.texts.forEach((text, i) => {
    const member = grid.members.at(i);
    const [across, down] = [2 * cell.gap + (i % grid.columns) * step, closed.height + Math.floor(i / grid.columns) * (cell.height + cell.gap)];
    const size = { width: step - cell.gap, height: cell.height };
    const mark = /** @type {keyof cellColours | undefined} */ (marks.find((mark) => member && Reflect.get(member.node, mark)));
    const colour = mark ? cellColours[mark] : "slate";
    const made = shapeOf("g", member ? { class: member.lost ? "node lost" : "node", "data-id": member.node.id } : { class: "more" },
      shapeOf("title", {}, member ? `${member.node.id} ${member.node.label}` : "Show more"),
      shapeOf("rect", { x: closed.x + across, y: closed.y + down, ...size, rx: 2, fill: mark ? `var(--${colour}-pale)` : "var(--paper)", stroke: `var(--${colour})` }),
      shapeOf("text", { x: closed.x + across + 6, y: closed.y + down + 14, "font-size": 10.5, fill: member ? "var(--black)" : "var(--blue)" }, text));
    cells.append(made);
    if (member) [member.shape, member.box] = [made, { x: box.x + across, y: box.y + down, ...size }];
  });
}
