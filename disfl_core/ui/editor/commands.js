// All that the editor can do. The keys, the toolbar and the help are each drawn from this one table.

import * as units from "./units.js";

const { Refusal, confirmed, same } = units;
/** @type {Record<string, string>} */
const FILLER_BUTTONS = { F: "Pause", E: "Editing term", D: "Marker", C: "Conjunction", A: "Aside" };

/** @param {Session} session @param {string} action @param {Entry} unit */
const change = (session, action, unit) => session.edit(action, [session.unit], [unit]);

/** @param {Session} session @param {Repair} repair */
function addRepair(session, repair) {
  change(session, "mark repair", confirmed(session.unit, { repairs: [...session.unit.repairs, repair] }));
  Object.assign(session, { chosenRepair: repair, draft: null });
}

/** @param {Session} session @param {number} start @param {number} interruption */
function markRepair(session, start, interruption) {
  if (interruption > session.unit.words.length) throw new Refusal("the unit does not have that many words left");
  addRepair(session, units.guessedRepair(session.unit, start, interruption));
}

/** @param {Session} session */
function activeRepair(session) {
  if (!session.activeRepair) throw new Refusal("put the cursor inside a repair first");
  return session.activeRepair;
}

/** @param {Session} session @param {Repair} repair @param {number} edge @param {number} position */
export function setEdge(session, repair, edge, position) {
  const moved = repair.with(edge, position);
  // A restart's + and ] stand together, so + takes ] along.
  if (edge === 1 && repair[1] === repair[2]) moved[2] = Math.max(position, repair[2]);
  const repairs = session.unit.repairs.map((old) => (same(old, repair) ? moved : old));
  change(session, "move edge", confirmed(session.unit, { repairs }));
  session.chosenRepair = moved;
}

/** @param {Session} session @param {number} edge @param {number} by */
export function nudge(session, edge, by, repair = activeRepair(session)) {
  setEdge(session, repair, edge, repair[edge] + by);
}

/** @param {Session} session @param {Repair} repair */
export function removeRepair(session, repair) {
  const repairs = session.unit.repairs.filter((other) => !same(other, repair));
  change(session, "remove repair", confirmed(session.unit, { repairs }));
  session.edge = null;
}

/** @param {Session} session */
function remove(session) {
  const { unit, cursor, activeRepair: repair } = session;
  const filler = unit.fillers.findLast(([start, end]) => start <= cursor && cursor < end);
  const fillerIsInner = filler && !session.chosenRepair && (!repair || filler[1] - filler[0] < repair[2] - repair[0]);
  if (fillerIsInner)
    change(session, "remove filler", confirmed(unit, { fillers: unit.fillers.filter((f) => f !== filler) }));
  else if (repair) removeRepair(session, repair);
  else throw new Refusal("there is no repair or filler at the cursor");
}

/** @param {Session} session @param {number} by */
function step(session, by, extending = false) {
  if (session.edge !== null) return nudge(session, session.edge, by);
  const to = session.cursor + by;
  const leaves = (to < 0 || to >= session.unit.words.length) && session.entries[session.index + by];
  if (leaves && !extending && !session.draft) session.go(session.index + by, by < 0 ? Infinity : 0);
  else session.go(session.index, to, extending);
}

/** @param {Session} session @param {string} symbol */
function bracket(session, symbol) {
  const [start, end] = session.selection;
  const { draft } = session;
  if (symbol === "[") session.draft = [start];
  else if (symbol === "+") {
    if (draft && end <= draft[0]) throw new Refusal("+ comes after [");
    session.draft = [draft?.[0] ?? start, end];
    session.anchor = session.cursor;
  } else if (draft?.length === 2) addRepair(session, units.fitted(session.unit, [...draft, end]));
  else if (draft) throw new Refusal("press + on the last word of the reparandum first");
  else setEdge(session, activeRepair(session), 2, end);
}

/** The doubts about units that nobody has confirmed since they were ranked.
 * @param {Session} session */
export function openDoubts(session) {
  const unconfirmed = new Set(session.entries.filter((entry) => !entry.confirmed).map((entry) => entry.id));
  return session.doubts?.list.filter((doubt) => doubt.document !== session.document || unconfirmed.has(doubt.id)) ?? [];
}

/** @param {Session} session @param {Doubt} doubt */
export function goToDoubt(session, doubt) {
  session.visitedDoubt = doubt;
  if (doubt.document === session.document) session.goToPlace(doubt.place);
  else session.openDocument(doubt.document, doubt.place);
}

/** @param {Session} session @param {number} by */
function nextDoubt(session, by) {
  if (session.about.blind) throw new Refusal("this project is blind, so the model's doubts are hidden");
  if (!session.doubts) return session.say("The model is still reading this document");
  const { list } = session.doubts;
  const at = session.doubt && session.visitedDoubt === session.doubt ? list.indexOf(session.doubt) : -1;
  const ahead = by > 0 ? list.slice(at + 1) : list.slice(0, Math.max(at, 0)).reverse();
  const open = new Set(openDoubts(session));
  const next = ahead.find((doubt) => by < 0 || open.has(doubt));
  if (!next) return session.say(by > 0 ? "No more doubtful units" : "No earlier doubtful unit");
  goToDoubt(session, next);
}

/** @param {Session} session */
function nextUnreviewed(session) {
  const { entries, index } = session;
  const next = [...entries.slice(index + 1), ...entries.slice(0, index + 1)].find((entry) => !entry.confirmed);
  if (next) session.go(entries.indexOf(next));
  else if (session.nextDocument) session.openDocument(session.nextDocument, null);
  else session.say("Every unit is reviewed");
}

/** @param {Session} session */
function moveOn(session) {
  if (session.doubt && session.visitedDoubt === session.doubt) nextDoubt(session, 1);
  else if (session.index + 1 < session.entries.length) session.go(session.index + 1);
  else session.say(`That was the last unit. Press u for the next one to review.`);
}

/** @param {Session} session */
function accept(session) {
  if (session.edge !== null) return Object.assign(session, { edge: null });
  if (session.draft) return markRepair(session, session.draft[0], session.draft[1] ?? session.selection[1]);
  change(session, session.unit.problems.length ? "mend" : "confirm", confirmed(session.unit));
  moveOn(session);
}

/** @param {Session} session */
function takeSuggestion(session) {
  if (!session.suggestion) throw new Refusal("the model suggests no other repairs for this unit");
  change(session, "take suggestion", confirmed(session.unit, { repairs: session.suggestion.repairs }));
}

/** @param {Session} session */
function grab(session) {
  session.chosenRepair = activeRepair(session);
  session.edge = session.edge === null ? 0 : session.edge < 2 ? session.edge + 1 : null;
}

/** @param {Session} session */
function outer(session) {
  const around = session.repairsAtCursor;
  session.chosenRepair = around[(around.indexOf(activeRepair(session)) + 1) % around.length];
}

/** @param {Session} session */
function split(session) {
  const parts = units.split(session.unit, session.selection[0]);
  session.edit("split", [session.unit], parts);
  session.go(session.entries.indexOf(parts[1]));
}

/** @param {Session} session */
function join(session) {
  const { unit } = session;
  const next = session.entries.find((entry) => entry.id > unit.id && entry.speaker === unit.speaker);
  if (!next) throw new Refusal("this speaker has no later unit");
  session.edit("join", [unit, next], [units.joined(unit, next)]);
  session.go(session.index, unit.words.length);
}

/** @param {Session} session */
function correctWord(session) {
  const [start, end] = session.selection;
  // If someone changes this unit meanwhile, the correction becomes a conflict, and never lands on other words.
  const { unit } = session;
  session.prompt = {
    label: "Correct the words",
    value: session.unit.words.slice(start, end).join(" "),
    hint: "Several words, or none, are fine. Esc cancels.",
    submit(text) {
      const words = text.toWellFormed().split(units.SPACE).filter(Boolean);
      if (!same(words, unit.words.slice(start, end)))
        session.edit("correct word", [unit], [units.withWords(unit, start, end, words)]);
    },
  };
}

/** @param {Session} session */
function comment(session) {
  const { unit } = session;
  session.prompt = {
    label: "Comment",
    value: session.unit.comment,
    hint: "Esc cancels.",
    submit(text) {
      const now = session.entries.find((entry) => entry.id === unit.id) ?? unit;
      session.edit("comment", [now], [{ ...now, comment: text.toWellFormed().trim() }]);
    },
  };
}

/** @param {Session} session */
function cancel(session) {
  Object.assign(session, { draft: null, edge: null, chosenRepair: null, helpOpen: false, anchor: session.cursor });
}

/** @param {[string, string]} pair @returns {Command} */
const filler = ([kind, name]) => ({
  keys: [kind.toLowerCase()],
  does: `${name[0].toUpperCase()}${name.slice(1)} {${kind}}, on or off`,
  button: FILLER_BUTTONS[kind],
  run: (session) => change(session, `mark ${name}`, units.withFiller(session.unit, ...session.selection, kind)),
});

/** `keys[0]` is what the help shows, unless there is a `shown`. `run` gets the session and the key that was pressed.
 * @type {Record<string, Command[]>} */
export const GROUPS = {
  Move: [
    {
      keys: ["ArrowLeft", "ArrowRight"],
      shown: ["←", "→"],
      does: "By word",
      run: (s, key) => step(s, key === "ArrowLeft" ? -1 : 1),
    },
    {
      keys: ["Shift+ArrowLeft", "Shift+ArrowRight"],
      shown: ["Shift ← →"],
      does: "Select words",
      run: (s, key) => step(s, key.endsWith("Left") ? -1 : 1, true),
    },
    {
      keys: ["Home", "End"],
      shown: ["Home", "End"],
      does: "First or last word",
      run: (s, key) => s.go(s.index, key === "Home" ? 0 : Infinity),
    },
    {
      keys: ["ArrowUp", "ArrowDown"],
      shown: ["↑", "↓"],
      does: "By unit",
      run: (s, key) => s.go(s.index + (key === "ArrowUp" ? -1 : 1)),
    },
    {
      keys: ["PageUp", "PageDown"],
      shown: ["PgUp", "PgDn"],
      does: "By ten units",
      run: (s, key) => s.go(s.index + (key === "PageUp" ? -10 : 10)),
    },
    {
      keys: ["n", "p"],
      shown: ["n", "p"],
      does: "Next or previous doubtful unit",
      run: (s, key) => nextDoubt(s, key === "p" ? -1 : 1),
    },
    { keys: ["u"], does: "Next unreviewed unit, then next document", run: nextUnreviewed },
  ],
  Repairs: [
    {
      keys: ["r"],
      does: "Mark the selected words as a reparandum",
      button: "Repair",
      run: (s) => markRepair(s, ...s.selection),
    },
    {
      keys: [..."123456789"],
      shown: ["1…9"],
      does: "The same for so many words from the cursor",
      run: (s, key) => markRepair(s, s.cursor, s.cursor + Number(key)),
    },
    {
      keys: ["[", "+", "=", "]"],
      shown: ["[", "+", "]"],
      does: "Or set each edge at the cursor",
      run: (s, key) => bracket(s, key === "=" ? "+" : key),
    },
    {
      keys: [",", "."],
      shown: [",", "."],
      does: "Move the repair's end",
      run: (s, key) => nudge(s, 2, key === "," ? -1 : 1),
    },
    { keys: ["g"], does: "Grab [, then +, then ], and move it with ← →", run: grab },
    { keys: ["o"], does: "Choose the next outer repair", run: outer },
    {
      keys: ["Backspace", "Delete"],
      shown: ["⌫"],
      does: "Remove the repair or filler at the cursor",
      button: "Remove",
      run: remove,
    },
  ],
  Fillers: Object.entries(units.FILLERS).map(filler),
  Units: [
    { keys: ["s"], does: "Split the unit before the cursor", button: "Split", run: split },
    { keys: ["j"], does: "Join with the speaker's next unit", button: "Join", run: join },
    {
      keys: ["-"],
      does: "Abandoned or complete",
      button: "Abandoned",
      run: (s) =>
        change(
          s,
          "change ending",
          confirmed(s.unit, { ending: s.unit.ending === "abandoned" ? "complete" : "abandoned" }),
        ),
    },
    { keys: ["w"], does: "Correct the selected words", button: "Correct word", run: correctWord },
    {
      keys: ["!"],
      does: "Flag, on or off",
      button: "Flag",
      run: (s) => change(s, s.unit.flagged ? "remove flag" : "flag", { ...s.unit, flagged: !s.unit.flagged }),
    },
    { keys: [";"], does: "Comment", button: "Comment", run: comment },
  ],
  Review: [
    { keys: ["Enter"], shown: ["↵"], does: "Accept the labels as shown, and go on", run: accept },
    {
      keys: ["x"],
      does: "Reject the repairs: the unit has none",
      run: (s) => change(s, "reject repairs", confirmed(s.unit, { repairs: [] })),
    },
    { keys: ["m"], does: "Take the model's repairs where they differ", run: takeSuggestion },
    { keys: ["z", "Control+z"], does: "Undo", button: "Undo", run: (s) => s.retrace("undo", s.done, s.undone) },
    {
      keys: ["y", "Control+y", "Control+Z"],
      does: "Redo",
      button: "Redo",
      run: (s) => s.retrace("redo", s.undone, s.done),
    },
    {
      keys: ["l"],
      does: "Next list: doubtful, flagged, malformed, history",
      run: (s) => (s.tab = TABS[(TABS.indexOf(s.tab) + 1) % TABS.length]),
    },
    { keys: ["Control+s"], shown: ["Ctrl s"], does: "Download as .dff", run: (s) => void s.download("dff") },
    { keys: ["Escape"], shown: ["Esc"], does: "Cancel", run: cancel },
    { keys: ["?"], does: "This help", run: (s) => (s.helpOpen = !s.helpOpen) },
  ],
};
export const TABS = /** @type {const} */ (["doubtful", "flagged", "malformed", "history"]);

const BY_KEY = new Map(
  Object.values(GROUPS).flatMap((group) => group.flatMap((command) => command.keys.map((key) => [key, command]))),
);

/** @param {KeyboardEvent} event */
export function keyOf(event) {
  // On many keyboards, brackets are typed with AltGr or Option.
  const symbol = event.key.length === 1 && !/\p{L}|\d/u.test(event.key);
  if (event.altKey && !symbol) return null;
  const letter =
    event.key.length === 1 ? (event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase()) : event.key;
  const control = (event.ctrlKey || event.metaKey) && !event.altKey;
  const key = control
    ? `Control+${letter}`
    : event.shiftKey && event.key.startsWith("Arrow")
      ? `Shift+${letter}`
      : letter;
  return BY_KEY.has(key) ? key : null;
}

/** Run something that a key or a click asked for, and show why if it cannot be done.
 * @param {Session} session @param {() => unknown} action */
export function attempt(session, action) {
  session.notice = null;
  try {
    session.finishTyping();
    action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    session.say(`Refused: ${error.message}.`, "refusal");
  }
  session.changed();
}

/** @param {Session} session @param {string} key */
export const press = (session, key) => attempt(session, () => BY_KEY.get(key)?.run(session, key));
