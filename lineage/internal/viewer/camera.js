const maxScale = 4;
const dragThreshold = 4;

/** Pans and zooms the drawing on a stage, by setting its viewBox. */
export class Camera {
  /** The point of the drawing at the centre of the stage. */
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the whole drawing is kept in view, as it is until the reader moves. */
  fitting = true;
  /** Whether the reader has left the view alone since it was last fitted. */
  resting = true;
  /** Whether the last press moved far enough to be a drag and not a click. */
  dragged = false;
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();

  /**
   * @param {HTMLElement} stage
   * @param {(view: DOMRect, scale: number) => void} moved told which part of the drawing is in view
   */
  constructor(stage, moved) {
    this.stage = stage;
    this.moved = moved;
    new ResizeObserver(() => this.refresh()).observe(stage);
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    stage.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.dragged = false;
      this.#pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(end, (event) => {
        this.#pointers.delete(event.pointerId);
        stage.classList.remove("dragging");
      });
    }
  }

  get #svg() {
    return /** @type {SVGSVGElement} */ (this.stage.firstElementChild);
  }

  get #whole() {
    const width = Number(this.#svg.getAttribute("width"));
    const height = Number(this.#svg.getAttribute("height"));
    return { width, height, scale: Math.min(1.4, this.stage.clientWidth / width, this.stage.clientHeight / height) };
  }

  /** Applies the view again, after the stage or the drawing has changed. */
  refresh() {
    if (this.stage.clientWidth === 0 || this.stage.clientHeight === 0) return;
    if (this.fitting) {
      const whole = this.#whole;
      [this.x, this.y, this.scale] = [whole.width / 2, whole.height / 2, whole.scale];
    }
    const width = this.stage.clientWidth / this.scale;
    const height = this.stage.clientHeight / this.scale;
    this.#svg.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
    this.moved(new DOMRect(this.x - width / 2, this.y - height / 2, width, height), this.scale);
  }

  fit() {
    this.fitting = this.resting = true;
    this.refresh();
  }

  /**
   * Follows a box that has moved in the drawing, so that it stays where it was on the screen.
   * @param {import("./graph.js").Box} before
   * @param {import("./graph.js").Box} after
   */
  hold(before, after) {
    this.fitting = this.resting = false;
    this.x += after.x - before.x;
    this.y += after.y - before.y;
  }

  seesAll() {
    const { width, height } = this.#whole;
    return this.#sees({ x: 1, y: 1, width: width - 2, height: height - 2 });
  }

  /** @param {import("./graph.js").Box} box */
  #sees({ x, y, width, height }) {
    return (
      (2 * Math.abs(x + width / 2 - this.x) + width) * this.scale <= this.stage.clientWidth &&
      (2 * Math.abs(y + height / 2 - this.y) + height) * this.scale <= this.stage.clientHeight
    );
  }

  /**
   * Moves the drawing by a distance on the screen.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.fitting = this.resting = false;
    this.x -= dx / this.scale;
    this.y -= dy / this.scale;
    this.refresh();
  }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} [about] the point of the screen that stays still
   */
  zoom(factor, about) {
    const box = this.stage.getBoundingClientRect();
    const dx = about ? about.x - box.left - box.width / 2 : 0;
    const dy = about ? about.y - box.top - box.height / 2 : 0;
    const scale = Math.max(this.#whole.scale / 2, Math.min(maxScale, this.scale * factor));
    this.x += dx / this.scale;
    this.y += dy / this.scale;
    this.scale = scale;
    this.pan(dx, dy);
  }

  /**
   * Brings a box into view at a readable size, unless it is so already.
   * @param {import("./graph.js").Box} box
   */
  reveal(box) {
    if (this.#sees(box) && this.scale >= 0.6) return;
    [this.x, this.y, this.scale] = [box.x + box.width / 2, box.y + box.height / 2, Math.max(this.scale, 1)];
    this.pan(0, 0);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 24);
    // A pinch on a touchpad arrives as small steps of the wheel with Ctrl held.
    this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), { x: event.clientX, y: event.clientY });
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    const to = { x: event.clientX, y: event.clientY };
    if (!from || (!this.dragged && distance(from, to) < dragThreshold)) return;
    this.dragged = true;
    this.stage.classList.add("dragging");
    const other = [...this.#pointers.values()].find((point) => point !== from);
    if (!other) this.pan(to.x - from.x, to.y - from.y);
    else if (distance(from, other) > 0) this.zoom(distance(to, other) / distance(from, other), other);
    this.#pointers.set(event.pointerId, to);
  }
}

/**
 * @param {{x: number, y: number}} a
 * @param {{x: number, y: number}} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
