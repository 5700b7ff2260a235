import { action, notify } from "../actions.js";
import { json } from "../api.js";
import { ago } from "../clock.js";
import { h } from "../dom.js";
import { refresh } from "../live.js";
import { count, facts, joined, panel, text } from "../parts.js";

/**
 * @param {AuditRun} run
 * @returns {[tone: string, words: string]}
 */
function finding({ depth, report }) {
  if (!report) return ["amber", "Audit did not finish"];
  if (!report.ok) return ["red", `Audit found ${count(report.faults.length, "fault")}`];
  return ["green", `${depth === "full" ? "Verified" : "Hashes hold"} to ${count(report.events)}`];
}

/**
 * The audit's state in a few words. A fault from either depth outweighs a pass.
 * @param {Audits} audits
 */
export function auditBadge({ running, quick, full }) {
  const findings = [quick, full].flatMap((run) => (run ? [finding(run)] : []));
  const trouble = findings.find(([tone]) => tone === "red") ?? findings.find(([tone]) => tone === "amber");
  const [tone, words] = trouble ?? (running ? ["blue", "Auditing…"] : findings[0] ?? ["grey", "Not audited"]);
  return h(`a.badge.${tone}`, { id: "audit", href: "#/audit" }, words);
}

/** @param {string[] | undefined} sentences */
function bullets(sentences) {
  return sentences && sentences.length > 0 && h("ul", {}, sentences.map((sentence) => h("li", {}, text(sentence))));
}

/**
 * @param {AuditRun} run
 * @param {number} events how many the chain has now
 */
function runPanel(run, events) {
  const { report } = run;
  const [tone, words] = finding(run);
  return panel(`Last ${run.depth} audit`, h(`span.badge.${tone}`, {}, words), facts([
    ["Error", text(run.error)],
    ["Faults", bullets(report?.faults.map((fault) => `${fault.message} (${fault.code})`))],
    ["Warnings", bullets(report?.warnings)],
    ["Run", joined(", ", [ago(run.started), run.by && ["by ", text(run.by)], run.took < 1 ? `in ${Math.ceil(1000 * run.took)} ms` : `in ${run.took.toFixed(1)} s`])],
    ["Events", report && `${count(report.events)}${events > report.events ? `; ${count(events - report.events)} newer are not covered` : ""}`],
    ["Head", report && h("code", {}, report.head)],
    ["Checked", bullets(report?.checked)],
    ["Not checked", bullets(report?.unchecked)],
  ]));
}

/** @param {Context} context */
export async function auditView({ audits, status, key }) {
  const { running, quick, full } = audits;
  const disabled = running !== undefined || key.role === "read";
  return {
    title: "Audit",
    nodes: [
      panel("Audit", [
        h("button", { "data-action": "audit", "data-depth": "quick", disabled }, "Check the hashes"),
        h("button.primary", { "data-action": "audit", "data-depth": "full", disabled }, "Run a full audit"),
      ], facts([
        ["Running", running && [`a ${running.depth} audit, started `, ago(running.started)]],
        ["State", !running && !quick && !full && "No audit has run since the server started."],
        ["Ledger", h("code", {}, status.id)],
        ["Events", count(status.events)],
        ["Head", h("code", {}, status.head)],
      ]), h("p.empty", {}, key.role === "read" && "Starting an audit needs a key that may write. ",
        "This is the server's word. To check without trusting it, run ", h("code", {}, "record verify"), " against its URL.")),
      [quick, full].map((run) => run && runPanel(run, status.events)),
    ],
  };
}

action("audit", async ({ dataset }) => {
  /** @type {Audits} */
  const { running } = await json(`page/audit/${dataset.depth}`, { method: "POST" });
  if (running && running.depth !== dataset.depth) notify(`A ${running.depth} audit is running already. Try again when it has ended.`, "amber");
  refresh();
});
