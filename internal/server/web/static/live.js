// When the page reads the ledger again. Events only say that something has changed: each view is read
// whole and bounded, so a missed event costs nothing and a burst costs one read.

import { request } from "./api.js";

const shortestRest = 250;
const restPerRead = 3;
const longestSilence = 45_000; // the server sends a sign of life every 15 s
const largestBurst = 256 << 10; // bytes in a second
const longestRetry = 10_000;

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

let reader = async () => {};
let wanted = false;
let reading = false;

/** @param {() => Promise<void>} read must not throw */
export function onRefresh(read) {
  reader = read;
}

/** Asks for a read. Reads never overlap, and take at most a quarter of the time. */
export async function refresh() {
  wanted = true;
  if (reading) return;
  reading = true;
  while (wanted && !document.hidden) {
    wanted = false;
    const began = performance.now();
    await reader();
    await sleep(Math.min(longestRetry, Math.max(shortestRest, restPerRead * (performance.now() - began))));
  }
  reading = false;
}

/**
 * Follows the event stream until stop is aborted. EventSource cannot send a key.
 * @param {AbortSignal} stop
 * @param {(live: boolean) => void} report
 */
export async function follow(stop, report) {
  for (let failures = 0; !stop.aborted; await sleep(Math.min(longestRetry, 1000 * 1.5 ** failures))) {
    const connection = new AbortController();
    try {
      const response = await request("v1/events", { signal: AbortSignal.any([stop, connection.signal]) });
      report(true);
      await listen(/** @type {ReadableStream<Uint8Array>} */ (response.body), connection);
      failures = 0;
    } catch {
      if (stop.aborted) return;
      failures++;
      report(false);
    } finally {
      connection.abort();
    }
    refresh();
  }
}

/**
 * Returns when events come faster than is worth downloading. The next stream starts at the head.
 * @param {ReadableStream<Uint8Array>} stream
 * @param {AbortController} connection
 */
async function listen(stream, connection) {
  const chunks = stream.getReader();
  for (let bytes = 0, since = 0; bytes < largestBurst; ) {
    const silence = setTimeout(() => connection.abort(), longestSilence);
    const { value } = await chunks.read().finally(() => clearTimeout(silence));
    if (!value) throw new Error("the stream has ended");
    if (performance.now() - since > 1000) [bytes, since] = [0, performance.now()];
    bytes += value.length;
    // A sign of life counts too, as pressure grows with no event.
    refresh();
  }
}
