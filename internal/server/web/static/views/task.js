import { call } from "../api.js";
import { ago, countdown, leaseBar } from "../clock.js";
import { h, part } from "../dom.js";
import { badge, count, details, facts, heading, joined, panel, ref, row, rows, signer, source, text } from "../parts.js";
import { artifactRow } from "./artifact.js";
import { pressureSum } from "./needs.js";

const mostRows = 100;

/** @type {Record<string, string>} how to find the need of a thing, by the letter of its id */
const lookups = { c: "claim.get", r: "remark.get" };

/** @param {Remark} remark */
function remarkRow(remark) {
  const { handoff } = remark;
  return row(remark.id, h("span.id", {}, remark.id), [
    h("p.prose", {}, text(remark.text ?? remark.reason)),
    handoff && facts([["Objective", text(handoff.objective)], ["Verified", text(handoff.verified)], ["Unresolved", text(handoff.unresolved)], ["Next", text(handoff.next)]]),
    details(text(remark.actor), ago(remark.time), remark.artifact && ref(remark.artifact), remark.related && joined(", ", remark.related.map(ref)), source(remark.source ?? remark.link),
      remark.ended_by && joined(": ", [[`${remark.status} by `, text(remark.ended_by)], text(remark.end_reason)])),
  ], badge(remark.status === "standing" ? remark.word : `${remark.word}, ${remark.status}`));
}

/** @param {Claim} claim */
function attemptRow(claim) {
  return row(claim.id, h("span.id", {}, claim.id), [
    h("p.prose", {}, joined(": ", [h("b", {}, text(claim.actor)), text(claim.reason)])),
    details(["claimed ", ago(claim.granted)], claim.ended && ["ended ", ago(claim.ended)], claim.charged && `charged ${claim.charged}`,
      claim.artifacts && joined(", ", claim.artifacts.slice(-10).map(ref))),
  ], badge(claim.status));
}

/** @param {TaskPage} page */
function summary({ need, owner }) {
  const unfinished = need.status === "open" || need.status === "claimed";
  return facts([
    ["Owner", owner ? [text(owner.actor), owner.status === "live" && leaseBar(owner)] : "nobody"],
    ["Hold", need.hold && [text(need.hold.actor), " for ", countdown(need.hold.expires), ": ", text(need.hold.reason)]],
    ["Kind", text(need.kind)],
    ["Posted", [ago(need.posted), " by ", text(need.actor)]],
    ["Signed by", signer(need.signer)],
    ["Urgency", need.urgency],
    ["Pressure", need.status === "open" && [need.pressure.toFixed(2), details(pressureSum(need))]],
    ["Exposed by", need.parent && ref(need.parent)],
    ["After", need.after && joined(", ", need.after.map(ref))],
    ["Waits for", need.waiting_on && joined(", ", need.waiting_on.map(ref))],
    ["Only for", text(need.owner)],
    ["Mission", need.mission && ref(need.mission)],
    ["Failures", need.failures > 0 && [count(need.failures), unfinished && `, with ${count(need.attempts_left, "attempt")} left`]],
    ["Backs off", need.not_before && countdown(need.not_before)],
  ]);
}

/**
 * Shows the task page of a need, or of the need that an artifact, claim or remark belongs to.
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function taskView({ path }) {
  const lookup = /^[cr]\d{1,18}$/.test(path) ? lookups[path[0]] : "artifact.get";
  const named = /^n\d+$/.test(path) ? { id: path, need: path } : await call(lookup, { id: path });
  /** @type {TaskPage} */
  const page = await call("page.get", { id: named.need });
  const { need } = page;
  for (const list of [page.results, page.kept, page.attempts, page.vetoes, page.handoffs, page.notes, page.history]) list.reverse();

  /**
   * @template {{id: string}} T
   * @param {string} title
   * @param {T[]} items newest first
   * @param {(item: T) => Element} toRow
   * @param {string} otherwise says that there are none; without it the section is left out
   */
  const section = (title, items, toRow, otherwise = "") => {
    const shown = items.filter((item, i) => i < mostRows || item.id === named.id);
    const made = shown.map(toRow);
    made[shown.findIndex((item) => item.id === named.id)]?.classList.add("named");
    const aside = shown.length < items.length && [`the newest ${mostRows} of ${count(items.length)}; for all: `, h("code", {}, `record page ${need.id}`)];
    return (items.length > 0 || otherwise) && panel(title, aside, rows(made, otherwise));
  };
  const verdicts = new Map(page.results.map((result) => [result.files[0].id, result.verdicts]));
  const arriving = !part("view").querySelector(`.named[data-key="${CSS.escape(named.id)}"]`);
  return {
    title: `${need.id} ${need.subject.slice(0, 60)}`,
    nodes: [
      heading(need.id, need.status, need.subject),
      h("div.columns.task", {},
        h("div.column", {},
          section("Results", page.results.flatMap((result) => result.files), (file) => artifactRow(file, verdicts.get(file.id)), "None yet."),
          section("Vetoes", page.vetoes, remarkRow),
          section("Handoffs", page.handoffs, remarkRow),
          section("Notes", page.notes, remarkRow),
          section("Other work that was kept", page.kept, (file) => artifactRow(file)),
          section("History", page.history, remarkRow)),
        h("div.column", {},
          panel("Need", h("a", { href: `#/lineage?focus=${need.id}` }, "Lineage"), summary(page)),
          section("Attempts", page.attempts, attemptRow))),
    ],
    shown: () => (arriving ? part("view").querySelector(".named")?.scrollIntoView({ block: "nearest" }) : undefined),
  };
}
