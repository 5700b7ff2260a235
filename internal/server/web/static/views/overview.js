import { call } from "../api.js";
import { ago } from "../clock.js";
import { h } from "../dom.js";
import { badge, count, details, joined, line, panel, ref, row, rows, shortened, text } from "../parts.js";
import { leaseRows, readLeases } from "./claims.js";
import { missionRows } from "./missions.js";
import { needRows, pressureLegend, statuses, subjectLink } from "./needs.js";
import { answeringAs, messageRows } from "./questions.js";

const shownRows = 10;
const shownQuestions = 3;

/** @type {Record<string, string>} the letter of the id that an event makes */
const letters = {
  "need.posted": "n", "claim.granted": "c", "artifact.submitted": "a", "mission.started": "m", "question.asked": "q", "mail.sent": "t",
  "scope.declared": "s", "agreement.proposed": "g",
};

/** @param {ChainEvent} event */
function eventRow({ seq, time, actor, type, body }) {
  const made = letters[type] && letters[type] + seq;
  const about = [body.artifact, body.need, body.claim, body.question, body.scope, body.agreement].find((id) => typeof id === "string" && /^[ancqsg]\d+$/.test(id));
  const said = [body.subject, body.reason, body.text, body.what, body.name].find((words) => typeof words === "string");
  return row(String(seq), h("span.id", {}, seq), h("div.line.event", {}, joined(" ", [
    h("b", {}, text(actor)), h("code", {}, type), made && ref(made), typeof about === "string" && ref(about),
    typeof said === "string" && h("span.details", {}, text(shortened(said))),
  ])), h("span.details", {}, ago(time)));
}

/** @param {Status} status */
function attentionRows({ overdue, parked, overlaps, vetoed, late }) {
  return [
    ...overdue.map((claim) => row(claim.id, ref(claim.id), [text(claim.actor), " let the lease on ", ref(claim.need), " run out", details(ago(claim.expires))], badge("lapsed"))),
    ...parked.map((need) => row(need.id, ref(need.id), [subjectLink(need), details(count(need.failures, "failed attempt"), h("code", {}, `record need reopen ${need.id}`))], badge("parked"))),
    ...overlaps.map((scope) => row(scope.id, ref(scope.id), [
      line(`${scope.actor} edits the same files as ${scope.overlaps.map((other) => other.actor).join(", ")}`),
      details(h("code", {}, text(scope.overlaps[0].files[0] ?? scope.overlaps[0].example))),
    ], badge("overlap"))),
    ...vetoed.map((veto) => row(veto.id, ref(veto.artifact ?? veto.need), [line(veto.reason ?? ""), details(text(veto.actor), ago(veto.time))], badge("vetoed"))),
    ...late.map((work) => row(work.id, ref(work.id), [text(work.actor), " submitted late for ", ref(work.need), details(ago(work.time))], badge(work.status))),
  ];
}

/**
 * @param {boolean} cut
 * @param {string} path
 */
function allAt(cut, path) {
  return cut && h("a", { href: `#/${path}` }, "Show more");
}

/** @param {Context} context */
export async function overview({ status, waiting, key }) {
  /** @type {[List<Lease>, List<ChainEvent>]} */
  const [leases, events] = await Promise.all([readLeases(shownRows), call("log", { limit: shownRows })]);
  const attention = attentionRows(status);
  const attentionCut = ["overdue", "parked", "overlaps", "vetoed", "late"].some((list) => status.cut.includes(list));
  return {
    title: "Overview",
    nodes: [
      h("nav.tiles", { "aria-label": "Needs by status" }, statuses.map((name) =>
        h(status.needs[name] ? "a" : "a.zero", { href: `#/needs?status=${name}` }, h("b", {}, count(status.needs[name] ?? 0)), " ", name))),
      waiting.items.length > 0 && panel("Waiting for you", [answeringAs(key), allAt(waiting.items.length > shownQuestions, "questions")], messageRows(waiting.items.slice(0, shownQuestions), key)),
      h("div.columns", {},
        h("div.column", {},
          panel("Needs by pressure", [pressureLegend(), allAt(status.cut.includes("open"), "needs")], needRows(status.open, true)),
          attention.length > 0 && panel("Worth a look", attentionCut && "the first ten of each sort", rows(attention))),
        h("div.column", {},
          panel("Claims", allAt(leases.cut, "claims") || "lease left", leaseRows(leases.items)),
          status.missions.length > 0 && panel("Missions", allAt(status.missions.length > 3, "missions"), missionRows(status.missions.slice(0, 3))),
          panel("Latest events", "", h("div.dense", {}, rows(events.items.reverse().map(eventRow)))))),
    ],
  };
}
