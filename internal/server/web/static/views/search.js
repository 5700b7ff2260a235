import { action, field } from "../actions.js";
import { call } from "../api.js";
import { ago } from "../clock.js";
import { h } from "../dom.js";
import { badge, details, limitOf, line, more, panel, ref, row, rows, text } from "../parts.js";

export const digestPattern = /^(blake3:|sha256:)?[0-9a-f]{8,64}$/i;

/**
 * Only the ledger can tell whether Q3 is an id, a word or both, so every search goes to it. If the one
 * thing found is what the words name, the page goes on to that.
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function searchView(context) {
  const words = context.path === "search" ? context.query.get("words") ?? "" : context.path;
  /** @type {List<Hit>} */
  const hits = await call("search", { words, limit: limitOf(context) });
  const only = hits.items.length === 1 && !hits.cut ? hits.items[0].id : "";
  const named = only === words.toLowerCase() || (only.startsWith("a") && digestPattern.test(words));
  const found = hits.items.map((hit) => row(hit.id, h("span.id", {}, hit.id), [
    h("a.subject", { href: `#/${hit.id}` }, line(hit.text || "unnamed")),
    details(hit.kind, hit.need && hit.id !== hit.need && ref(hit.need), text(hit.actor), hit.time && ago(hit.time)),
  ], [hit.status, ...(hit.marks ?? [])].map((word) => badge(word))));
  return {
    title: `Search for ${words}`,
    nodes: [panel("Search", text(words), rows(found, "Nothing has that id or digest, or all of those words."), more(context, hits.cut, "record search WORDS --limit 0"))],
    shown: () => (named ? location.replace(`#/${only}`) : undefined),
  };
}

action("search", (form) => {
  const words = field(form, "words");
  if (words) location.hash = `#/search?${new URLSearchParams({ words })}`;
});
