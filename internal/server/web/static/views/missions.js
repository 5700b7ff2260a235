import { call } from "../api.js";
import { countdown } from "../clock.js";
import { h } from "../dom.js";
import { badge, bar, count, details, limitOf, line, more, panel, row, rows, text } from "../parts.js";

/** @param {Mission["budget"]} budget */
export function spendBar({ spent, reserved, ceiling }) {
  return bar([["blue", Number(spent)], ["violet", Number(reserved)]], Number(ceiling));
}

/** @param {Mission[]} missions */
export function missionRows(missions) {
  return rows(missions.map(({ id, name, status, deadline, budget, counts }) => row(id, h("span.id", {}, id), [
    h("div.split", {}, h("a.subject", { href: `#/${id}` }, line(name)), badge(status)),
    spendBar(budget),
    details(
      [h("span.swatch.blue", {}, `${budget.spent} spent`), " and ", h("span.swatch.violet", {}, `${budget.reserved} reserved`), ` of ${budget.ceiling} `, text(budget.unit)],
      status === "running" && [countdown(deadline), " left"]),
    details(
      `${count(counts.fulfilled)} of ${count(counts.needs, "need")} fulfilled`,
      counts.pending > 0 && `${count(counts.pending)} at the gate`,
      counts.rejected > 0 && h("a", { href: `#/${id}` }, `${count(counts.rejected)} rejected`)),
  ])), "No mission has been started.");
}

/** @param {Context} context */
export async function missionsView(context) {
  /** @type {List<Mission>} */
  const missions = await call("mission.list", { newest: true, limit: limitOf(context) });
  return { title: "Missions", nodes: [panel("Missions", "newest first", missionRows(missions.items), more(context, missions.cut, "record mission list --limit 0"))] };
}
