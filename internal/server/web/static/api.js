// Every path is relative, so the page works under a proxy's prefix.

import { heldKey } from "./key.js";

const patience = 60_000;

/** An error with the ledger's code for it. */
export class Refusal extends Error {
  /** @param {{code: string, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export function hasCode(error, code) {
  return error instanceof Refusal && error.code === code;
}

function unreachable() {
  return new Refusal({ code: "unreachable", message: "The server does not answer. Is record serve running?" });
}

/**
 * Makes a request with the key, and throws unless it succeeds.
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} options
 */
export async function request(path, options = {}) {
  const headers = { Authorization: `Bearer ${heldKey()}`, ...options.headers };
  // Firefox's cache would hold a second tab's event stream back until the first one ends.
  const response = await fetch(path, { cache: "no-store", signal: AbortSignal.timeout(patience), ...options, headers }).catch(() => {
    throw unreachable();
  });
  if (response.ok || response.status === 304) return response;
  const failure = await response.json().catch(() => undefined);
  // A proxy answers for a server that is away.
  if (!failure?.error && response.status >= 502 && response.status <= 504) throw unreachable();
  throw new Refusal(failure?.error ?? { code: "failed", message: `The server answered with the status ${response.status}.` });
}

/**
 * @param {string} path
 * @param {Parameters<typeof request>[1]} options
 * @returns {Promise<any>}
 */
export async function json(path, options = {}) {
  return (await request(path, options)).json();
}

/**
 * Runs one of the ledger's operations.
 * @param {string} operation
 * @param {object} body
 * @param {string} requestID makes a write safe to send again
 */
export function call(operation, body = {}, requestID = "") {
  return json(`v1/${operation}`, { method: "POST", body: JSON.stringify(body), headers: { "Idempotency-Key": requestID } });
}

// crypto.randomUUID is absent from a page that another host serves without TLS.
export function newRequestID() {
  return `page-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;
}
