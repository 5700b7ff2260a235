/** @typedef {import("./graph.js").Item} Item */

const maxLinks = 50;
const shownElsewhere = ["label", "attempts", "remarks", "attrs", "statuses"];

/** @type {Record<string, string>} */
const fieldNames = { digest: "BLAKE3", sha256: "SHA-256", size: "bytes", cut_up: "not shown before", cut_down: "not shown after" };

/** @type {Record<"above" | "below", Record<string, string>>} */
const headings = {
  above: { derives: "Parents", result: "Submitted for", exposes: "Exposed by", after: "Waits for", graft: "Graft of" },
  below: { derives: "Children", result: "Submissions", exposes: "Exposed", after: "Awaited by", graft: "Grafted as" },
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
 * Returns the elements that show an item's record.
 * @param {Item} item
 * @param {{ancestors: number, descendants: number}} counts
 * @param {(item: Item) => void} go called when the reader follows a link
 */
export function describe(item, counts, go) {
  const { node } = item;
  const fields = [
    ...Object.entries(node)
      .filter(([field]) => !shownElsewhere.includes(field))
      .map(([field, value]) => [fieldNames[field] ?? field, value]),
    ...(node.remarks ?? []).map((r) => [`${r.mark} by ${r.actor}`, [r.reason, r.source].filter(Boolean).join("\n")]),
    ...Object.entries(node.statuses ?? {}),
    ...Object.entries(node.attrs ?? {}),
    ...Object.entries(counts),
  ];
  const parts = [
    element("h2", node.label || node.id),
    element("dl", ...fields.flatMap(([name, value]) => [element("dt", String(name)), element("dd", spell(value))])),
  ];
  if (node.attempts) {
    const lines = node.attempts.map((a) => `${a.claim} by ${a.actor}: ${a.status}${a.reason ? `, ${a.reason}` : ""}`);
    parts.push(element("h3", "Claims that came to nothing"), element("ul", ...lines.map((line) => element("li", line))));
  }
  for (const side of /** @type {const} */ (["above", "below"])) {
    for (const kind of new Set(item[side].map((link) => link.kind))) {
      const linked = item[side].filter((link) => link.kind === kind).map((link) => link.item);
      parts.push(element("h3", headings[side][kind] ?? kind), linkList(linked, go));
    }
  }
  return parts;
}

/** @param {unknown} value */
function spell(value) {
  if (Array.isArray(value)) return value.join(", ");
  return value === true ? "yes" : String(value);
}

/**
 * @param {Item[]} items
 * @param {(item: Item) => void} go
 */
function linkList(items, go) {
  const rows = items.slice(0, maxLinks).map((item) => {
    const button = element("button", `${item.node.id} ${item.node.label} (${item.node.status})`);
    button.addEventListener("click", () => go(item));
    return element("li", button);
  });
  if (items.length > maxLinks) rows.push(element("li", `and ${items.length - maxLinks} more`));
  return element("ul", ...rows);
}
