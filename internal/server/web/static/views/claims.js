import { json } from "../api.js";
import { ago, countdown, leaseBar } from "../clock.js";
import { h } from "../dom.js";
import { badge, details, limitOf, line, more, panel, row, rows, text } from "../parts.js";
import { subjectLink } from "./needs.js";

/**
 * @param {number} limit
 * @returns {Promise<List<Lease>>}
 */
export function readLeases(limit) {
  return json(`page/leases?limit=${limit}`);
}

/** @param {Lease[]} leases */
export function leaseRows(leases) {
  return rows(leases.map(({ claim, need }) => row(claim.id, h("span.id", {}, claim.id), [
    subjectLink(need),
    details(h("b", {}, text(claim.actor)), need.id, ago(claim.granted), need.hold && h("span.amber", {}, "held by ", text(need.hold.actor))),
  ], leaseBar(claim))), "Nobody holds a claim.");
}

/** @param {Context} context */
export async function claimsView(context) {
  const leases = await readLeases(limitOf(context));
  const { scopes, cut } = context.status;
  return {
    title: "Claims",
    nodes: [
      panel("Claims", "the soonest to lapse first", leaseRows(leases.items), more(context, leases.cut, "record need list --status claimed --limit 0")),
      scopes.length > 0 && panel("Scopes", cut.includes("scopes") ? `the first ${scopes.length}` : "who is editing which files",
        rows(scopes.map((scope) => row(scope.id, h("span.id", {}, scope.id), [
          h("a.subject", { href: `#/${scope.id}` }, line(scope.what)),
          details(h("b", {}, text(scope.actor)), h("code", {}, text(scope.paths.join(" "))), scope.not && ["but not ", h("code", {}, text(scope.not.join(" ")))]),
        ], [scope.overlaps.length > 0 && badge("overlap"), countdown(scope.expires)])))),
    ],
  };
}
