// The small pieces that views are made of.

import { h } from "./dom.js";

const firstRows = 50;
const mostRows = 500;
const longestLine = 300;

/** @type {Record<string, string[]>} */
const tones = {
  green: ["fulfilled", "accepted", "answered", "confirm", "pass", "completed", "delivered"],
  blue: ["open", "running", "unread", "active", "ready"],
  violet: ["claimed", "live", "pending"],
  amber: ["held", "hold", "parked", "contested", "disputed", "dispute", "tainted", "lapsed", "lease-lost", "overdue", "defaulted", "stalled", "expired", "overlap", "inputs changed"],
  red: ["failed", "fail", "rejected", "vetoed", "veto", "stopped", "stop", "revoked", "over-budget", "redacted", "declined"],
};

/**
 * @param {string} word a status or a mark
 * @param {string} label
 */
export function badge(word, label = word) {
  return h(`span.badge.${Object.keys(tones).find((tone) => tones[tone].includes(word)) ?? "grey"}`, {}, label);
}

/**
 * Users' text, kept from changing the direction of what is around it.
 * @param {string | undefined} words
 */
export function text(words) {
  return words ? h("bdi", {}, words) : undefined;
}

/**
 * The start of a text, for a row that leads to the whole of it.
 * @param {string} words
 */
export function line(words) {
  return h("bdi.line", {}, shortened(words));
}

/** @param {string} words */
export function shortened(words) {
  return words.length > longestLine ? `${words.slice(0, longestLine)}…` : words;
}

/** @param {string} id */
export function ref(id) {
  return h("a.id", { href: `#/${id}` }, id);
}

/** @param {string} path of a file in a workspace */
export function pathAddress(path) {
  return `#/file?${new URLSearchParams({ path })}`;
}

/**
 * A source is a link only if it is a web address.
 * @param {string | undefined} address
 */
export function source(address) {
  if (!address || !/^https?:\/\/\S+$/i.test(address)) return text(address);
  return h("a", { href: address, target: "_blank", rel: "noreferrer" }, text(address));
}

/**
 * Puts a separator between the children that are there.
 * @param {string} separator
 * @param {Child[]} children
 */
export function joined(separator, children) {
  return children.filter(Boolean).map((child, i) => (i > 0 ? [separator, child] : child));
}

/** @param {Child[]} children */
export function details(...children) {
  return h("div.details", {}, joined(" · ", children));
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun = "") {
  return `${n.toLocaleString("en")}${noun && ` ${noun}${n === 1 ? "" : "s"}`}`;
}

/**
 * The top of the page of one thing.
 * @param {string} id
 * @param {string} status
 * @param {string} name
 * @param {Child[]} more
 */
export function heading(id, status, name, ...more) {
  return h("div.heading", {}, details([h("span.id", {}, id), " ", badge(status)], ...more), h(name.length > 200 ? "h1.long" : "h1", {}, text(name)));
}

/**
 * @param {string} title
 * @param {Child} aside shown beside the title
 * @param {Child[]} children
 */
export function panel(title, aside, ...children) {
  return h("section.panel", { "data-key": title, "aria-label": title }, h("div.title", {}, h("h2", {}, title), h("div.aside", {}, aside)), children);
}

/**
 * @param {Element[]} items
 * @param {Child} otherwise says that there are none
 */
export function rows(items, otherwise = "None.") {
  return items.length > 0 ? h("ul.rows", {}, items) : h("p.empty", {}, otherwise);
}

/**
 * @param {string} key
 * @param {Child} lead
 * @param {Child} body
 * @param {Child} end
 */
export function row(key, lead, body, end = undefined) {
  return h("li", { "data-key": key }, h("div.lead", {}, lead), h("div.body", {}, body), h("div.end", {}, end));
}

/** @param {[string, Child][]} pairs those with no value are left out */
export function facts(pairs) {
  return h("dl", {}, pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

/**
 * A bar of several shares, laid end to end.
 * @param {[tone: string, value: number][]} shares
 * @param {number} whole
 */
export function bar(shares, whole) {
  const percent = (/** @type {number} */ value) => `${((100 * value) / (whole || 1)).toFixed(1)}%`;
  let start = 0;
  return h("svg.bar", { "aria-hidden": "true" }, shares.map(([tone, value]) => {
    start += value;
    return h(`rect.${tone}`, { x: percent(start - value), width: percent(value), height: "100%" });
  }));
}

/**
 * The address of the same view with other parameters.
 * @param {Context} context
 * @param {Record<string, string>} changes
 */
export function withQuery({ path, query }, changes) {
  return `#/${path}?${new URLSearchParams({ ...Object.fromEntries(query), ...changes })}`;
}

/** @param {Context} context */
export function limitOf({ query }) {
  return Math.min(mostRows, Math.max(1, Math.trunc(Number(query.get("limit"))) || firstRows));
}

/**
 * Ends a list that was cut.
 * @param {Context} context
 * @param {boolean} cut
 * @param {string} command lists them all
 */
export function more(context, cut, command) {
  const limit = limitOf(context);
  if (!cut) return undefined;
  if (limit >= mostRows) return h("p.empty", {}, `The page lists ${mostRows} at most. For all: `, h("code", {}, command));
  return h("p.empty", {}, `These are the first ${limit}. `, h("a", { href: withQuery(context, { limit: String(mostRows) }) }, "Show more"));
}

/**
 * Says whose key signed a thing, in a ledger that is signed.
 * @param {Signer} [by]
 */
export function signer(by) {
  return by && h("span", { title: by.public_key }, text(by.name), by.for && [", a server that vouches for ", text(by.for)], by.revoked && ", with a key that was revoked since");
}
