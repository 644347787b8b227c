// The document view's entry point, which Streamlit calls again whenever the page's data changes.

import { conflictBar, refusalBar } from "../editor/bars.js";
import { attempt } from "../editor/commands.js";
import { h, kbd, refresh, targetOf } from "../editor/draw.js";
import * as outbox from "../editor/outbox.js";
import { player } from "../player/player.js";
import { cutPlaces } from "./cuts.js";
import { Reading } from "./reading.js";
import { strip } from "./strip.js";
import { flowingText } from "./text.js";

const POLL_MS = 3000;
const KEPT_READINGS = 3;
const CHIP_WORDS = 8;
const OWN_SCROLL_MS = 4000;
const TAKES_KEYS = "input, textarea, select, [contenteditable], [role=listbox], [role=menu], [role=dialog], audio";

// Kept across page switches, so that coming back finds the same undo steps.
/** @type {Map<string, Reading>} */
const readings = new Map();
/** @type {{reading: Reading, root: HTMLElement, keys: Record<string, () => void>} | null} */
let open = null;

/** @param {{parentElement: ShadowRoot, data: ReadingData, setTriggerValue(name: string, value: unknown): void}} component */
export function mount({ parentElement, data, setTriggerValue }) {
  const reading = readings.get(data.draft) ?? new Reading(data);
  readings.delete(data.draft);
  readings.set(data.draft, reading);
  if (readings.size > KEPT_READINGS) readings.delete([...readings.keys()][0]);
  const isNew = open?.reading !== reading || open.root.parentNode !== parentElement || !open.root.isConnected;
  if (isNew) {
    close();
    open = { reading, ...build(reading, (page, place) => setTriggerValue("open", { page, place })) };
    parentElement.append(open.root);
  }
  const wasLoaded = reading.isLoaded;
  reading.open(data);
  if (isNew && wasLoaded) catchUp();
  reading.changed();
}

/** @param {Reading} reading @param {(page: string, place: number) => void} leave */
function build(reading, leave) {
  const text = flowingText(reading);
  const sheet = text.element;
  const [tools, chip, waiting] = [h("div.commands"), h("div.chip"), h("p.empty")];
  const [notice, status] = [h("span.said", { role: "alert" }), h("span.status", { role: "status" })];
  const [conflicts, refusals] = [conflictBar(reading), refusalBar(reading)];
  const storageKey = `disfl.reading.${reading.data.identity}`;
  const cursor = () => reading.chosen?.[1] ?? text.paragraphInView(0).first;
  let [isRestored, scrolledByHandAt, heard] = [false, 0, 0];

  /** Do what a key or a click asked for, and bring its words into view. @param {() => unknown} action */
  const act = (action) => () =>
    attempt(reading, () => {
      action();
      text.update();
      if (reading.chosen) text.reveal(reading.chosen[1]);
    });
  /** @param {number} by */
  function move(by, extending = false) {
    const last = reading.shown.byPlace.length - 1;
    const isShown = (/** @type {number} */ place) =>
      reading.shown.byPlace[place] && !(reading.data.mode === "Clean" && reading.isCut(place));
    let place = cursor() + (reading.chosen ? by : 0);
    while (place > 0 && place < last && !isShown(place)) place += by;
    if (isShown(place)) reading.chosen = [extending ? (reading.chosen?.[0] ?? place) : place, place];
  }
  function accept() {
    const goesOn = reading.visited >= 0 && reading.span;
    reading.confirm();
    if (goesOn) reading.nextDoubt(1);
  }
  const toggle = act(() => reading.toggle());
  const [undo, redo] = [act(() => reading.step("undo")), act(() => reading.step("redo"))];
  /** @type {Record<string, () => void>} */
  const keys = {
    x: toggle,
    Backspace: toggle,
    Delete: toggle,
    Enter: act(accept),
    n: act(() => reading.nextDoubt(1)),
    p: act(() => reading.nextDoubt(-1)),
    z: undo,
    "Control+z": undo,
    y: redo,
    "Control+y": redo,
    "Control+Z": redo,
    ArrowLeft: act(() => move(-1)),
    ArrowRight: act(() => move(1)),
    "Shift+ArrowLeft": act(() => move(-1, true)),
    "Shift+ArrowRight": act(() => move(1, true)),
    Escape: act(() => Object.assign(reading, { chosen: null })),
  };

  const map = strip(reading, (place, isRepair) => {
    reading.chosen = isRepair ? [place, place] : null;
    text.reveal(place);
    reading.changed();
  });
  const sound = player({
    flows: true,
    access: () => reading,
    store: () => reading.keep(),
    present() {
      const [place, { span }] = [cursor(), reading];
      const { unit } = reading.shown.byPlace[place] ?? reading.shown.units[0];
      const at = unit.places.indexOf(place);
      const repair = unit.repairs.find(([start, , end]) => start <= at && at < end);
      return {
        units: [unit],
        cursor: span?.[0] ?? place,
        selection: span && span[0] < span[1] && !reading.isAtDoubt ? span : null,
        repair: repair ? [unit.places[repair[0]], unit.places[repair[2] - 1]] : span,
      };
    },
    unitAt: (place) => reading.shown.byPlace[place]?.unit,
    cutPlaces: () =>
      cutPlaces(
        reading.shown.units.map(({ unit }) => unit),
        reading.data.cutting,
      ),
    spoken(words) {
      text.mark("spoken", words);
      if (words) heard = words[0];
      placeChip();
      if (words && Date.now() - scrolledByHandAt > OWN_SCROLL_MS) text.reveal(words[0]);
    },
    paused(place) {
      if (reading.chosen?.[0] !== reading.chosen?.[1]) return;
      reading.chosen = [place, place];
      reading.changed();
    },
  });

  /** @param {Event} event */
  const placeOf = (event, name = "place") => Number(targetOf(event).dataset?.[name] ?? Number.NaN);
  /** @type {Places | null} */
  let dragged = null;
  sheet.onpointerdown = (event) => {
    const place = placeOf(event);
    dragged =
      event.button || Number.isNaN(place) ? null : [(event.shiftKey ? reading.chosen?.[0] : null) ?? place, place];
  };
  sheet.onpointerover = (event) => {
    if (dragged && !Number.isNaN(placeOf(event))) dragged[1] = placeOf(event);
  };
  sheet.onclick = (event) => {
    if (!Number.isNaN(placeOf(event, "from"))) return sound.playFrom(placeOf(event, "from"));
    // The second click of a double click would otherwise act on the word that the first has just restored.
    if (chip.contains(targetOf(event)) || event.detail > 1) return;
    [reading.chosen, dragged, scrolledByHandAt] = [dragged, null, 0];
    const [first, last] = reading.span ?? [-1, -2];
    if (first === last && targetOf(event).matches(".cut") && !event.altKey) return toggle();
    if (first === last) sound.playFrom(first);
    attempt(reading, () => {});
  };
  for (const name of ["wheel", "touchmove"])
    sheet.addEventListener(name, () => (scrolledByHandAt = Date.now()), { passive: true });
  function frame() {
    const top = text.paragraphInView(0).first;
    map.frame(top, text.paragraphInView(1).end);
    return top;
  }
  sheet.onscroll = () => {
    if (isRestored && sheet.clientHeight) remember(storageKey, frame());
    placeChip();
  };

  /** @param {string} label @param {string} key @param {object} [more] */
  const button = (label, key, more, shown = key) => h("button", { onclick: keys[key], ...more }, label, kbd(shown));
  function toolButtons() {
    const { unsure, visited } = reading;
    const count = visited < 0 ? unsure.length.toLocaleString("en") : `${visited + 1} of ${unsure.length}`;
    const title = "The decisions that the model is least sure of, cut or kept. The worst comes first.";
    /** @param {string} page @param {string} title */
    const link = (page, title) => h("button", { onclick: () => leave(page, cursor()), title }, page);
    return [
      unsure.length > 0 && button(`Next doubtful (${count})`, "n", { title, className: "primary" }),
      button("Undo", "z", { disabled: !reading.done.length }),
      button("Redo", "y", { disabled: !reading.undone.length }),
      link("Inspect", "See why the model decided the sentence at the cursor"),
      link("Annotate", "Label the sentence at the cursor in full"),
      notice,
      status,
    ];
  }
  function chipContent() {
    const { span, isAllCut } = reading;
    const isOpen = !reading.selected()[0].shown.entry.confirmed;
    const percent = reading.percents[span?.[0] ?? 0];
    const isTold = isOpen && percent !== undefined && (reading.isAtDoubt || span?.[0] === span?.[1]);
    return [
      isTold && h("small", null, `${percent}% likely taken back`),
      button(isAllCut ? "Restore" : "Cut", "x"),
      reading.isAtDoubt && button(isAllCut ? "Leave it cut" : "Keep it", "Enter", {}, "↵"),
    ];
  }
  function placeChip() {
    const word = reading.span && (text.wordAt(reading.span[1]) ?? text.wordAt(reading.span[0]));
    const [own, around] = [word?.getBoundingClientRect(), sheet.getBoundingClientRect()];
    const isPassed = sound.isPlayingOn() && heard > cursor() + CHIP_WORDS;
    chip.hidden = !own || isPassed || own.top < around.top || own.bottom > around.bottom;
    if (!own || chip.hidden) return;
    const left = Math.max(0, Math.min(own.left - around.left, around.width - chip.offsetWidth - 16));
    const isLow = own.bottom + chip.offsetHeight > around.bottom;
    const top = (isLow ? own.top - chip.offsetHeight - 4 : own.bottom + 4) - around.top;
    chip.style.translate = `${left}px ${top}px`;
  }
  function drawStatus() {
    const unsaved = reading.unsaved.length + reading.waiting.length;
    const trouble = unsaved && outbox.state.trouble;
    status.dataset.kind = trouble ? "trouble" : unsaved ? "saving" : reading.home ? "saved" : "hint";
    const hint = "Click a struck word to restore it, or any other to cut it";
    const saved = reading.home ? `Saved in ${reading.home.project}` : hint;
    status.textContent = trouble ? `Not saved yet: ${trouble}` : unsaved ? "Saving…" : saved;
    notice.textContent = reading.notice?.text ?? "";
  }

  const page = h("div.page", null, sheet, chip);
  const loaded = h("div.whole", null, h("div.top", null, tools, sound.element), conflicts.element, map.element, page);
  const root = h("div.editor.reading", null, refusals.element, waiting, loaded);
  // A click must not move the focus to a button, where Enter would press it again.
  root.onmousedown = (event) => {
    if (!targetOf(event).closest("button")) return;
    event.preventDefault();
    sheet.focus({ preventScroll: true });
  };
  // Streamlit would take r and c for its own.
  root.onkeydown = (event) => event.stopPropagation();
  reading.changed = () => {
    const ready = reading.isLoaded && !reading.error;
    [waiting.hidden, loaded.hidden] = [ready, !ready];
    refusals.update();
    waiting.textContent = reading.error || "Opening the document…";
    if (!ready) return;
    for (const part of [text, map, conflicts]) part.update();
    if (!isRestored) text.reveal(Math.min(recall(storageKey), reading.shown.byPlace.length - 1), true);
    if (!isRestored) requestAnimationFrame(frame);
    isRestored = true;
    const { unsure, visited, done, undone, span, shown } = reading;
    refresh(tools, [unsure, visited, !done.length, !undone.length], toolButtons);
    drawStatus();
    text.mark("chosen", span);
    refresh(chip, [String(span), shown, visited], () => span && reading.selected().length > 0 && chipContent());
    placeChip();
    sound.update(reading.data.recording);
  };
  return { root, keys };
}

/** @param {string} key @param {number} place */
function remember(key, place) {
  try {
    sessionStorage.setItem(key, String(place));
  } catch {
    // The document then opens at its top.
  }
}

/** @param {string} key */
function recall(key) {
  try {
    return Number(sessionStorage.getItem(key));
  } catch {
    return 0;
  }
}

function close() {
  if (!open) return;
  outbox.unwatch(open.reading);
  open.reading.changed = () => {};
  open.root.remove();
  open = null;
}

/** Take in what was done in another tab, or on another page. */
function catchUp() {
  if (!open?.root.isConnected || !open.reading.isLoaded) return;
  if (open.reading.home) outbox.flush();
  else open.reading.load();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (!open?.root.isConnected || !open.reading.isLoaded || open.reading.error || event.altKey) return;
  const target = targetOf(event);
  const prefix = event.ctrlKey || event.metaKey ? "Control+" : event.shiftKey && event.key.length > 1 ? "Shift+" : "";
  const run = open.keys[prefix + event.key];
  // Only letters reach the view from outside it, since other keys have a meaning wherever the focus is.
  const isOurs = event.key.length === 1 || target.matches?.(".sheet, body");
  if (!run || !isOurs || target.closest?.(TAKES_KEYS)) return;
  // An open menu needs it too.
  if (event.key === "Escape") return run();
  event.preventDefault();
  event.stopPropagation();
  /** @type {HTMLElement} */ (open.root.querySelector(".sheet")).focus({ preventScroll: true });
  run();
}

addEventListener("keydown", onKey, { capture: true });
addEventListener("focus", catchUp);
addEventListener("beforeunload", (event) => {
  if ([...readings.values()].some((reading) => reading.waiting.length)) event.preventDefault();
});
setInterval(() => {
  if (open && !open.root.isConnected) close();
  if (open?.reading.home && !document.hidden) outbox.flush();
}, POLL_MS);
