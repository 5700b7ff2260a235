import { action, field, notify } from "../actions.js";
import { call, hasCode, newRequestID } from "../api.js";
import { ago, countdown } from "../clock.js";
import { h } from "../dom.js";
import { refresh } from "../live.js";
import { badge, details, limitOf, more, panel, ref, row, rows, text } from "../parts.js";

/** @type {Map<string, string>} what was typed and not yet sent, by question */
const drafts = new Map();
/** @type {Map<string, string>} by question and answer, so that a second try is the same request */
const requestIDs = new Map();

/** @param {Message} message */
function isAwaited({ status }) {
  return status === "open" || status === "overdue";
}

/**
 * @param {Message[]} messages
 * @returns {Message[]}
 */
function distinct(messages) {
  return [...new Map(messages.map((message) => [message.id, message])).values()];
}

export function forgetDrafts() {
  drafts.clear();
  requestIDs.clear();
}

/** @param {Message} message */
function seqOf({ id }) {
  return Number(id.slice(1));
}

/**
 * Lists what awaits the reader: questions and then notes, the oldest first. A question that was settled
 * under the reader's draft keeps its place until they discard that, but no longer counts.
 * @param {Key} key
 * @param {number} limit
 * @returns {Promise<Waiting>}
 */
export async function readWaiting(key, limit) {
  /** @type {List<Message>[]} */
  const inboxes = await Promise.all([true, false].map((human) => call("inbox", { human, waiting: true, limit })));
  const listed = distinct(inboxes.flatMap((inbox) => inbox.items));
  /** @type {Message[]} */
  const drafted = await Promise.all([...drafts.keys()].filter((id) => !listed.some((message) => message.id === id)).map((id) => call("mail.get", { id })));
  for (const { id, answer, answered_by: by, late_answer: late } of drafted) {
    // The answer arrived, and only the reply to it was lost.
    if (by === key.actor && drafts.get(id)?.trim() === (late ?? answer)) drafts.delete(id);
  }
  const items = [...listed, ...drafted.filter(({ id }) => drafts.has(id))].sort((a, b) => a.id[0].localeCompare(b.id[0]) || seqOf(a) - seqOf(b));
  return { items, count: listed.length, cut: inboxes.some((inbox) => inbox.cut) };
}

/** @param {Message} question */
function takesAnswer(question) {
  return isAwaited(question) || (question.status === "defaulted" && !question.late_answer);
}

/** @param {Message} question */
function answerForm(question) {
  const { id, default: fallback, status } = question;
  const open = takesAnswer(question);
  // The box stays when someone else answers, so that the focus does, and the text can be copied.
  const box = /** @type {HTMLTextAreaElement} */ (h("textarea", {
    name: "text", rows: 1, required: true, readonly: !open, placeholder: "Your answer", autocomplete: "off", "aria-label": `Your answer to ${id}`,
  }));
  box.value = drafts.get(id) ?? "";
  const button = (/** @type {string} */ name, /** @type {string} */ label, words = "") =>
    h("button", { type: "button", "data-action": name, "data-key": name, "data-id": id, "data-text": words, "data-steady": true }, label);
  return h("form.answer", { "data-action": open ? "answer" : "none", "data-id": id }, box,
    open && h("button.primary", { "data-steady": true }, status === "defaulted" ? "Answer late" : "Answer"),
    fallback && status === "open" && button("agree", "Use the default", fallback),
    !isAwaited(question) && drafts.has(id) && button("discard", "Discard your unsent text"));
}

/** @param {Key} key */
export function answeringAs({ actor, role }) {
  return role !== "read" && h("span", {}, "you answer as ", h("b", {}, text(actor)));
}

/** @param {Message} message */
function outcome(message) {
  if (message.status === "defaulted") {
    return [["The default stands: ", h("b", {}, text(message.answer))], message.late_answer && ["late answer: ", text(message.late_answer)]];
  }
  if (message.answer) return [[text(message.answered_by), " answered: ", h("b", {}, text(message.answer))]];
  if (!message.deadline || message.status !== "open") return [];
  return [message.default ? ["in ", countdown(message.deadline), " the default stands: ", h("b", {}, text(message.default))] : ["due in ", countdown(message.deadline)]];
}

/**
 * @param {Message} question
 * @param {Key} key
 */
function whyNotAnswer({ to }, { role, person }) {
  const cause = role === "read" ? "This key may only read." : to === "human" && !person && "This key is not marked as a person's.";
  return cause && [cause, " To answer, sign in with one from ", h("code", {}, "record key add NAME --person"), "."];
}

/**
 * @param {Message[]} messages
 * @param {Key} key
 */
export function messageRows(messages, key) {
  const mayWrite = key.role !== "read";
  return rows(messages.map((message) => {
    const mine = message.to === "human" || message.to === key.actor;
    const answerable = mine && (takesAnswer(message) || drafts.has(message.id));
    const hindrance = whyNotAnswer(message, key);
    return row(message.id, ref(message.id), [
      h("p.prose", {}, text(message.text)),
      details([text(message.from), message.to !== "human" && [" to ", text(message.to)]], ago(message.sent), message.question && ["about: ", text(message.question)], ...outcome(message)),
      answerable && (hindrance ? isAwaited(message) && h("p.details", {}, hindrance) : answerForm(message)),
    ], message.status === "unread" && mine && mayWrite
      ? h("button", { "data-action": "mark-read", "data-id": message.id, "data-steady": true }, "Mark as read")
      : message.status !== "open" && badge(message.status));
  }), "Nothing awaits an answer.");
}

/** @param {Context} context */
export async function questionsView(context) {
  const { path, key } = context;
  if (path !== "questions") return { title: path, nodes: [panel("Question or message", answeringAs(key), messageRows([await call("mail.get", { id: path })], key))] };
  const limit = limitOf(context);
  /** @type {List<Message>[]} */
  const received = await Promise.all([true, false].map((human) => call("inbox", { human, all: true, limit })));
  const waiting = await readWaiting(key, limit);
  const earlier = distinct(received.flatMap((list) => list.items))
    .filter((message) => !isAwaited(message) && message.status !== "unread" && !waiting.items.some(({ id }) => id === message.id))
    .sort((a, b) => seqOf(b) - seqOf(a));
  return {
    title: "Questions",
    nodes: [
      panel("Waiting for you", answeringAs(key), messageRows(waiting.items, key), more(context, waiting.cut, "record inbox --human --limit 0")),
      earlier.length > 0 && panel("Earlier", "newest first", messageRows(earlier, key), more(context, received.some((list) => list.cut), "record inbox --human --all --limit 0")),
    ],
  };
}

/**
 * @param {HTMLElement} control
 * @param {string} answer
 */
async function send(control, answer) {
  const id = control.dataset.id ?? "";
  const attempt = `${id} ${answer}`;
  if (!answer) throw new Error(`The answer to ${id} is blank.`);
  if (!requestIDs.has(attempt)) requestIDs.set(attempt, newRequestID());
  try {
    await call("answer", { id, text: answer }, requestIDs.get(attempt));
    notify(`Your answer to ${id} is recorded.`);
  } catch (error) {
    if (hasCode(error, "answered")) {
      notify(`Someone else has answered ${id} already, so your answer was not recorded.`, "amber");
      refresh();
      return;
    }
    if (!hasCode(error, "defaulted")) throw error;
    notify(`The default of ${id} already stands. Your answer is kept, and passed on as a late one.`, "amber");
  }
  discard(control);
}

/** @param {HTMLElement} control */
function discard(control) {
  drafts.delete(control.dataset.id ?? "");
  control.closest("form")?.reset();
  refresh();
}

action("answer", (form) => send(form, field(form, "text")));
action("agree", (button) => send(button, button.dataset.text ?? ""));
action("discard", discard);
action("mark-read", async (button) => {
  await call("checkin", { read: [button.dataset.id] });
  refresh();
});

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement)) return;
  const id = target.form?.dataset.id ?? "";
  if (target.value.trim()) drafts.set(id, target.value);
  else drafts.delete(id);
});
