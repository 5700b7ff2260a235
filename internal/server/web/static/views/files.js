import { call, json } from "../api.js";
import { ago } from "../clock.js";
import { h } from "../dom.js";
import { badge, count, details, limitOf, line, more, panel, pathAddress, ref, row, rows, text, withQuery } from "../parts.js";
import { digests, download, markBadges, spellSize } from "./artifact.js";

/** @param {string} folder with its slash */
function folderAddress(folder) {
  return folder ? `#/files?${new URLSearchParams({ folder })}` : "#/files";
}

/**
 * Links to each folder above a path.
 * @param {string} path
 */
function trail(path) {
  const names = path.split(/(?<=\/)/).filter(Boolean);
  const last = names.pop();
  return last && h("div.heading", {},
    h("nav.trail", { "aria-label": "Folders" }, h("a", { href: folderAddress("") }, "All files"),
      names.map((name, i) => h("a", { href: folderAddress(names.slice(0, i + 1).join("")) }, text(name)))),
    h("h1", {}, text(last)));
}

/**
 * Says how a version came to be.
 * @param {PastVersion} version
 */
function origin({ step, edit_of: edited, subject, need }) {
  if (step) return h("a", { href: `#/${step}` }, `step ${step}: `, text(subject.length > 80 ? `${subject.slice(0, 80)}…` : subject));
  return edited ? ["an edit of the output of ", ref(edited)] : ["recorded under ", ref(need)];
}

/** @param {PastVersion} version */
function standing(version) {
  return [version.status !== "accepted" && badge(version.status), markBadges(version), version.inputs_changed && badge("inputs changed")];
}

/**
 * @param {FolderEntry} entry
 * @param {string} folder
 */
function entryRow({ path, versions = 0, several, newest, files = 0, more: uncounted, marks = {} }, folder) {
  const name = line(path.slice(folder.length) || "./");
  if (!newest) {
    return row(path, undefined, [
      h("a.subject", { href: folderAddress(path) }, h("b", {}, name)),
      details(uncounted ? `over ${count(files, "file")}, and the marks of only those are counted` : count(files, "file")),
    ], Object.entries(marks).map(([mark, n]) => badge(mark, `${count(n)} ${mark}`)));
  }
  return row(path, undefined, [
    h("a.subject", { href: pathAddress(path) }, name),
    details(origin(newest), count(versions, "version"), several && "results of several needs", spellSize(newest.size), text(newest.actor), ago(newest.time)),
  ], standing(newest));
}

/**
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function filesView(context) {
  const folder = (context.query.get("folder") ?? "").replace(/(?<=[^/])$/, "/");
  const after = context.query.get("after") ?? "";
  /** @type {{items: FolderEntry[], next?: string}} */
  const { items, next } = await json(`page/files?${new URLSearchParams({ folder, after, limit: String(limitOf(context)) })}`);
  const none = folder || after ? "No file is recorded here." : ["No file has a recorded path yet. To record one: ", h("code", {}, "record add FILE")];
  return {
    title: folder || "Files",
    nodes: [
      trail(folder),
      panel("Files", "the newest version of each", rows(items.map((entry) => entryRow(entry, folder)), none),
        (next || after) && h("nav.empty.toolbar", { "aria-label": "More files" },
          after && h("a", { href: folderAddress(folder) }, "From the start"), next && h("a", { href: withQuery(context, { after: next }) }, "Next files"))),
    ],
  };
}

/**
 * Shows the versions of one path.
 * @param {Context} context
 * @returns {Promise<View>}
 */
export async function fileView(context) {
  const path = context.query.get("path") ?? "";
  /** @type {List<PastVersion>} */
  const { items, cut } = await call("paths.history", { path, limit: limitOf(context) });
  const versions = items.map((version, i) => row(version.id, ref(version.id), [
    h("p", {}, origin(version)),
    details(text(version.actor), ago(version.time), spellSize(version.size), version.executable && "executable",
      items[i + 1]?.digest === version.digest && `the same bytes as ${items[i + 1].id}`,
      h("a", { href: `#/lineage?focus=${version.id}` }, "lineage"), download(version)),
    digests(version),
  ], standing(version)));
  return { title: path, nodes: [trail(path), panel("Versions", "newest first", rows(versions), more(context, cut, "record history PATH --limit 0"))] };
}
