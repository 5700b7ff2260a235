import { call } from "../api.js";
import { ago, countdown } from "../clock.js";
import { h } from "../dom.js";
import { details, facts, heading, line, panel, ref, row, rows, text } from "../parts.js";

/** @param {string[] | undefined} patterns */
function listed(patterns) {
  return patterns?.map((pattern) => h("p", {}, h("code", {}, text(pattern))));
}

/**
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function scopeView({ path }) {
  /** @type {Scope} */
  const scope = await call("scope.get", { id: path });
  return {
    title: `${scope.id} ${scope.what.slice(0, 60)}`,
    nodes: [
      heading(scope.id, scope.status, scope.what),
      panel("Scope", "", facts([
        ["Declared", [ago(scope.declared), " by ", text(scope.actor)]],
        ["Lapses in", scope.status === "active" && countdown(scope.expires)],
        ["Paths", listed(scope.paths)],
        ["But not", listed(scope.not)],
        ["Need", scope.need && ref(scope.need)],
        ["Supersedes", scope.supersedes && ref(scope.supersedes)],
        ["Superseded by", scope.superseded_by && ref(scope.superseded_by)],
      ])),
      scope.overlaps.length > 0 && panel("Overlaps", "", rows(scope.overlaps.map((other) => row(other.scope, ref(other.scope), [
        line(other.what), details(h("b", {}, text(other.actor)), h("code", {}, text(other.files.join(" ") || other.example))),
      ])))),
    ],
  };
}
