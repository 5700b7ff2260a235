import { json } from "../api.js";
import { ago } from "../clock.js";
import { h } from "../dom.js";
import { badge, count, details, facts, heading, limitOf, line, more, panel, pathAddress, ref, row, rows, text } from "../parts.js";

/**
 * @param {StepFile} file
 * @param {string} own the step that is shown
 */
function fileRow({ id, path, name, step, marks, newer }, own) {
  return row(id, ref(id), [
    h("a.subject", { href: path ? pathAddress(path) : `#/${id}` }, line(path ?? name ?? "unnamed")),
    details(step && step !== own && ["made by ", ref(step)], newer && [h("span.amber", {}, "has a newer version, "), ref(newer)]),
  ], marks.map((mark) => badge(mark)));
}

/**
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function stepView(context) {
  /** @type {StepPage} */
  const page = await json(`page/step?${new URLSearchParams({ id: context.path, limit: String(limitOf(context)) })}`);
  const { step, totals } = page;
  /**
   * @param {string} title
   * @param {"inputs" | "outputs"} list
   */
  const section = (title, list) => panel(title, count(totals[list]), rows(page[list].map((file) => fileRow(file, step.id))),
    more(context, page[list].length < totals[list], `record show ${step.id} --json`));
  return {
    title: `${step.id} ${page.subject.slice(0, 60)}`,
    nodes: [
      heading(step.id, step.status || "unfinished", page.subject),
      panel("Step", h("a", { href: `#/lineage?focus=${step.need}` }, "Lineage"), facts([
        ["Command", page.line ? h("code", {}, text(page.line)) : text(page.unreadable)],
        ["Folder", page.folder && page.folder !== "." && h("code", {}, text(page.folder))],
        ["Run", [ago(step.time), " by ", text(step.actor)]],
        ["Need", ref(step.need)],
        ["Changed as it ran", step.changed && h("span.amber", {}, text(step.changed.join(", ")))],
      ])),
      h("div.columns", {}, section("Inputs", "inputs"), section("Outputs", "outputs")),
    ],
  };
}
