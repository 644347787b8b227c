// The editor's entry point, which Streamlit calls again whenever the page's data changes.

import { editorPlayer } from "../player/hosts.js";
import { conflictBar, refusalBar, statusBar, toolbar } from "./bars.js";
import { card } from "./card.js";
import { attempt, keyOf, openDoubts, press } from "./commands.js";
import { h, targetOf } from "./draw.js";
import { help } from "./help.js";
import { lists } from "./lists.js";
import * as outbox from "./outbox.js";
import { Session } from "./session.js";

const POLL_MS = 3000;
const TAKES_KEYS = "input, textarea, select, [contenteditable], [role=listbox], [role=menu], [role=grid], canvas";
const TAKES_ENTER = "button, a, summary";

// Kept across page switches, so that coming back finds the same cursor, undo steps and ranking.
/** @type {Map<string, Session>} */
const sessions = new Map();
/** @type {{session: Session, root: HTMLElement} | null} */
let open = null;

/** @param {{ parentElement: ShadowRoot, data: PageData, setTriggerValue(name: string, value: unknown): void }} component */
export function mount({ parentElement, data, setTriggerValue }) {
  const key = JSON.stringify([data.owner, data.document, data.layer]);
  const session = sessions.get(key) ?? new Session(data);
  sessions.set(key, session);
  const previous = open?.session;
  if (open?.session !== session || open.root.parentNode !== parentElement || !open.root.isConnected) {
    close();
    // The team or blind mode may have changed while the page was away.
    session.wantsAll = true;
    open = { session, root: build(session) };
    parentElement.append(open.root);
    open.root.focus({ preventScroll: true });
  }
  // Other labels of the same document, as after an assignment, open at the same word.
  if (previous !== session && previous?.document === data.document)
    session.wantedPlace = previous.unit?.places[previous.cursor];
  session.configure(data);
  if (previous?.opening === data.document) continueQueue(previous, session);
  session.openDocument = (document, place) => {
    session.opening = document;
    setTriggerValue("open", { document, place });
  };
  let lastReason = "";
  session.outdated = (why) => {
    if (why !== lastReason) setTriggerValue("outdated", why);
    lastReason = why;
  };
  open.root.classList.toggle("compact", data.compact);
  outbox.watch(session);
  outbox.adopt();
  outbox.flush();
  session.changed();
}

/** A project's queue leads from one document into the next.
 * @param {Session} previous @param {Session} session */
function continueQueue(previous, session) {
  previous.opening = null;
  if (previous.doubtScope !== "project" || !previous.doubts) return;
  session.setDoubts(openDoubts(previous));
  Object.assign(session, {
    doubtScope: "project",
    doubtsAsked: previous.doubtsAsked,
    visitedDoubt: previous.visitedDoubt,
  });
}

/** @param {Session} session */
function build(session) {
  const [status, conflicts, tools, stage, side, guide] = [statusBar, conflictBar, toolbar, card, lists, help].map(
    (part) => part(session),
  );
  const [waiting, refusals] = [h("p.empty"), refusalBar(session)];
  const player = editorPlayer(session, stage.element);
  const work = h("div.work", null, tools.element, player.element, h("div.columns", null, stage.element, side.element));
  const loaded = h("div", null, status.element, conflicts.element, guide.element, work);
  const root = h(
    "div.editor",
    { tabIndex: 0, role: "application", ariaLabel: "Editor" },
    refusals.element,
    waiting,
    loaded,
  );
  // A click must not move the focus to a button, where Enter would press it again.
  root.onmousedown = (event) => {
    if (!targetOf(event).closest("button")) return;
    event.preventDefault();
    root.focus({ preventScroll: true });
  };
  // Streamlit would take r and c for its own.
  root.onkeydown = (event) => event.stopPropagation();
  session.changed = () => {
    const ready = session.isLoaded && !session.error;
    [waiting.hidden, loaded.hidden, work.hidden] = [ready, !ready, session.helpOpen];
    refusals.update();
    if (ready) for (const part of [status, conflicts, stage, side, guide, player]) part.update();
    else waiting.textContent = session.error || outbox.state.trouble || "Opening the document…";
  };
  return root;
}

function saveTypedText() {
  if (open?.session.prompt) attempt(open.session, () => {});
}

function close() {
  if (!open) return;
  saveTypedText();
  outbox.unwatch(open.session);
  open.session.changed = () => {};
  open.root.remove();
  open = null;
}

/** Keys reach the editor wherever the focus is, unless it is in something else that wants them.
 * @param {KeyboardEvent} event */
function onKey(event) {
  if (!open?.root.isConnected || !open.session.isLoaded || open.session.error) return;
  const target = targetOf(event);
  const key = keyOf(event);
  if (!key || target.closest?.(TAKES_KEYS) || (key === "Enter" && target.closest?.(TAKES_ENTER))) return;
  if (key === "Escape" && !event.composedPath().includes(open.root)) return;
  event.preventDefault();
  event.stopPropagation();
  if (!open.session.helpOpen || key === "?" || key === "Escape") press(open.session, key);
}

// A click inside the editor saves through `attempt`, after it has landed: saving first would move its target.
addEventListener("pointerdown", (event) => open && !event.composedPath().includes(open.root) && saveTypedText(), {
  capture: true,
});
addEventListener("pagehide", saveTypedText);
addEventListener("keydown", onKey, { capture: true });

setInterval(() => {
  if (open && !open.root.isConnected) close();
  if (open && !document.hidden) outbox.flush();
}, POLL_MS);
