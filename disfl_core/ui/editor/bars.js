// What stands above the unit: progress, whether all is saved, downloads, conflicts and the toolbar.

import { attempt, GROUPS, press } from "./commands.js";
import { h, kbd, refresh, unitLine } from "./draw.js";
import * as outbox from "./outbox.js";
import { downloadWarnings } from "./warnings.js";

/** @param {number} count @param {string} noun */
const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Session} session */
function savedState(session) {
  const [count, { trouble }] = [session.unsaved.length, outbox.state];
  if (count && trouble) return ["trouble", `${plural(count, "edit")} not saved yet, kept in this browser: ${trouble}`];
  if (session.refused.length) return ["trouble", `${plural(session.refused.length, "edit")} not saved`];
  if (count) return ["saving", "Saving…"];
  if (session.conflicts.length) return ["trouble", `${plural(session.conflicts.length, "conflict")} to settle`];
  return trouble ? ["trouble", `All saved, but ${trouble}`] : ["saved", "All saved"];
}

/** @param {Session} session */
export function statusBar(session) {
  const fill = h("span.fill");
  /** @param {MouseEvent} event */
  const seek = (event) =>
    attempt(session, () => session.go(Math.floor((event.offsetX / track.clientWidth) * session.entries.length)));
  const here = h("span.here");
  const track = h("span.track", { onclick: seek, title: "Click to jump through the document" }, fill, here);
  const [tally, status, downloads] = [h("span.tally"), h("span.status", { role: "status" }), h("span.downloads")];
  const warnings = downloadWarnings(session);
  const element = h(
    "header.bar",
    null,
    track,
    tally,
    status,
    downloads,
    h("button", { onclick: () => press(session, "?") }, "Keys", kbd("?")),
    warnings.element,
  );

  function update() {
    const { entries, about } = session;
    const done = entries.reduce((sum, entry) => sum + Number(entry.confirmed), 0);
    const rest = entries.length - done;
    fill.style.width = `${(100 * done) / entries.length}%`;
    here.style.left = `${(100 * (session.index + 0.5)) / entries.length}%`;
    const others = entries.some((entry) => entry.origin === "unlabelled")
      ? "not reviewed"
      : about.suggested_by
        ? "suggested"
        : "imported";
    refresh(tally, [done, rest, others], () => [
      h("b", null, done.toLocaleString()),
      ` confirmed · ${rest.toLocaleString()} ${others}`,
    ]);
    const [kind, text] = savedState(session);
    status.dataset.kind = kind;
    refresh(status, [text], () => text);
    warnings.update();
    const mixed = Boolean(about.suggested_by) && done > 0 && rest > 0;
    refresh(downloads, [String(about.formats), mixed], () => [
      mixed &&
        h(
          "button",
          {
            onclick: () => attempt(session, () => session.download("dff", true)),
            title: "A .dff with all the words, and without the suggestions that nobody has reviewed",
          },
          "Confirmed only",
        ),
      about.formats.map(([format, suffix, loses], at) =>
        h(
          "button",
          { onclick: () => attempt(session, () => session.download(format)), title: `Download as ${suffix}. ${loses}` },
          format === "clean" ? "Clean text" : at ? suffix : `Download ${suffix}`,
        ),
      ),
    ]);
  }
  return { element, update };
}

/** The edits that the server would not store, with their words, until the person dismisses them.
 * @param {Session} session */
export function refusalBar(session) {
  const element = h("div.conflicts");
  /** @param {Refused} edit */
  const describe = ({ action, reason, after = [] }) =>
    h(
      "li",
      null,
      `${action}: ${reason}.`,
      after.map((unit) => h("div", null, unitLine(unit), unit.comment && h("small", null, ` ${unit.comment}`))),
    );
  const dismiss = () => attempt(session, () => outbox.dismissRefused(session.owner));
  const build = () =>
    session.refused.length > 0 &&
    h(
      "div.conflict.refused",
      { role: "alert" },
      h("b", null, "Not saved"),
      h("ul", null, session.refused.map(describe)),
      h("button", { onclick: dismiss }, "Dismiss"),
    );
  return { element, update: () => refresh(element, [session.refused.length], build) };
}

/** @param {Session} session */
export function conflictBar(session) {
  const element = h("div.conflicts");
  /** @param {Change} conflict */
  function describe(conflict) {
    const { speaker, id } = conflict.after[0];
    const last = Math.max(...conflict.after.flatMap((entry) => entry.places));
    const theirs = session.entries.filter(
      (entry) => entry.speaker === speaker && entry.id <= last && entry.places.some((place) => place >= id),
    );
    /** @param {string} label @param {string} action @param {Entry[]} units @param {EditFields} fields */
    const choice = (label, action, units, fields) =>
      h(
        "div.choice",
        null,
        h(
          "button",
          {
            onclick: () =>
              attempt(session, () => {
                session.ask(action, { settles: conflict.id, ...fields });
                session.goToPlace(id);
              }),
          },
          label,
        ),
        h(
          "div",
          null,
          units.map((unit) =>
            h("div", null, unitLine(unit), unit.flagged && " ⚑", unit.comment && h("small", null, ` ${unit.comment}`)),
          ),
        ),
      );
    const who = theirs.find((entry) => entry.by)?.by;
    return h(
      "div.conflict",
      { role: "alert" },
      h(
        "b",
        null,
        `Conflict: ${who === session.about.person ? "another tab" : (who ?? "someone")} changed this unit before your edit arrived.`,
      ),
      choice("Keep theirs", "keep the other edit", theirs, {}),
      choice("Use mine", "overwrite after conflict", conflict.after, { restores: [conflict.id, "after"] }),
    );
  }
  const update = () =>
    refresh(element, [session.conflicts, session.conflicts.length && session.entries], () =>
      session.conflicts.slice(0, 1).map(describe),
    );
  return { element, update };
}

/** @param {Session} session */
export function toolbar(session) {
  /** @param {Command} command */
  const button = ({ button: label, keys, shown, does }) =>
    h("button", { title: does, onclick: () => press(session, keys[0]) }, label, kbd(shown?.[0] ?? keys[0]));
  const groups = Object.values(GROUPS).map((commands) => commands.filter((command) => command.button).map(button));
  return {
    element: h(
      "div.toolbar",
      { role: "toolbar" },
      groups.filter((group) => group.length).map((group) => h("span.group", null, group)),
    ),
    update() {},
  };
}
