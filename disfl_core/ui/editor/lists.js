// The lists beside the unit: doubtful, flagged and malformed units, and the present unit's history.

import { attempt, goToDoubt, openDoubts, press, TABS } from "./commands.js";
import { drawnFrom, h, kbd, refresh, unitLine } from "./draw.js";

const MOST_SHOWN = 60;

/** @param {Session} session */
export function lists(session) {
  const tabs = h("div.tabs", { role: "tablist" });
  const tools = h("div.tools");
  const body = h("div.list", { role: "tabpanel" });
  /** @param {string} text */
  const empty = (text) => h("p.empty", null, text);
  /** @param {number | string} id @param {() => void} open @param {...Child} content */
  const item = (id, open, ...content) =>
    h("button.item", { dataset: { id }, onclick: () => attempt(session, open) }, content);

  /** Rows are kept from one update to the next, because a list changes by one row at a time. */
  const rows = new WeakMap();
  /** @template {object} T @param {T[]} things @param {(thing: T) => HTMLElement} build @param {string} whenEmpty */
  function fill(things, build, whenEmpty) {
    /** @param {T} thing @returns {HTMLElement} */
    const row = (thing) =>
      rows.get(thing)?.[session.tab] ?? rows.set(thing, { [session.tab]: build(thing) }).get(thing)[session.tab];
    const wanted = things.slice(0, MOST_SHOWN).map(row);
    if (!wanted.length) return refresh(body, [whenEmpty], () => empty(whenEmpty));
    drawnFrom.delete(body);
    for (const child of [...body.children]) if (!wanted.some((element) => element === child)) child.remove();
    for (const [at, element] of wanted.entries())
      if (body.children[at] !== element) body.insertBefore(element, body.children[at] ?? null);
    for (const element of wanted) element.classList.toggle("here", element.dataset.id === String(session.unit.id));
  }

  /** @param {(unit: Entry) => string} why */
  const unitItem = (why) => (/** @type {Entry} */ unit) =>
    item(
      unit.id,
      () => session.goToPlace(unit.places[0]),
      h("span.text", null, unit.words.join(" ")),
      h("small", null, why(unit)),
    );

  /** @param {Doubt} doubt */
  function doubtItem(doubt) {
    const elsewhere = doubt.document !== session.document;
    const open = () => goToDoubt(session, doubt);
    return item(
      elsewhere ? "" : doubt.id,
      open,
      h("span.text", null, doubt.predicted.words.join(" ")),
      h("small", null, elsewhere && `${doubt.name} · `, doubt.reasons.join(" · ")),
    );
  }

  /** @param {Change} change */
  function changeItem(change) {
    /** @param {string} label @param {string} side */
    const restore = (label, side) =>
      h(
        "button.small",
        { onclick: () => attempt(session, () => session.ask("restore", { restores: [change.id, side] })) },
        label,
      );
    const when = new Date(change.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    return h(
      "div.item",
      null,
      h(
        "small",
        null,
        h("b", null, change.action),
        change.conflict && " (in conflict, not applied)",
        ` · ${change.person} · ${when}`,
      ),
      change.after.map((unit) => h("div", null, unitLine(unit))),
      h("div.buttons", null, restore("Restore this", "after"), restore("Restore what was before", "before")),
    );
  }

  function doubtTools() {
    /** @param {string} name @param {string} label */
    const scope = (name, label) =>
      h(
        "button.small",
        {
          ariaPressed: String(session.doubtScope === name),
          onclick: () => attempt(session, () => void session.loadDoubts(name)),
        },
        label,
      );
    return [
      scope("document", "Document"),
      scope("project", "Project"),
      h("button.small.next", { onclick: () => press(session, "n") }, "Next", kbd("n")),
    ];
  }

  function update() {
    if (session.compact) return;
    const { entries, about, tab } = session;
    if (!about.blind && session.doubtsAsked !== `${session.doubtScope} ${session.model}`) session.loadDoubts();
    if (tab === "history" && (session.historyIsStale || session.historyAsked !== session.unit.id))
      session.loadHistory();
    const found = {
      doubtful: about.blind || session.ranking ? [] : openDoubts(session),
      flagged: entries.filter((entry) => entry.flagged || entry.comment),
      malformed: entries.filter((entry) => entry.problems.length),
    };
    refresh(tabs, [tab, ...Object.values(found).map((list) => list.length)], () =>
      TABS.map((name) => {
        const count = name === "history" ? 0 : found[name].length;
        const choose = () => attempt(session, () => (session.tab = name));
        return h(
          "button",
          { role: "tab", ariaSelected: String(name === tab), onclick: choose },
          name[0].toUpperCase() + name.slice(1),
          count && h("span.count", null, count.toLocaleString()),
        );
      }),
    );
    refresh(tools, [tab, session.doubtScope, about], () => tab === "doubtful" && !about.blind && doubtTools());
    if (tab === "doubtful") {
      const working = session.ranking && `The model is reading this ${session.doubtScope}. You can go on editing.`;
      const failed = session.doubtTrouble && `No ranking: ${session.doubtTrouble}.`;
      fill(
        found.doubtful,
        doubtItem,
        about.blind
          ? "This project is blind, so the model's doubts are hidden."
          : working || failed || "No unreviewed unit looks doubtful.",
      );
    } else if (tab === "flagged")
      fill(
        found.flagged,
        unitItem((unit) => `${unit.flagged ? "⚑ " : ""}${unit.comment}`),
        "No flags or comments. Press ! or ; to add one.",
      );
    else if (tab === "malformed")
      fill(
        found.malformed,
        unitItem((unit) => unit.problems.map((problem) => problem[2]).join("; ")),
        "All the markup is well-formed.",
      );
    else if (session.history?.unit === session.unit.id)
      fill(session.history.changes, changeItem, "Nobody has changed this unit.");
    else fill([], changeItem, "Loading…");
  }

  return { element: h("aside.lists", null, tabs, tools, body), update };
}
