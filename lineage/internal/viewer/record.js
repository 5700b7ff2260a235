import { marks, notableFirst, relativesOf, standingOf } from "./graph.js";

/** @typedef {import("./graph.js").Item} Item */

const linksAtOnce = 50;
const shownElsewhere = ["label", "status", "actor", "agent", "time", "seq", "attempts", "remarks", "reproduced", "attrs", "statuses", "marked", "implicit", ...marks];
const copied = ["BLAKE3", "SHA-256"];

/** @type {Record<string, string>} */
const fieldNames = {
  digest: "BLAKE3", sha256: "SHA-256", size: "bytes", cut_up: "not shown before", cut_down: "not shown after",
  recipe: "command in", inputs_changed: "inputs changed",
};

/** @type {Record<"above" | "below", Record<string, string>>} */
const headings = {
  above: { result: "Submitted for", exposes: "Exposed by", after: "Waits for", graft: "Graft of", reads: "Inputs", writes: "Made by", drawn: "Comes from" },
  below: { result: "Submissions", exposes: "Exposed", after: "Awaited by", graft: "Grafted as", reads: "Read by", writes: "Outputs", drawn: "Leads to" },
};

/**
 * Makes an element. Strings become text, never markup.
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {string} key tells the button from the panel's others, so that it can keep the focus
 * @param {() => void} click
 */
function button(text, key, click) {
  const made = element("button", text);
  made.dataset.key = key;
  made.addEventListener("click", click);
  return made;
}

/** The side panel, which shows one item's record. */
export class Panel {
  /** @type {Map<string, number>} how far the reader has unrolled each list, by its heading */
  #lengths = new Map();
  #shownId = "";
  #section;
  #go;

  /**
   * @param {HTMLElement} section
   * @param {(item: Item) => void} go called when the reader follows a link
   */
  constructor(section, go) {
    this.#section = section;
    this.#go = go;
  }

  /**
   * Shows a record. If the keyboard's focus was in the panel, it stays there.
   * @param {Item | undefined} item
   * @param {Record<string, number>} counts
   */
  show(item, counts) {
    const focused = this.#section.contains(document.activeElement) ? /** @type {HTMLElement} */ (document.activeElement) : undefined;
    const same = item?.node.id === this.#shownId;
    if (!same) this.#lengths.clear();
    this.#shownId = item?.node.id ?? "";
    this.#section.replaceChildren(...(item ? this.#describe(item, counts) : []));
    if (!same) this.#section.parentElement?.scrollTo(0, 0);
    const again = [...this.#section.querySelectorAll("button")].find((made) => same && made.dataset.key === focused?.dataset.key);
    if (focused) (again ?? this.#section.querySelector("h2"))?.focus({ preventScroll: true });
  }

  /**
   * @param {Item} item
   * @param {Record<string, number>} counts
   */
  #describe(item, counts) {
    const { node } = item;
    const heading = Object.assign(element("h2", node.label || node.id), { tabIndex: -1 });
    const parts = [heading, element("dl", ...[...fieldsOf(item), ...Object.entries(counts)].flatMap(([name, value]) => row(String(name), spell(value))))];
    if (node.attempts) {
      const lines = node.attempts.map((a) => `${a.claim} by ${a.actor}: ${a.status}${a.reason ? `, ${a.reason}` : ""}`);
      parts.push(element("h3", "Claims that came to nothing"), element("ul", ...lines.map((line) => element("li", line))));
    }
    for (const [title, linked] of listsOf(item)) {
      if (linked.length > 0) parts.push(element("h3", linked.length > 1 ? `${title} (${linked.length})` : title), this.#linkList(title, linked));
    }
    return parts;
  }

  /**
   * @param {string} title
   * @param {Item[]} items
   */
  #linkList(title, items) {
    const list = element("ul");
    const unroll = (/** @type {number} */ length) => {
      this.#lengths.set(title, length);
      list.replaceChildren(...items.slice(0, length).map((item) => {
        const made = button(item.members.length > 0 ? item.node.label : `${item.node.id} ${item.node.label}`, `${title} ${item.node.id}`, () => this.#go(item));
        const standing = element("span", ` (${standingOf(item)})`);
        standing.classList.toggle("amiss", item.lost || marks.some((mark) => Reflect.get(item.node, mark)));
        made.append(standing);
        return element("li", made);
      }));
      if (items.length <= length) return;
      list.append(element("li", button(`Show more: ${items.length - length} left`, `${title} more`, () => {
        unroll(length + 10 * linksAtOnce);
        list.children[length].querySelector("button")?.focus();
      })));
    };
    unroll(this.#lengths.get(title) ?? linksAtOnce);
    return list;
  }
}

/**
 * Lists a record's fields. For imported work, who made it and when come before who imported it.
 * @param {Item} item
 * @returns {unknown[][]}
 */
function fieldsOf(item) {
  const { node } = item;
  const { source_time: madeAt, ...attrs } = node.attrs ?? {};
  const making = node.agent || madeAt
    ? [["made by", node.agent], ["made at", madeAt], ["imported by", node.actor], ["imported at", node.time]]
    : [["by", node.actor], ["at", node.time]];
  const hidden = item.members.length > 0 ? [...shownElsewhere, "id", "type", "members"] : shownElsewhere;
  return [
    ["status", standingOf(item)],
    ...(node.remarks ?? []).map((r) => [`${r.mark} by ${r.actor}`, [r.reason, r.source].filter(Boolean).join("\n") || "no reason was given"]),
    ...making,
    ...(node.reproduced ?? []).map((again) => [`reproduced by ${again.actor}`, again.time]),
    ...Object.entries(node).filter(([field]) => !hidden.includes(field)).map(([field, value]) => [fieldNames[field] ?? field, value]),
    ...Object.entries(item.members.length > 0 ? {} : (node.statuses ?? {})),
    ...Object.entries(attrs).filter(([name]) => name !== "source_agent"),
  ].filter(([, value]) => value !== undefined);
}

/**
 * @param {Item} item
 * @returns {[string, Item[]][]}
 */
function listsOf(item) {
  /** @type {[string, Item[]][]} */
  const lists = [["Current version", item.newer ? [item.newer] : []], ["Older versions", item.older], ["Members", notableFirst(item.members)]];
  for (const side of /** @type {const} */ (["above", "below"])) {
    for (const kind of new Set(item[side].map((link) => link.kind))) {
      const linked = item[side].filter((link) => link.kind === kind).map((link) => link.item);
      if (kind !== "derives") lists.push([headings[side][kind] ?? kind, notableFirst(linked)]);
    }
    lists.push([side === "above" ? "Parents" : "Children", notableFirst(relativesOf(item, side))]);
  }
  return lists;
}

/**
 * @param {string} name
 * @param {string} value
 */
function row(name, value) {
  const text = element("span", value);
  if (!copied.includes(name)) return [element("dt", name), element("dd", text)];
  const copy = button("Copy", name, async () => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(value);
      copy.textContent = "Copied";
    } catch {
      // A page that came over plain HTTP has no clipboard.
      copy.textContent = "Press Ctrl+C";
    }
  });
  copy.className = "copy";
  copy.title = `Copy the ${name}`;
  return [element("dt", name), element("dd", text, copy)];
}

/** @param {unknown} value */
function spell(value) {
  if (Array.isArray(value)) return value.join(", ");
  return value === true ? "yes" : String(value);
}
