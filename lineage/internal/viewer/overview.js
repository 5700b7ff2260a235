/** @typedef {import("./graph.js").Box} Box */

/** The most nodes that the browser is asked to display as SVG at once. */
const mostInDetail = 1200;
const unreadableScale = 0.2;
const smallestSpeck = 2.5;

/**
 * Keeps a large graph quick to move. Only the shapes in view are in the page, and while those are
 * too many to read, a sketch on a canvas stands in for them.
 */
export class Overview {
  sketching = false;
  #canvas = document.createElement("canvas");
  #view = new DOMRect();
  #scale = 1;
  #frame = 0;

  /**
   * @param {HTMLElement} stage
   * @param {import("./graph.js").Graph} graph
   */
  constructor(stage, graph) {
    this.stage = stage;
    const large = graph.drawn.length > mostInDetail;
    this.items = large ? graph.drawn : [];
    this.arrows = large ? graph.arrows.map((arrow) => ({ ...arrow, box: arrow.to.box })) : [];
    this.measure();
    this.#canvas.hidden = true;
    stage.append(this.#canvas);
    stage.classList.add("ready");
  }

  /** Finds where the arrows are, at first and after they have moved. */
  measure() {
    for (const arrow of this.arrows) arrow.box = extentOf(arrow.shape) ?? arrow.to.box;
  }

  /**
   * @param {DOMRect} view the part of the drawing that is on the stage
   * @param {number} scale
   */
  show(view, scale) {
    if (this.items.length === 0) return;
    [this.#view, this.#scale] = [view, scale];
    const items = this.items.filter((item) => this.#inView(item.box));
    this.sketching = items.length > mostInDetail || scale < unreadableScale;
    this.#canvas.hidden = !this.sketching;
    const wanted = this.sketching ? [] : [...this.arrows.filter((arrow) => this.#inView(arrow.box)), ...items];
    const svg = /** @type {Element} */ (this.stage.firstElementChild);
    if (wanted.length !== svg.childElementCount || wanted.some(({ shape }) => !shape.isConnected)) {
      svg.replaceChildren();
      for (const { shape } of wanted) svg.append(shape);
    }
    cancelAnimationFrame(this.#frame);
    if (this.sketching) this.#frame = requestAnimationFrame(() => this.#sketch());
  }

  /**
   * Returns the node of the sketch that is closest to a click.
   * @param {MouseEvent} click
   */
  nearest(click) {
    const stage = this.stage.getBoundingClientRect();
    const x = this.#view.x + (click.clientX - stage.left) / this.#scale;
    const y = this.#view.y + (click.clientY - stage.top) / this.#scale;
    let [best, least] = [this.items.at(0), Infinity];
    for (const item of this.items) {
      const gap = Math.hypot(item.box.x + item.box.width / 2 - x, item.box.y + item.box.height / 2 - y);
      if (gap < least && this.#isDrawn(item)) [best, least] = [item, gap];
    }
    return best;
  }

  /** @param {Box} box */
  #inView({ x, y, width, height }) {
    const view = this.#view;
    return x <= view.right && x + width >= view.left && y <= view.bottom && y + height >= view.top;
  }

  /** @param {{shape: Element, box: Box}} thing */
  #isDrawn({ shape, box }) {
    return this.#inView(box) && !(this.stage.classList.contains("hiding") && shape.classList.contains("lost"));
  }

  #sketch() {
    const zoom = this.#scale * devicePixelRatio;
    [this.#canvas.width, this.#canvas.height] = [this.#view.width * zoom, this.#view.height * zoom];
    const pen = this.#canvas.getContext("2d");
    if (!pen) return;
    pen.setTransform(zoom, 0, 0, zoom, -this.#view.x * zoom, -this.#view.y * zoom);
    const colour = colourReader(this.#canvas);
    const dimming = this.stage.matches(".lighting, .searching");
    const isDim = (/** @type {Element} */ shape) => dimming && !shape.classList.contains("lit") && !shape.classList.contains("match");

    pen.lineWidth = 1 / zoom;
    pen.strokeStyle = colour("var(--slate)");
    for (const { shape, from, to } of this.arrows.filter((arrow) => this.#isDrawn(arrow))) {
      pen.globalAlpha = isDim(shape) ? 0.04 : 0.25;
      pen.beginPath();
      for (const { box } of [from, to]) pen.lineTo(box.x + box.width / 2, box.y + box.height / 2);
      pen.stroke();
    }
    // What is sought, marked or lost is drawn larger and last, so that nothing covers it.
    const weight = (/** @type {Element} */ shape) => (shape.matches(".selected, .match") ? 3 : 1 + Number(shape.matches(".marked, .lost")));
    const specks = this.items.filter((item) => this.#isDrawn(item)).map(({ shape, box }) => ({ shape, box, weight: weight(shape) }));
    for (const { shape, box, weight } of specks.sort((a, b) => a.weight - b.weight)) {
      const sought = weight === 3;
      const least = (weight * smallestSpeck) / this.#scale;
      const [width, height] = [Math.max(box.width, least), Math.max(box.height, least)];
      pen.globalAlpha = isDim(shape) ? 0.12 : 1;
      pen.fillStyle = colour(sought ? "var(--blue)" : (shape.querySelector(":scope > rect")?.getAttribute("stroke") ?? ""));
      pen.fillRect(box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width, height);
    }
  }
}

/**
 * Returns a function that gives what a CSS colour comes to under the page's present theme.
 * @param {HTMLElement} probe
 */
function colourReader(probe) {
  /** @type {Record<string, string>} */
  const known = {};
  return (/** @type {string} */ css) => {
    if (!known[css]) {
      probe.style.color = css;
      known[css] = getComputedStyle(probe).color;
    }
    return known[css];
  };
}

/**
 * Returns the box around an arrow's line, if the shape has one.
 * @param {Element} shape
 * @returns {Box | undefined}
 */
function extentOf(shape) {
  const numbers = shape.querySelector("path")?.getAttribute("d")?.match(/[\d.]+/g)?.map(Number);
  if (!numbers) return undefined;
  const [low, high] = [[Infinity, Infinity], [0, 0]];
  numbers.forEach((n, i) => {
    low[i % 2] = Math.min(low[i % 2], n);
    high[i % 2] = Math.max(high[i % 2], n);
  });
  return { x: low[0], y: low[1], width: high[0] - low[0], height: high[1] - low[1] };
}
