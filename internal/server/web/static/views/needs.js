import { call } from "../api.js";
import { ago, countdown } from "../clock.js";
import { h } from "../dom.js";
import { badge, bar, count, details, joined, limitOf, line, more, panel, ref, row, rows, text } from "../parts.js";

export const statuses = ["open", "claimed", "pending", "contested", "vetoed", "parked", "fulfilled", "stopped"];

/** @type {[term: keyof Need["terms"], tone: string][]} */
const terms = [["urgency", "blue"], ["related", "violet"], ["depth", "green"], ["age", "amber"]];

export function pressureLegend() {
  return terms.map(([term, tone]) => h(`span.swatch.${tone}`, {}, term));
}

/** @param {Need} need */
export function pressureSum(need) {
  return terms.map(([term]) => `${term} ${need.terms[term].toFixed(2)}`).join(" + ");
}

/** @param {Need} need */
export function subjectLink(need) {
  return h("a.subject", { href: `#/${need.id}` }, line(need.subject));
}

/**
 * @param {Need[]} needs
 * @param {boolean} pressing whether they are open, and so have a pressure
 */
export function needRows(needs, pressing) {
  const most = Math.max(...needs.map((need) => need.pressure));
  return rows(needs.map((need) => row(need.id, h("span.id", {}, need.id), [
    subjectLink(need),
    details(
      h("a.kind", { href: `#/needs?${new URLSearchParams({ kind: need.kind })}`, tabindex: -1 }, text(need.kind)),
      text(need.actor), ago(need.posted),
      need.mission && ref(need.mission),
      need.owner && ["only for ", text(need.owner)],
      need.waiting_on && ["waits for ", joined(", ", need.waiting_on.slice(0, 5).map(ref)), need.waiting_on.length > 5 && "…"],
      need.failures > 0 && h("span.amber", {}, count(need.failures, "failed attempt")),
      need.not_before && ["backs off for ", countdown(need.not_before)],
      need.hold && h("span.amber", {}, "held by ", text(need.hold.actor))),
  ], pressing
    ? h("span.gauge", { title: pressureSum(need) }, bar(terms.map(([term, tone]) => [tone, need.terms[term]]), most), h("span", {}, need.pressure.toFixed(2)))
    : badge(need.status))),
  pressing ? ["No need is open. To post one: ", h("code", {}, "record need post --kind KIND --subject TEXT")] : "None.");
}

/** @param {Context} context */
export async function needsView(context) {
  const status = statuses.find((name) => name === context.query.get("status")) ?? "open";
  // Only open needs are indexed by kind.
  const kind = status === "open" ? context.query.get("kind") : null;
  /** @type {List<Need>} */
  const needs = await call("need.list", { status, kinds: kind ? [kind] : [], newest: true, limit: limitOf(context) });
  return {
    title: "Needs",
    nodes: [
      h("nav.choices", { "aria-label": "Status" }, statuses.map((name) =>
        h("a", { href: `#/needs?status=${name}`, "aria-current": name === status && !kind && "page" }, name, " ", h("b", {}, count(context.status.needs[name] ?? 0))))),
      panel(status === "open" ? "Needs by pressure" : `Needs that are ${status}`, [kind && h("span", {}, "of the kind ", text(kind)), status === "open" ? pressureLegend() : "newest first"],
        needRows(needs.items, status === "open"), more(context, needs.cut, `record need list --status ${status} --limit 0`)),
    ],
  };
}
