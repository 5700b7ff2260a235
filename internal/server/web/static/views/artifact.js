import { action } from "../actions.js";
import { hasCode, request } from "../api.js";
import { ago } from "../clock.js";
import { h } from "../dom.js";
import { badge, details, facts, joined, pathAddress, ref, row, signer, source, text } from "../parts.js";

// A link cannot carry the key, so a download passes through the browser's memory.
const largestDownload = 256 << 20;
const shownParents = 20;
const marks = /** @type {const} */ (["vetoed", "tainted", "disputed", "contested", "held", "pruned", "redacted", "private"]);

/** @param {number} bytes */
export function spellSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {Artifact} artifact */
export function download({ id, name, size, redacted, unstored }) {
  if (redacted) return undefined;
  if (unstored) return "recorded by reference";
  if (size > largestDownload) return h("code", {}, `record cat ${id}`);
  return h("button.plain", { "data-action": "download", "data-id": id, "data-name": name ?? id }, "download");
}

/** @param {Artifact} artifact */
export function markBadges(artifact) {
  return marks.filter((mark) => artifact[mark]).map((word) => badge(word));
}

/** @param {Verdict[]} verdicts of a mission's gate */
export function verdictLines(verdicts = []) {
  return verdicts.map((v) => h("p", {}, joined(" ", [badge(v.pass ? "pass" : "fail"), h("b", {}, text(v.verifier)), text(v.reason)])));
}

/** @param {Artifact} artifact */
export function digests({ digest, sha256 }) {
  return h("details.details", {}, h("summary", {}, "digest ", h("code", {}, digest.slice(0, 12))), facts([["BLAKE3", h("code", {}, digest)], ["SHA-256", h("code", {}, sha256)]]));
}

/**
 * @param {Artifact} artifact
 * @param {Remark[]} verdicts
 */
export function artifactRow(artifact, verdicts = []) {
  const { id, parents, findings, awaits } = artifact;
  const judged = [
    ...verdicts.map((v) => h("p", {}, joined(" ", [badge(v.word), h("b", {}, text(v.actor)), v.source === artifact.source ? "(same source)" : source(v.source), text(v.reason)]))),
    ...verdictLines(artifact.verdicts),
  ];
  return row(id, ref(id), [
    h("p.prose", {}, text(artifact.answer ?? artifact.reason ?? artifact.name ?? "unnamed")),
    details(text(artifact.actor), ago(artifact.time), (artifact.answer ?? artifact.reason) && text(artifact.name), spellSize(artifact.size),
      h("a", { href: `#/lineage?focus=${id}` }, "lineage"), download(artifact)),
    digests(artifact),
    facts([
      ["Path", artifact.path && h("a", { href: pathAddress(artifact.path) }, text(artifact.path))],
      ["Signed by", signer(artifact.signer)],
      ["Source", source(artifact.source)],
      ["Vintage", text(artifact.vintage)],
      ["Fetched", artifact.fetched && ago(artifact.fetched)],
      ["Parents", parents.length > 0 && [joined(", ", parents.slice(0, shownParents).map(ref)), parents.length > shownParents && ` and ${parents.length - shownParents} more`]],
      ["Replicates", artifact.replicates && ref(artifact.replicates)],
      ["Findings", findings?.map((f) => h("p", {}, text(f.text), f.evidence && h("span.details", {}, " · ", text(f.evidence))))],
      ["Verdicts", judged.length > 0 && judged],
      ["Awaits", text(awaits?.join(", "))],
    ]),
  ], [badge(artifact.status), markBadges(artifact)]);
}

action("download", async ({ dataset }) => {
  const response = await request(`v1/content/${dataset.id}`, { signal: null }).catch((error) => {
    throw hasCode(error, "bad-object") ? new Error(`The stored bytes of ${dataset.id} do not match their digest, so nothing was downloaded. A full audit lists all such files.`) : error;
  });
  const bytes = await response.blob().catch(() => {
    throw new Error(`The download of ${dataset.id} broke off, or its bytes do not match their digest. A full audit tells which.`);
  });
  // A blob has the page's origin, so it must have no type that a browser would show.
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  /** @type {HTMLElement} */ (h("a", { href, download: dataset.name })).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
