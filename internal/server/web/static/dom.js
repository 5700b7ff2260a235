/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

const drawn = ["svg", "rect"];

/**
 * Makes an element from a name such as "p.muted". Strings become text, never markup.
 * @param {string} name
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = drawn.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (classes.length > 0) made.classList.add(...classes);
  for (const [attribute, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) made.setAttribute(attribute, value === true ? "" : String(value));
  }
  for (const node of nodesOf(children)) made.append(node);
  return made;
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [new Text(String(child))] : [];
}

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives an element new children by changing only what differs, so that focus, selected text and
 * what the reader has typed outlast an update. Elements are matched by data-key, or else by order.
 * @param {Element} parent
 * @param {Child} children
 */
export function update(parent, children) {
  const focused = document.activeElement;
  patchChildren(parent, nodesOf(children));
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** @param {Node[]} nodes */
function byKey(nodes) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return new Map(nodes.map((node) => {
    const name = `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return [`${name} ${seen.get(name)}`, node];
  }));
}

/**
 * @param {Element} parent
 * @param {Node[]} nodes
 */
function patchChildren(parent, nodes) {
  const present = byKey([...parent.childNodes]);
  const wanted = byKey(nodes);
  for (const [key, node] of present) if (!wanted.has(key)) parent.removeChild(node);
  let next = parent.firstChild;
  for (const [key, node] of wanted) {
    const old = present.get(key);
    if (old) patch(old, node);
    if (next && next === old) next = next.nextSibling;
    else parent.insertBefore(old ?? node, next);
  }
}

/**
 * @param {Node} old
 * @param {Node} node
 */
function patch(old, node) {
  if (old.isEqualNode(node)) return;
  if (!(old instanceof Element && node instanceof Element)) {
    old.nodeValue = node.nodeValue;
    return;
  }
  // What the reader has unfolded stays so.
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  patchChildren(old, [...node.childNodes]);
}
