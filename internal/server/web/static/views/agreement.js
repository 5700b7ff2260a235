import { call } from "../api.js";
import { countdown } from "../clock.js";
import { h } from "../dom.js";
import { badge, details, facts, heading, joined, panel, ref, row, rows, text } from "../parts.js";

/** @param {Commitment} commitment */
function commitmentRow({ id, owner, text: words, status, need, depends_on: after, delivered_by: by, commit, evidence }) {
  return row(id, undefined, [
    h("p.prose", {}, text(words)),
    details(h("code", {}, text(id)), h("b", {}, text(owner)), need && ref(need), after && ["after ", text(after.join(", "))],
      by && ["delivered by ", text(by)], commit && h("code", {}, text(commit)), evidence && ref(evidence)),
  ], badge(status));
}

/**
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function agreementView({ path }) {
  /** @type {Agreement} */
  const agreement = await call("agree.get", { id: path });
  const { id, status, in_force: inForce } = agreement;
  return {
    title: `${id} ${agreement.text.slice(0, 60)}`,
    nodes: [
      heading(id, status, agreement.text),
      h("div.columns.task", {},
        h("div.column", {},
          panel("Commitments", "", rows(agreement.commitments.map(commitmentRow))),
          inForce && panel(`In force until all accept: version ${inForce.version}`, "", rows(inForce.commitments.map(commitmentRow)))),
        panel("Agreement", "", facts([
          ["Version", [agreement.version, " by ", text(agreement.author)]],
          ["Parties", text(agreement.parties.join(", "))],
          ["Awaits", text(agreement.awaiting.join(", "))],
          ["Declined", agreement.declined_by && joined(": ", [["by ", text(agreement.declined_by)], text(agreement.reason)])],
          ["Branch", text(agreement.target_branch)],
          ["Time left", (status === "active" || status === "proposed") && countdown(agreement.expires)],
          ["If it lapses", agreement.on_lease_expiry],
        ]))),
    ],
  };
}
