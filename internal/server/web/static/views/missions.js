import { call } from "../api.js";
import { countdown } from "../clock.js";
import { h } from "../dom.js";
import { badge, bar, count, details, limitOf, line, more, panel, ref, row, rows, text } from "../parts.js";

/** @param {Mission[]} missions */
export function missionRows(missions) {
  return rows(missions.map(({ id, name, status, deadline, budget, counts }) => row(id, ref(id), [
    h("div.split", {}, line(name), badge(status)),
    bar([["blue", Number(budget.spent)], ["violet", Number(budget.reserved)]], Number(budget.ceiling)),
    details(
      [h("span.swatch.blue", {}, `${budget.spent} spent`), " and ", h("span.swatch.violet", {}, `${budget.reserved} reserved`), ` of ${budget.ceiling} `, text(budget.unit)],
      status === "running" && [countdown(deadline), " left"]),
    details(
      `${count(counts.fulfilled)} of ${count(counts.needs, "need")} fulfilled`,
      counts.pending > 0 && `${count(counts.pending)} at the gate`,
      counts.rejected > 0 && `${count(counts.rejected)} rejected`),
  ])), "No mission has been started.");
}

/**
 * Shows the missions, or the one that the address names.
 * @param {Context} context
 */
export async function missionsView(context) {
  /** @type {List<Mission>} */
  const missions = context.path === "missions"
    ? await call("mission.list", { limit: limitOf(context) })
    : { items: [await call("mission.get", { id: context.path })], cut: false };
  return { title: "Missions", nodes: [panel("Missions", "", missionRows(missions.items), more(context, missions.cut, "record mission list --limit 0"))] };
}
