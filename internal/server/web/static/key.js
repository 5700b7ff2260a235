// The key that this tab acts with. A tab keeps the key that it signed in with, whatever other tabs sign
// in with later, until any tab signs out.

// Ledgers under different paths of one host share the browser's storage.
const folder = new URL(".", location.href).pathname;
const keyName = `record.key${folder === "/" ? "" : folder}`;
/** Names a count of the sign-outs so far. A tab's key is good only under the count that it was taken at. */
const roundName = `${keyName}.round`;

function round() {
  return localStorage.getItem(roundName) ?? "0";
}

let held = sessionStorage.getItem(keyName) ?? "";
let heldIn = sessionStorage.getItem(roundName) ?? "0";

export function heldKey() {
  return heldIn === round() ? held : "";
}

/**
 * @param {string} key
 * @param {boolean} remember whether new tabs start with it
 */
export function holdKey(key, remember = false) {
  [held, heldIn] = [key, round()];
  sessionStorage.setItem(keyName, held);
  sessionStorage.setItem(roundName, heldIn);
  if (remember) localStorage.setItem(keyName, key);
}

/** Forgets this tab's key, and leaves other tabs theirs. */
export function dropKey() {
  if (localStorage.getItem(keyName) === held) localStorage.removeItem(keyName);
  held = "";
  sessionStorage.removeItem(keyName);
}

/** Ends the keys of all tabs, also of those that are asleep, or are closed and may be restored. */
export function dropAllKeys() {
  localStorage.removeItem(keyName);
  localStorage.setItem(roundName, String(Number(round()) + 1));
  dropKey();
}

if (!heldKey()) holdKey(localStorage.getItem(keyName) ?? "");
