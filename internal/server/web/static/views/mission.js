import { json } from "../api.js";
import { ago, countdown } from "../clock.js";
import { h } from "../dom.js";
import { badge, bar, count, details, facts, heading, joined, limitOf, line, more, panel, ref, row, rows, text } from "../parts.js";
import { verdictLines } from "./artifact.js";
import { spendBar } from "./missions.js";

/** @param {GatedResult} result */
function resultRow({ id, need, subject, actor, answer, reason, verdicts, cost }) {
  // A rejection's reason repeats those of the verdicts against it, if there are any.
  const explained = verdicts?.some((verdict) => !verdict.pass);
  return row(id, ref(id), [
    h("a.subject", { href: `#/${id}` }, line(subject)),
    details(ref(need), text(actor), cost && `cost ${cost}`),
    facts([["Answer", answer && line(answer)], ["Reason", !explained && text(reason)], ["Verdicts", explained && verdictLines(verdicts)]]),
  ]);
}

/** @param {Shortfall} shortfall */
function shortfallRow({ need, status, kind, subject, reason }) {
  return row(need, h("span.id", {}, need), [h("a.subject", { href: `#/${need}` }, line(subject)), details(text(kind), text(reason))], badge(status));
}

/** @param {Claim} claim */
function overrunRow({ id, need, actor, cost, reserve, charged }) {
  return row(id, ref(id), [
    h("p", {}, h("b", {}, text(actor)), ` reported ${cost}, and had reserved ${reserve}`),
    details(ref(need), charged && `charged ${charged}`),
  ]);
}

/** @param {PassRate} rate */
function verifierRow({ verifier, passed, judged, rate }) {
  return row(verifier, undefined, [
    h("div.split", {}, line(verifier), h("span.figure", {}, judged > 0 ? `${Math.round(100 * rate)}%` : "")),
    bar([["green", passed], ["red", judged - passed]], judged),
    details(judged > 0 ? `passed ${count(passed)} of ${count(judged, "result")}` : "has judged nothing"),
  ]);
}

/**
 * @param {Amendment} amendment
 * @param {number} place
 */
function amendmentRow({ time, ceiling, deadline, needs, reason }, place) {
  return row(String(place), undefined, [
    h("p.prose", {}, text(reason)),
    details(ago(time), ceiling && `a ceiling of ${ceiling}`, deadline && "a new deadline", needs && `${count(needs.length, "need")} added`),
  ]);
}

/** @param {Mission} mission */
function spend({ budget }) {
  const amount = (/** @type {string} */ number) => joined(" ", [number, text(budget.unit)]);
  return [h("div.padded", {}, spendBar(budget)), facts([
    ["Spent", h("span.swatch.blue", {}, amount(budget.spent))],
    ["Reserved", h("span.swatch.violet", {}, amount(budget.reserved))],
    ["Available", amount(budget.available)],
    ["Ceiling", amount(budget.ceiling)],
    ["Overrun", Number(budget.overrun) > 0 && [h("span.amber", {}, amount(budget.overrun)), details("claimed, and not charged")]],
  ])];
}

/**
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function missionView(context) {
  /** @type {{report: MissionReport, totals: Record<string, number>}} */
  const { report, totals } = await json(`page/mission?${new URLSearchParams({ id: context.path, limit: String(limitOf(context)) })}`);
  const voters = report.verifiers.filter((verifier) => !verifier.builtin).length;
  /**
   * @param {string} title
   * @param {string} list its name in the report
   * @param {Element[]} items
   * @param {string} otherwise says that there are none; without it the section is left out
   */
  const section = (title, list, items, otherwise = "") => (items.length > 0 || otherwise) &&
    panel(title, items.length > 0 && count(totals[list]), rows(items, otherwise), more(context, items.length < totals[list], `record mission report ${report.id}`));
  return {
    title: `${report.id} ${report.name}`,
    nodes: [
      heading(report.id, report.status, report.name,
        ["started ", ago(report.started), " by ", text(report.actor)], report.status === "running" && [countdown(report.deadline), " left"],
        `${count(report.counts.fulfilled)} of ${count(report.counts.needs, "need")} fulfilled`),
      h("div.columns.task", {},
        h("div.column", {},
          section("Rejected results", "rejected", report.rejected.map(resultRow), "The gate has rejected nothing."),
          section("Needs held back by an objection or the budget", "vetoed", report.vetoed.map(shortfallRow)),
          section("Unfinished needs", "unfinished", report.unfinished.map(shortfallRow)),
          section("Fulfilled needs", "merged", report.merged.map(resultRow))),
        h("div.column", {},
          panel("Spend", "", spend(report)),
          panel("Verifiers", report.quorum < voters && `quorum: ${report.quorum} of the ${voters} that are not built in`, rows(report.pass_rates.map(verifierRow), "This mission has none.")),
          section("Overruns", "overruns", report.overruns.map(overrunRow), "No claim reported more than it reserved."),
          report.amendments && panel("Amendments", "newest first", rows(report.amendments.map(amendmentRow).reverse())))),
    ],
  };
}
