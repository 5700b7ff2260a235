import { action, field, messageOf } from "./actions.js";
import { hasCode, json } from "./api.js";
import { h } from "./dom.js";
import { holdKey } from "./key.js";

/** @param {string} key */
function bearing(key) {
  if (!/^[\x21-\x7e]+$/.test(key)) throw new Error("That is not a key: a key is one word that starts with rk_.");
  return { Authorization: `Bearer ${key}` };
}

/**
 * Says why a key or a link was refused. After a semicolon the server advises those at a command line,
 * and the form has its own advice.
 * @param {unknown} error
 */
export function causeOf(error) {
  const message = messageOf(error);
  return hasCode(error, "unauthorized") ? `${message[0].toUpperCase()}${message.slice(1).split("; ")[0]}.` : message;
}

/**
 * Trades the code of a sign-in link for a key, and keeps that.
 * @param {string} code
 * @param {boolean} remember
 */
export async function useLink(code, remember = true) {
  const issued = await json("v1/sign-in", { method: "POST", headers: bearing(code) });
  holdKey(issued.key, remember);
}

/**
 * @param {string} pasted a key, a sign-in link, or only the code from a link
 * @param {boolean} remember
 */
async function usePasted(pasted, remember) {
  const [, code] = pasted.split("#code=");
  if (code) return useLink(code, remember);
  try {
    await json("v1/key.self", { headers: bearing(pasted) });
    holdKey(pasted, remember);
  } catch (error) {
    if (!hasCode(error, "unauthorized")) throw error;
    await useLink(pasted, remember);
  }
}

/** @param {(trouble?: string) => void} then called after each try */
export function onSignIn(then) {
  action("sign-in", (form) => usePasted(field(form, "key"), field(form, "remember") !== "").then(() => then(), (error) => then(causeOf(error))));
}

/** @param {string | undefined} trouble */
export function signInForm(trouble) {
  return h("form.panel.sign-in", { "data-action": "sign-in" },
    h("h1", {}, "Sign in"),
    trouble && h("p.red", { role: "alert", "data-key": "trouble" }, trouble),
    h("input", { id: "key", name: "key", type: "password", required: true, placeholder: "Key or sign-in link", "aria-label": "Key or sign-in link", autocomplete: "current-password" }),
    h("label", {}, h("input", { name: "remember", type: "checkbox" }), " Remember it in this browser"),
    h("button.primary", {}, "Sign in"),
    h("p.details", {}, "To get a key, run ", h("code", {}, "record key add NAME --person"), " where the ledger is, or ask whoever runs this server. The server can keep running."));
}
