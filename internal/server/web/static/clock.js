// Times are told by the ledger's clock, which is the one that leases run on.

import { json } from "./api.js";
import { h } from "./dom.js";
import { refresh } from "./live.js";

const second = 1000;
const minute = 60 * second;
const hour = 60 * minute;
const day = 24 * hour;

let offset = 0;
let syncedAt = 0;

function now() {
  return Date.now() + offset;
}

/** Learns the ledger's time, at most once a minute. */
export async function syncClock() {
  const asked = Date.now();
  if (Math.abs(asked - syncedAt) < minute) return;
  const tip = await json("v1/chain/tip");
  syncedAt = Date.now();
  offset = Date.parse(tip.now) - (asked + syncedAt) / 2;
}

/** @param {number} ms */
function spellLeft(ms) {
  const s = Math.max(0, Math.ceil(ms / second));
  if (ms >= 2 * day) return `${Math.floor(ms / day)} days`;
  if (s >= 3600) return `${Math.floor(s / 3600)} h ${Math.floor(s / 60) % 60} min`;
  return `${Math.floor(s / 60)}:${String(s % 60).padStart(2, "0")}`;
}

/** @param {number} ms */
function spellAge(ms) {
  if (ms < 5 * second) return "just now";
  const [unit, name] = ms < minute ? [second, "s"] : ms < hour ? [minute, "min"] : ms < 2 * day ? [hour, "h"] : [day, "days"];
  return `${Math.floor(ms / unit)} ${name} ago`;
}

/**
 * Brings an element that shows a time up to date.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 */
function advance(element) {
  const { clock, at, length } = element.dataset;
  const left = Number(at) - now();
  if (clock === "bar") {
    const share = Math.min(1, Math.max(0, left / Number(length)));
    element.setAttribute("width", `${(100 * share).toFixed(1)}%`);
    element.setAttribute("class", share < 0.1 ? "red" : share < 0.3 ? "amber" : "green");
    return element;
  }
  const text = clock === "age" ? spellAge(-left) : spellLeft(left);
  if (element.textContent !== text) element.textContent = text;
  return element;
}

/**
 * @param {"age" | "left"} clock
 * @param {string} time
 */
function timeElement(clock, time) {
  return advance(h("time", { datetime: time, title: time, "data-clock": clock, "data-at": Date.parse(time) }));
}

/** @param {string} time */
export function ago(time) {
  return timeElement("age", time);
}

/** @param {string} time */
export function countdown(time) {
  return timeElement("left", time);
}

/**
 * Shows what is left of a lease since it was granted or last renewed.
 * @param {Claim} claim
 */
export function leaseBar({ granted, renewed, expires }) {
  const at = Date.parse(expires);
  const fill = h("rect", { height: "100%", "data-clock": "bar", "data-at": at, "data-length": at - Date.parse(renewed ?? granted) });
  return h("span.gauge", {}, h("svg.bar", { "aria-hidden": "true" }, advance(fill)), countdown(expires));
}

setInterval(() => {
  if (document.hidden) return;
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-clock]"))) {
    advance(element);
    // A lease lapses, and a default comes to stand, with no event to say so.
    const past = now() - Number(element.dataset.at);
    if (element.dataset.clock === "left" && past >= 0 && past < 5 * second) refresh();
  }
}, second);
