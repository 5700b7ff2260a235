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

/**
 * Lists what awaits the reader. A question with a draft stays, even if it was settled meanwhile.
 * @param {Status} status
 * @param {List<Message>} own
 */
export async function readWaiting(status, own) {
  const listed = [...status.questions, ...own.items];
  const dropped = [...drafts.keys()].filter((id) => !listed.some((message) => message.id === id));
  const drafted = await Promise.all(dropped.map((id) => call("mail.get", { id })));
  return { items: distinct([...drafted, ...listed]), cut: own.cut || status.cut.includes("questions") };
}

/** @param {Message} question */
function answerForm({ id, default: fallback, status }) {
  const box = /** @type {HTMLTextAreaElement} */ (h("textarea", { name: "text", rows: 1, required: true, placeholder: "Your answer", "aria-label": `Your answer to ${id}` }));
  box.value = drafts.get(id) ?? "";
  return h("form.answer", { "data-action": "answer", "data-id": id }, box, h("button.primary", {}, "Answer"),
    fallback && status === "open" && h("button", { type: "button", "data-action": "agree", "data-id": id, "data-text": fallback }, "Use the default"));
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
 * @param {Message[]} messages
 * @param {Key} key
 */
export function messageRows(messages, key) {
  const mayWrite = key.role !== "read";
  return rows(messages.map((message) => {
    const mine = message.to === "human" || message.to === key.actor;
    const answerable = mine && (isAwaited(message) || drafts.has(message.id) || (message.status === "defaulted" && !message.late_answer));
    return row(message.id, ref(message.id), [
      h("p.prose", {}, text(message.text)),
      details([text(message.from), message.to !== "human" && [" to ", text(message.to)]], ago(message.sent), message.question && ["about: ", text(message.question)], ...outcome(message)),
      answerable && (mayWrite ? answerForm(message) : isAwaited(message) && h("p.details", {}, "This key may only read. To answer, sign in with one that may write.")),
    ], message.status === "unread" && mine && mayWrite
      ? h("button", { "data-action": "mark-read", "data-id": message.id }, "Mark as read")
      : message.status !== "open" && badge(message.status));
  }), "Nothing awaits an answer.");
}

/** @param {Context} context */
export async function questionsView(context) {
  const { path, key, waiting } = context;
  if (path !== "questions") return { title: path, nodes: [panel("Question or message", "", messageRows([await call("mail.get", { id: path })], key))] };
  const limit = limitOf(context);
  const read = (/** @type {boolean} */ all) => Promise.all([true, false].map((human) => /** @type {Promise<List<Message>>} */ (call("inbox", { human, all, limit }))));
  const [open, received] = await Promise.all([read(false), read(true)]);
  const awaiting = distinct([...waiting.items, ...open.flatMap((list) => list.items)]);
  const earlier = distinct(received.flatMap((list) => list.items))
    .filter(({ id }) => !awaiting.some((message) => message.id === id))
    .sort((a, b) => Number(b.id.slice(1)) - Number(a.id.slice(1)));
  return {
    title: "Questions",
    nodes: [
      panel("Waiting for you", "", messageRows(awaiting, key), more(context, open.some((list) => list.cut), "record inbox --human --limit 0")),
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
    if (!hasCode(error, "defaulted")) throw error;
    notify(`The default of ${id} already stands. Your answer is kept, and passed on as a late one.`, "amber");
  }
  drafts.delete(id);
  control.closest("form")?.reset();
  refresh();
}

action("answer", (form) => send(form, field(form, "text")));
action("agree", (button) => send(button, button.dataset.text ?? ""));
action("mark-read", async (button) => {
  await call("checkin", { read: [button.dataset.id] });
  refresh();
});

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement)) return;
  const id = target.form?.dataset.id ?? "";
  if (target.value) drafts.set(id, target.value);
  else drafts.delete(id);
});
