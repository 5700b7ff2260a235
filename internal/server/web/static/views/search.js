import { action, field } from "../actions.js";
import { call } from "../api.js";
import { ago } from "../clock.js";
import { h } from "../dom.js";
import { badge, details, limitOf, line, more, panel, ref, row, rows, text } from "../parts.js";

/** @param {Context} context */
export async function searchView(context) {
  const words = context.query.get("words") ?? "";
  /** @type {List<Hit>} */
  const hits = await call("search", { words, limit: limitOf(context) });
  const found = hits.items.map((hit) => row(hit.id, h("span.id", {}, hit.id), [
    h("a.subject", { href: `#/${hit.id}` }, line(hit.text)),
    details(hit.kind, hit.id !== hit.need && ref(hit.need), text(hit.actor), ago(hit.time)),
  ], [hit.status, ...(hit.marks ?? [])].map(badge)));
  return {
    title: `Search for ${words}`,
    nodes: [panel("Search", text(words), rows(found, "No need, answer, failure or note has all of those words."), more(context, hits.cut, "record search WORDS --limit 0"))],
  };
}

action("search", (form) => {
  const words = field(form, "words");
  if (/^([acmnqrt]\d+|[0-9a-f]{64})$/i.test(words)) location.hash = `#/${words.toLowerCase()}`;
  else if (words) location.hash = `#/search?${new URLSearchParams({ words })}`;
});
