import { action, field, messageOf } from "./actions.js";
import { json, storeKey } from "./api.js";
import { h } from "./dom.js";

/** @param {string} key */
function bearing(key) {
  if (!/^[\x21-\x7e]+$/.test(key)) throw new Error("That is not a key: a key is one word of letters and digits.");
  return { Authorization: `Bearer ${key}` };
}

/**
 * Trades the code of a sign-in link for a key, and keeps that.
 * @param {string} code
 */
export async function useLink(code) {
  const issued = await json("v1/sign-in", { method: "POST", headers: bearing(code) });
  storeKey(issued.key, true);
}

/** @param {(trouble?: string) => void} then called after each try */
export function onSignIn(then) {
  action("sign-in", async (form) => {
    const pasted = field(form, "key");
    const [, code] = pasted.split("#code=");
    try {
      if (code) await useLink(code);
      else {
        await json("v1/key.self", { headers: bearing(pasted) });
        storeKey(pasted, field(form, "remember") !== "");
      }
      then();
    } catch (error) {
      then(messageOf(error));
    }
  });
  action("sign-out", () => {
    storeKey("");
    location.reload();
  });
}

/** @param {string | undefined} trouble */
export function signInForm(trouble) {
  return h("form.panel.sign-in", { "data-action": "sign-in" },
    h("h1", {}, "Sign in"),
    h("p.details", {}, "Open the link that ", h("code", {}, "record serve --new-link"), " prints, or paste a key from ", h("code", {}, "record key add NAME"), "."),
    h("input", { id: "key", name: "key", type: "password", required: true, placeholder: "Key", "aria-label": "Key", autocomplete: "current-password" }),
    h("label", {}, h("input", { name: "remember", type: "checkbox" }), " Remember it in this browser"),
    trouble && h("p.red", { role: "alert" }, trouble),
    h("button.primary", {}, "Sign in"));
}
