// The unit being edited, between its neighbours.

import { attempt, nudge, press, removeRepair, setEdge } from "./commands.js";
import { drawnFrom, h, kbd, origin, redrawLine, refresh, speakerTag, targetOf, unitLine } from "./draw.js";
import { markup, onset } from "./units.js";

const NEIGHBOURS = 4;
const LONG_UNIT = 36;
const EDGES = ["[", "+", "]"];
const EDGE_NAMES = ["Start", "Break", "End"];

/** @param {HTMLElement} part */
const focusEditor = (part) => /** @type {HTMLElement} */ (part.closest(".editor")).focus({ preventScroll: true });

/** @param {Session} session */
export function card(session) {
  const [earlier, later] = [h("div.context.earlier"), h("div.context.later")];
  const [head, words, prompt, repairs, notes] = ["head", "words", "prompt", "repairs", "notes"].map((name) =>
    h(`div.${name}`),
  );
  const line = h("code.dff", { ariaLabel: ".dff line" });
  const notice = h("div.notice", { role: "alert" });
  /** @param {string} selector @param {string} label @param {string} key */
  const keyButton = (selector, label, key, shown = key) =>
    h(`button.${selector}`, { onclick: () => press(session, key) }, label, kbd(shown));
  const actions = h(
    "div.actions",
    null,
    notice,
    h(
      "button",
      { onclick: () => press(session, "ArrowUp"), ariaLabel: "Previous unit", title: "Previous unit (↑)" },
      "↑",
    ),
    h("button", { onclick: () => press(session, "ArrowDown"), ariaLabel: "Next unit", title: "Next unit (↓)" }, "↓"),
    keyButton("plain", "No repairs", "x"),
    keyButton("primary", "Accept", "Enter", "↵"),
  );
  const box = h("section.card", { ariaLabel: "Current unit" }, head, words, prompt, line, repairs, notes, actions);
  followMouse(session, words);

  let scrolledTo = "";
  const rows = new WeakMap();
  /** @param {Entry} unit */
  function neighbour(unit) {
    if (!rows.has(unit)) {
      /** @param {MouseEvent} event */
      const open = (event) =>
        attempt(session, () => session.goToPlace(unit.places[Number(targetOf(event).dataset.word ?? 0)]));
      const [kind, title] = origin(unit, session.about);
      const state = h(
        `span.state.${kind}`,
        { title },
        unit.flagged ? "⚑" : kind === "confirmed" ? "✓" : kind === "malformed" ? "!" : "",
      );
      rows.set(
        unit,
        h("div.row", { onclick: open }, speakerTag(unit.speaker, session.about.speakers), unitLine(unit), state),
      );
    }
    return rows.get(unit);
  }

  /** @param {Repair} repair @param {number} at */
  function repairRow(repair, at) {
    const { unit } = session;
    /** @param {string} label @param {string} text @param {() => void} action */
    const act = (label, text, action) =>
      h("button.small", { ariaLabel: label, title: label, onclick: () => attempt(session, action) }, text);
    /** @param {string} name @param {number} which */
    const edge = (name, which) =>
      h(
        "span.edge",
        null,
        act(`Move the ${name.toLowerCase()} left`, "‹", () => nudge(session, which, -1, repair)),
        name,
        act(`Move the ${name.toLowerCase()} right`, "›", () => nudge(session, which, 1, repair)),
      );
    /** @param {number} start @param {number} end */
    const said = (start, end) => unit.words.slice(start, end).join(" ");
    return [
      h("span.type", null, unit.types?.[at] ?? "repair"),
      h("span.sides", null, `${said(repair[0], repair[1])} → ${said(onset(unit, repair), repair[2]) || "∅"}`),
      EDGE_NAMES.map(edge),
      act("Remove this repair", "✕", () => removeRepair(session, repair)),
    ];
  }

  function noteRows() {
    const { unit, suggestion, doubt } = session;
    const faults = unit.problems.map(([, at, message]) => (at ? `line ${at}: ${message}` : message));
    return [
      faults.length &&
        h(
          "div.note.fault",
          null,
          h("b", null, "Malformed in the file"),
          h("span", null, `${faults.join("; ")}. Shown as it was read: edit it, or accept it, to mend the markup.`),
        ),
      doubt?.reasons.length &&
        !unit.confirmed &&
        !faults.length &&
        h("div.note", null, h("b", null, "Doubtful"), h("span", null, doubt.reasons.join(" · "))),
      suggestion &&
        h(
          "div.note",
          null,
          h("b", null, "Model"),
          unitLine({ ...unit, repairs: suggestion.repairs }),
          keyButton("small", "Take", "m"),
        ),
      unit.comment && h("div.note", null, h("b", null, "Comment"), h("span", null, unit.comment)),
    ];
  }

  /** Whatever the person does next saves the text, except Esc. @param {Prompt} asked */
  function promptRow(asked) {
    const { label, value, hint } = asked;
    const finish = () => attempt(session, () => focusEditor(box));
    const input = Object.assign(document.createElement("input"), {
      value,
      ariaLabel: label,
      maxLength: 2000,
      dir: "auto",
    });
    input.oninput = () => Object.assign(asked, { value: input.value });
    input.onkeydown = (event) => {
      if (event.key === "Escape") session.prompt = null;
      if (event.key === "Escape" || (event.key === "Enter" && !event.isComposing)) finish();
    };
    return [h("b", null, label), input, h("button.small", { onclick: finish }, "Save"), h("small", null, hint)];
  }

  function guidance() {
    if (session.edge !== null) return `Moving ${EDGES[session.edge]} with ← →. g takes the next edge, Enter lets go.`;
    if (session.draft?.length === 1) return "Press + on the last word of the reparandum.";
    return session.draft ? "Press ] on the last word of the repair, or here for a restart." : "";
  }

  function update() {
    const { unit, entries, index, about, draft } = session;
    const [before, after] = [
      entries.slice(Math.max(index - NEIGHBOURS, 0), index),
      entries.slice(index + 1, index + 1 + NEIGHBOURS),
    ];
    const atStart = index < NEIGHBOURS && entries.length > NEIGHBOURS;
    refresh(earlier, before, () => [atStart && h("small.start", null, "Start of the document"), before.map(neighbour)]);
    refresh(later, after, () => after.map(neighbour));
    earlier.hidden = entries.length === 1;
    earlier.classList.toggle("short", entries.length <= NEIGHBOURS);
    const [kind, title] = origin(unit, about);
    box.dataset.origin = kind;
    refresh(head, [title, index, entries.length, unit.speaker, unit.flagged], () => [
      speakerTag(unit.speaker, about.speakers),
      h("span.position", null, `Unit ${(index + 1).toLocaleString()} of ${entries.length.toLocaleString()}`),
      unit.flagged && h("span.badge.flagged", null, "⚑ Flagged"),
      h(`span.badge.${kind}`, null, title),
    ]);
    redrawLine(words, unit);
    words.classList.toggle("long", unit.words.length > LONG_UNIT);
    refresh(line, [unit, session.escapes.size], () => markup(unit, session.escapes));

    const [first, last] = session.selection;
    words.querySelectorAll(".word").forEach((word, at) => {
      word.classList.toggle("cursor", at === session.cursor);
      word.classList.toggle("selected", last - first > 1 && first <= at && at < last);
      word.classList.toggle("draft-start", at === draft?.[0]);
      word.classList.toggle("draft-plus", at + 1 === draft?.[1]);
    });
    // A long unit can reach past the window. Scrolling waits for the frame, where layout is due anyway.
    if (unit.words.length > LONG_UNIT && scrolledTo !== `${unit.id} ${session.cursor}`)
      requestAnimationFrame(() => words.querySelector(".cursor")?.scrollIntoView({ block: "nearest" }));
    scrolledTo = `${unit.id} ${session.cursor}`;
    const active = unit.repairs.indexOf(session.activeRepair);
    for (const mark of words.querySelectorAll(".bracket")) {
      const ours = Number(mark.getAttribute("data-repair")) === active;
      mark.classList.toggle("active", ours);
      mark.classList.toggle("grabbed", ours && Number(mark.getAttribute("data-edge")) === session.edge);
    }
    refresh(repairs, [unit, active, unit.types], () =>
      active >= 0
        ? repairRow(unit.repairs[active], active)
        : h(
            "small",
            null,
            unit.repairs.length
              ? "Click a repair to change it, or drag its [ + ]."
              : "Select the words that the speaker gave up, and press r.",
          ),
    );
    refresh(notes, [unit, session.doubt], noteRows);
    const opening = session.prompt && drawnFrom.get(prompt)?.[0] !== session.prompt;
    refresh(prompt, [session.prompt], () => session.prompt && promptRow(session.prompt));
    if (opening) prompt.querySelector("input")?.select();
    const message = session.notice?.text ?? guidance();
    refresh(notice, [message], () => message);
    notice.dataset.kind = session.notice?.kind ?? "";
  }

  return { element: h("div.stage", null, earlier, box, later), update };
}

/** Drag across words to select them, drag a bracket to move it, and double-click a word to correct it.
 * @param {Session} session @param {HTMLElement} words */
function followMouse(session, words) {
  /** @param {MouseEvent} event */
  const wordAt = (event) => {
    const found = /** @type {ShadowRoot} */ (words.getRootNode())
      .elementFromPoint(event.clientX, event.clientY)
      ?.closest(".token")
      ?.querySelector(".word");
    return found && words.contains(found) ? /** @type {HTMLElement} */ (found) : null;
  };
  words.onmousedown = (event) => {
    const { repair, edge, word } = targetOf(event).dataset;
    if (event.button || (repair ?? word) === undefined) return;
    event.preventDefault();
    focusEditor(words);
    // Saving what was typed may change the words under the mouse.
    if (session.prompt) return attempt(session, () => {});
    const dragged = session.unit.repairs[Number(repair)];
    attempt(session, () => {
      if (dragged) Object.assign(session, { chosenRepair: dragged, edge: null });
      else session.go(session.index, Number(word), event.shiftKey);
    });
    if (!dragged && event.detail === 2) return press(session, "w");

    const drag = new AbortController();
    /** @type {HTMLElement | null} */
    let target = null;
    /** @param {MouseEvent} moved */
    const move = (moved) => {
      if (Math.hypot(moved.clientX - event.clientX, moved.clientY - event.clientY) < 4) return;
      const over = wordAt(moved);
      if (over && !dragged) attempt(session, () => session.go(session.index, Number(over.dataset.word), true));
      if (!dragged) return;
      target?.removeAttribute("data-drop");
      target = over;
      target?.setAttribute("data-drop", EDGES[Number(edge)]);
    };
    const drop = () => {
      drag.abort();
      target?.removeAttribute("data-drop");
      const position = Number(target?.dataset.word) + (edge === "0" ? 0 : 1);
      if (target) attempt(session, () => setEdge(session, dragged, Number(edge), position));
    };
    addEventListener("mousemove", move, { signal: drag.signal });
    addEventListener("mouseup", drop, { signal: drag.signal });
  };
}
