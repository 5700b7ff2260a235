import { action } from "../actions.js";
import { request } from "../api.js";
import { ago } from "../clock.js";
import { h } from "../dom.js";
import { badge, details, facts, joined, ref, row, source, text } from "../parts.js";

// A link cannot carry the key, so a download passes through the browser's memory.
const largestDownload = 256 << 20;
const shownParents = 20;
const marks = /** @type {const} */ (["vetoed", "tainted", "disputed", "contested", "pruned", "redacted"]);

/** @param {number} bytes */
function spellSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {Artifact} artifact */
function download({ id, name, size, redacted }) {
  if (redacted || size === 0) return undefined;
  if (size > largestDownload) return h("code", {}, `record cat ${id}`);
  return h("button.plain", { "data-action": "download", "data-id": id, "data-name": name ?? id }, "download");
}

/**
 * @param {Artifact} artifact
 * @param {Remark[]} verdicts
 */
export function artifactRow(artifact, verdicts = []) {
  const { id, parents, findings, awaits } = artifact;
  const judged = [
    ...verdicts.map((v) => [badge(v.word), text(v.actor), v.source === artifact.source ? "(same source)" : source(v.source), text(v.reason)]),
    ...(artifact.verdicts ?? []).map((v) => [badge(v.pass ? "pass" : "fail"), text(v.verifier), text(v.reason)]),
  ];
  return row(id, ref(id), [
    h("p.prose", {}, text(artifact.answer ?? artifact.reason ?? artifact.name ?? "unnamed")),
    details(text(artifact.actor), ago(artifact.time), (artifact.answer ?? artifact.reason) && text(artifact.name), spellSize(artifact.size),
      h("code", { title: `BLAKE3 ${artifact.digest}` }, artifact.digest.slice(0, 12)), h("a", { href: `#/lineage?focus=${id}` }, "lineage"), download(artifact)),
    facts([
      ["Source", source(artifact.source)],
      ["Vintage", text(artifact.vintage)],
      ["Fetched", artifact.fetched && ago(artifact.fetched)],
      ["Parents", parents.length > 0 && [joined(", ", parents.slice(0, shownParents).map(ref)), parents.length > shownParents && ` and ${parents.length - shownParents} more`]],
      ["Replicates", artifact.replicates && ref(artifact.replicates)],
      ["Findings", findings?.map((f) => h("p", {}, text(f.text), f.evidence && h("span.details", {}, " · ", text(f.evidence))))],
      ["Verdicts", judged.length > 0 && judged.map((words) => h("p", {}, joined(" ", words)))],
      ["Awaits", text(awaits?.join(", "))],
    ]),
  ], [artifact.status, ...marks.filter((mark) => artifact[mark])].map(badge));
}

action("download", async ({ dataset }) => {
  const response = await request(`v1/content/${dataset.id}`, { signal: null });
  const bytes = await response.blob().catch(() => {
    throw new Error(`The download of ${dataset.id} broke off, or its bytes do not match their digest. A full audit tells which.`);
  });
  // A blob has the page's origin, so it must have no type that a browser would show.
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  /** @type {HTMLElement} */ (h("a", { href, download: dataset.name })).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
