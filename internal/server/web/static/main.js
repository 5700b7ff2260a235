import { action, messageOf, notify } from "./actions.js";
import { call, hasCode, json } from "./api.js";
import { syncClock } from "./clock.js";
import { h, part, update } from "./dom.js";
import { dropAllKeys, dropKey, heldKey } from "./key.js";
import "./keyboard.js";
import { follow, onRefresh, refresh } from "./live.js";
import { count, text } from "./parts.js";
import { causeOf, onSignIn, signInForm, useLink } from "./signin.js";
import { steadily } from "./steady.js";
import { agreementView } from "./views/agreement.js";
import { auditBadge, auditView } from "./views/audit.js";
import { claimsView } from "./views/claims.js";
import { filesView, fileView } from "./views/files.js";
import { lineageView } from "./views/lineage.js";
import { missionView } from "./views/mission.js";
import { missionsView } from "./views/missions.js";
import { needsView } from "./views/needs.js";
import { overview } from "./views/overview.js";
import { forgetDrafts, questionsView, readWaiting } from "./views/questions.js";
import { scopeView } from "./views/scope.js";
import { digestPattern, searchView } from "./views/search.js";
import { stepView } from "./views/step.js";
import { taskView } from "./views/task.js";

/** @type {[path: string, name: string, view: (context: Context) => Promise<View>][]} */
const tabs = [
  ["", "Overview", overview],
  ["needs", "Needs", needsView],
  ["claims", "Claims", claimsView],
  ["questions", "Questions", questionsView],
  ["missions", "Missions", missionsView],
  ["files", "Files", filesView],
  ["lineage", "Lineage", lineageView],
  ["audit", "Audit", auditView],
];

/** @type {Record<string, (context: Context) => Promise<View>>} the view of a thing, by the letter of its id */
const pages = { g: agreementView, i: stepView, m: missionView, q: questionsView, s: scopeView, t: questionsView };

const retryAfter = 2000;
const waitingRows = 10;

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
  if (path === "file") return fileView;
  if (path === "search" || (digestPattern.test(path) && !/^[ac]\d{1,11}$/.test(path))) return searchView;
  if (/^[a-z]\d+$/.test(path)) return pages[path[0]] ?? taskView;
  return tabs.find((tab) => tab[0] === path)?.[2] ?? taskView;
}

function drawFrame() {
  if (!latest) return;
  const { path, key, status, audits, waiting } = latest;
  update(part("tabs"), tabs.map(([to, name]) => h("a", { href: `#/${to}`, "aria-current": to === path && "page" }, name,
    to === "questions" && waiting.count > 0 && h("span.badge.amber", {}, waiting.count, waiting.cut && "+"))));
  update(part("state"), [auditBadge(audits), h(`span.signal.${live ? "green" : "red"}`, { id: "live" }, live ? "Live" : "Offline")]);
  update(part("ledger"), [text(key.actor), ` (${key.role}) · ${count(status.events, "event")} · head `, h("code", { title: status.head }, status.head.slice(0, 12))]);
}

/**
 * Drops the parts of an address that change while the reader stays in one place.
 * @param {string} address
 */
function placeOf(address) {
  return address.replace(/[?&](limit|select)=[^&]*/g, "");
}

/**
 * @param {View} view
 * @param {string} address
 */
function draw({ title, nodes }, address) {
  const waiting = latest?.waiting.count;
  document.title = `${waiting ? `(${waiting}) ` : ""}${title} · record`;
  const moved = showing !== undefined && placeOf(showing) !== placeOf(address);
  const titled = nodes.some((node) => node instanceof Element && node.querySelector("h1"));
  const content = [!titled && h("h1.unseen", {}, title), nodes];
  if (moved || showing === undefined) {
    part("view").replaceChildren();
    update(part("view"), content);
  } else steadily(() => update(part("view"), content));
  showing = address;
  if (!moved) return;
  part("view").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {string} message none clears it */
function warn(message = "") {
  steadily(() => update(part("trouble"), message && h("p.red", {}, message)));
}

/** Reads the ledger and shows the view that the address names. A later call overrules this one. */
async function show() {
  if (!key) return;
  const [mine, address, caller] = [++turn, location.hash, key];
  const [path, ...query] = address.replace(/^#\/?/, "").split("?");
  try {
    const [status, audits, waiting] = await Promise.all([call("status"), json("page/audit"), readWaiting(caller, waitingRows), syncClock()]);
    const context = { path: path.toLowerCase(), query: new URLSearchParams(query.join("?")), key: caller, status, audits, waiting };
    if (mine !== turn) return;
    latest = context;
    steadily(drawFrame);
    if (audits.running) setTimeout(refresh, 500);
    const view = await viewFor(context.path)(context);
    if (mine !== turn) return;
    draw(view, address);
    await view.shown?.();
    if (mine === turn) warn();
  } catch (error) {
    if (mine !== turn) return;
    if (hasCode(error, "unauthorized")) {
      const cause = heldKey() ? causeOf(error) : undefined;
      dropKey();
      return askForKey(cause);
    }
    // What was shown stays while the server is away, under a warning.
    if (showing === undefined || placeOf(showing) !== placeOf(address)) draw({ title: "Nothing to show", nodes: [] }, address);
    warn(messageOf(error));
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

/** Leaves nothing of one reader for the next: no draft, no search, and nothing that was read with their key. */
function leave() {
  if (key) part("view").replaceChildren();
  [key, latest, showing] = [undefined, undefined, undefined];
  turn++;
  connect();
  forgetDrafts();
  document.body.classList.remove("in");
  document.title = "record";
  for (const id of ["tabs", "state", "ledger", "trouble", "notice"]) part(id).replaceChildren();
  /** @type {HTMLInputElement} */ (part("search")).value = "";
}

/** @param {string | undefined} trouble */
function askForKey(trouble = undefined) {
  leave();
  document.title = "Sign in · record";
  update(part("view"), signInForm(trouble));
  /** @type {HTMLInputElement} */ (part("key")).select();
  part("key").focus();
}

/** @param {string | undefined} trouble from an attempt to sign in */
async function start(trouble = undefined) {
  const [, code] = location.hash.split("#code=");
  if (code !== undefined) {
    history.replaceState(null, "", "#/");
    leave();
    await useLink(code).catch((error) => (trouble = causeOf(error)));
  }
  if (!heldKey()) return askForKey(trouble);
  const mine = ++turn;
  try {
    const own = await call("key.self");
    if (mine !== turn) return;
    key = own;
    if (trouble) notify(`${trouble} You are still signed in as ${own.actor}.`, "amber");
  } catch (error) {
    if (mine !== turn) return;
    if (hasCode(error, "unauthorized")) {
      dropKey();
      return askForKey(trouble ?? causeOf(error));
    }
    // Nothing is wrong with the key, so another would not help.
    warn(messageOf(error));
    setTimeout(() => mine === turn && start(trouble), retryAfter);
    return;
  }
  document.body.classList.add("in");
  await show();
  connect();
}

/** Follows a sign-out in another tab. */
function checkKey() {
  if (!key || heldKey()) return;
  dropKey();
  askForKey();
}

action("sign-out", () => {
  dropAllKeys();
  history.replaceState(null, "", "#/");
  askForKey();
});
onRefresh(show);
onSignIn(start);
addEventListener("hashchange", () => (location.hash.startsWith("#code=") ? start() : show()));
addEventListener("storage", checkKey);
document.addEventListener("visibilitychange", () => {
  checkKey();
  connect();
});
start();
