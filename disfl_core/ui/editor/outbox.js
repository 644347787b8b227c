// Edits wait here, and in browser storage, until the server has acknowledged them. The module lives as long as the
// tab does, so it goes on sending after a switch to another page.

const PREFIX = "disfl.outbox.";
const REFUSED = "disfl.refused.";
const BATCH = 200;
const RETRY_MS = 750;
const PATIENCE_MS = 20000;

// A new id for each page load, because a duplicated tab inherits its parent's storage.
export const client = Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
export const state = { pending: /** @type {Edit[]} */ ([]), refused: /** @type {Refused[]} */ ([]), trouble: "" };

/** @param {Edit} edit */
const storageKey = (edit) => `${PREFIX}${edit.client}.${edit.seq}`;
const freshTokens = new Map();
let seq = 0;
/** @type {Watcher | null} */
let watcher = null;
let sending = false;
let wanted = false;
let onlyInMemory = false;

export class ServerError extends Error {
  /** @param {string} message */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof ServerError ? error.message : "the server does not answer");

/** @param {string} action @param {string} token @param {object} body @param {AbortSignal} [signal] */
export async function call(action, token, body, signal) {
  const response = await fetch(new URL(`../../../api/${action}`, import.meta.url), {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new ServerError(error ?? `the server answered ${response.status}`, response.status);
}

/** @param {(key: string) => boolean} wanted */
const stored = (wanted) =>
  Object.keys(localStorage)
    .filter(wanted)
    .map((key) => JSON.parse(localStorage.getItem(key) ?? "null"))
    .filter(Boolean);

/** @param {string} key @param {object} value */
function keep(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    onlyInMemory = true;
  }
}

/** @param {string} key */
function forget(key) {
  try {
    localStorage.removeItem(key);
  } catch {
    // It never got there.
  }
}

/** The person has read why these edits of theirs were not stored. @param {string} owner */
export function dismissRefused(owner) {
  for (const edit of state.refused) if (edit.owner === owner) forget(edit.key);
  state.refused = state.refused.filter((edit) => edit.owner !== owner);
}

/** Take over what earlier page loads left. The server ignores any edit that it already has. */
export function adopt() {
  const known = new Set(state.pending.map(storageKey));
  try {
    const edits = stored((key) => key.startsWith(PREFIX) && !known.has(key));
    if (!onlyInMemory) state.refused = stored((key) => key.startsWith(REFUSED));
    state.pending.unshift(...edits.sort((a, b) => (a.client === b.client ? a.seq - b.seq : a.at - b.at)));
  } catch {
    // Storage is switched off, so nothing was left in it.
  }
  if (state.pending.length) flush();
}

/** From now on, this editor gets the answers.
 * @param {Watcher} editor */
export function watch(editor) {
  watcher = editor;
  freshTokens.set(editor.owner, editor.token);
}

/** @param {Watcher} editor */
export function unwatch(editor) {
  if (watcher === editor) watcher = null;
}

/** @param {string} owner @param {NewEdit} fields */
export function send(owner, fields) {
  const edit = { ...fields, owner, token: freshTokens.get(owner), client, seq: ++seq, at: Date.now() };
  state.pending.push(edit);
  keep(storageKey(edit), edit);
  flush();
}

export async function flush() {
  wanted = true;
  if (sending) return;
  sending = true;
  while (state.pending.length || (wanted && watcher)) {
    wanted = false;
    const answered = await exchange();
    watcher?.changed();
    showElsewhere();
    if (!answered) await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
  sending = false;
}

async function exchange() {
  const owner = state.pending[0]?.owner ?? watcher?.owner;
  const editor = watcher?.owner === owner ? watcher : null;
  const sent = state.pending.filter((edit) => edit.owner === owner).slice(0, BATCH);
  if (watcher && !editor) wanted = true;
  /** @type {Answer} */
  let answer;
  try {
    const body = { edits: sent.map(({ token, ...edit }) => edit), view: editor?.view() };
    const token = freshTokens.get(owner) ?? sent[0].token;
    answer = await (await call("sync", token, body, AbortSignal.timeout(PATIENCE_MS))).json();
  } catch (error) {
    if (error instanceof ServerError && error.status === 401 && !editor) {
      // They are another workspace's or another person's, and stay in storage until that editor is opened again.
      state.pending = state.pending.filter((edit) => edit.owner !== owner);
      return true;
    }
    state.trouble = reasonOf(error);
    if (error instanceof ServerError && error.status === 401) editor?.shutOut(error.message);
    return false;
  }
  state.trouble = "";
  state.pending = state.pending.filter((edit) => !sent.includes(edit));
  for (const [at, edit] of sent.entries()) {
    const { status, reason } = answer.outcomes[at];
    if (status === "refused") {
      const key = `${REFUSED}${edit.client}.${edit.seq}`;
      const refused = { key, owner, action: edit.action, reason, after: edit.after };
      state.refused.push(refused);
      keep(key, refused);
    }
    forget(storageKey(edit));
  }
  const failed = answer.outcomes.find((outcome) => outcome.status !== "stored");
  if (editor && editor === watcher) editor.receive(answer, sent);
  else if (failed) announce(`An edit was not saved: ${failed.reason}. See the Annotate page.`);
  return true;
}

/** @type {HTMLElement | null} */
let badge = null;
let announced = "";

/** @param {string} text */
function announce(text) {
  announced = text;
  setTimeout(() => {
    announced = "";
    showElsewhere();
  }, 15000);
}

/** On pages without an editor, nothing is shown for as long as everything is saved. */
function showElsewhere() {
  const count = state.pending.length;
  const waiting = count && state.trouble ? `${count} unsaved ${count > 1 ? "edits" : "edit"}: ${state.trouble}` : "";
  const text = watcher ? "" : waiting || announced;
  if (!text) return badge?.remove();
  badge ??= Object.assign(document.createElement("div"), { role: "status" });
  badge.style.cssText = `position: fixed; right: 1rem; bottom: 1rem; z-index: 2000000; padding: .5rem .9rem;
    border-radius: .5rem; background: #9a3412; color: #fff; font: 14px sans-serif`;
  badge.textContent = text;
  document.body.append(badge);
}

addEventListener("beforeunload", (event) => {
  if (onlyInMemory && state.pending.length) event.preventDefault();
});
