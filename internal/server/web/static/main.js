import { messageOf, notify } from "./actions.js";
import { call, hasCode, json, storedKey, storeKey } from "./api.js";
import { syncClock } from "./clock.js";
import { h, part, update } from "./dom.js";
import "./keyboard.js";
import { follow, onRefresh, refresh } from "./live.js";
import { count, text } from "./parts.js";
import { onSignIn, signInForm, useLink } from "./signin.js";
import { auditBadge, auditView } from "./views/audit.js";
import { claimsView } from "./views/claims.js";
import { lineageView } from "./views/lineage.js";
import { missionsView } from "./views/missions.js";
import { needsView } from "./views/needs.js";
import { overview } from "./views/overview.js";
import { questionsView, readWaiting } from "./views/questions.js";
import { searchView } from "./views/search.js";
import { taskView } from "./views/task.js";

/** @type {[path: string, name: string, view: (context: Context) => Promise<View>][]} */
const tabs = [
  ["", "Overview", overview],
  ["needs", "Needs", needsView],
  ["claims", "Claims", claimsView],
  ["questions", "Questions", questionsView],
  ["missions", "Missions", missionsView],
  ["lineage", "Lineage", lineageView],
  ["audit", "Audit", auditView],
];

/** @type {Key | undefined} */
let key;
/** @type {Context | undefined} */
let latest;
/** @type {string | undefined} the address whose view is on the screen */
let showing;
let turn = 0;
let live = true;
let following = new AbortController();

/**
 * @param {string} path
 * @returns {(context: Context) => Promise<View>}
 */
function viewFor(path) {
  if (path === "search") return searchView;
  if (/^m\d+$/.test(path)) return missionsView;
  if (/^[qt]\d+$/.test(path)) return questionsView;
  return tabs.find((tab) => tab[0] === path)?.[2] ?? taskView;
}

function drawFrame() {
  if (!latest) return;
  const { path, key, status, audits, waiting } = latest;
  update(part("tabs"), tabs.map(([to, name]) => h("a", { href: `#/${to}`, "aria-current": to === path && "page" }, name,
    to === "questions" && waiting.items.length > 0 && h("span.badge.amber", {}, waiting.items.length, waiting.cut && "+"))));
  update(part("state"), [auditBadge(audits), h(`span.signal.${live ? "green" : "red"}`, { id: "live" }, live ? "Live" : "Offline")]);
  update(part("ledger"), [text(key.actor), ` (${key.role}) · ${count(status.events, "event")} · head `, h("code", { title: status.head }, status.head.slice(0, 12))]);
}

/**
 * @param {View} view
 * @param {string} address
 */
function draw({ title, nodes }, address) {
  const waiting = latest?.waiting.items.length;
  document.title = `${waiting ? `(${waiting}) ` : ""}${title} · record`;
  const moved = showing !== undefined && showing.replace(/[?&]limit=\d+/, "") !== address.replace(/[?&]limit=\d+/, "");
  if (moved) part("view").replaceChildren();
  update(part("view"), nodes);
  showing = address;
  if (!moved) return;
  part("view").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Reads the ledger and shows the view that the address names. A later call overrules this one. */
async function show() {
  if (!key) return;
  const [mine, address, caller] = [++turn, location.hash, key];
  const [path, ...query] = address.replace(/^#\/?/, "").split("?");
  try {
    const [status, audits, own] = await Promise.all([call("status"), json("page/audit"), call("inbox", { limit: 10 }), syncClock()]);
    const context = { path, query: new URLSearchParams(query.join("?")), key: caller, status, audits, waiting: await readWaiting(status, own) };
    if (mine !== turn) return;
    latest = context;
    drawFrame();
    if (audits.running) setTimeout(refresh, 500);
    const view = await viewFor(path)(context);
    if (mine !== turn) return;
    draw(view, address);
    await view.shown?.();
    update(part("trouble"), []);
  } catch (error) {
    if (mine !== turn) return;
    if (hasCode(error, "unauthorized")) {
      storeKey("");
      return askForKey(messageOf(error));
    }
    // What was shown stays while the server is away, under a warning.
    if (showing !== address) draw({ title: "Nothing to show", nodes: [] }, address);
    update(part("trouble"), h("p.red", {}, messageOf(error)));
  }
}

/** A hidden tab holds no stream, as a browser allows a server only six connections. */
function connect() {
  following.abort();
  following = new AbortController();
  if (!key || document.hidden) return;
  follow(following.signal, (connected) => {
    live = connected;
    drawFrame();
  });
}

/** @param {string | undefined} trouble */
function askForKey(trouble) {
  [key, latest, showing] = [undefined, undefined, undefined];
  turn++;
  connect();
  document.body.classList.remove("in");
  update(part("trouble"), []);
  document.title = "Sign in · record";
  update(part("view"), signInForm(trouble));
  part("key").focus();
}

/** @param {string | undefined} trouble from an attempt to sign in */
async function start(trouble = undefined) {
  const [, code] = location.hash.split("#code=");
  if (code !== undefined) {
    history.replaceState(null, "", "#/");
    await useLink(code).catch((error) => (trouble = messageOf(error)));
  }
  if (!storedKey()) return askForKey(trouble);
  try {
    key = await call("key.self");
  } catch (error) {
    if (hasCode(error, "unauthorized")) storeKey("");
    return askForKey(trouble ?? messageOf(error));
  }
  if (trouble) notify(trouble, "amber");
  document.body.classList.add("in");
  await show();
  connect();
}

onRefresh(show);
onSignIn(start);
addEventListener("hashchange", () => (location.hash.startsWith("#code=") ? start() : show()));
document.addEventListener("visibilitychange", connect);
start();
