// Units as elements. Words only ever enter the page as text.

import { ENDINGS, FILLERS, marks, onset } from "./units.js";

/** h("span.word.cursor", {title}, ...children). Empty children are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name === "dataset") Object.assign(element.dataset, value);
    else element[name] = value;
  }
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

export const kbd = (key) => h("kbd", { ariaHidden: "true" }, key);

/** Rebuild a part of the page only when something that it shows has changed. */
export function refresh(element, shows, build) {
  if (element.shows?.length === shows.length && shows.every((value, at) => value === element.shows[at])) return;
  element.shows = shows;
  element.replaceChildren(...[build()].flat(2).filter(Boolean));
}

function roles(unit) {
  const found = unit.words.map(() => "");
  for (const repair of unit.repairs) {
    const [start, interruption, end] = repair;
    const proper = onset(unit, repair);
    for (let at = start; at < end; at++)
      if (found[at] !== "reparandum") found[at] = at < interruption ? "reparandum" : at < proper ? "interregnum" : "repair";
  }
  return found;
}

/** All that is needed to draw each word with its marks. */
function tokens(unit) {
  const { before, after } = marks(unit);
  const kinds = unit.words.map(() => "");
  for (const [start, end, kind] of unit.fillers) kinds.fill(kind, start, end);
  const symbols = (list) => list.map(({ symbol, repair }) => symbol + repair).join();
  return roles(unit).map((role, at) => {
    const [word, classes] = [unit.words[at], `${role}${kinds[at] ? ".filler" : ""}`];
    const signature = `${symbols(before[at])} ${word} ${classes} ${symbols(after[at])}`;
    return { at, word, classes, before: before[at], after: after[at], signature };
  });
}

function mark({ symbol, repair, edge }) {
  if (repair === undefined) return h("span.mark.brace", { title: FILLERS[symbol[1]] ?? "" }, symbol);
  return h("span.mark.bracket", { dataset: { repair, edge } }, symbol);
}

function token({ at, word, classes, before, after, signature }) {
  return h("span.token", { signature }, before.map(mark), h(`span.word.${classes}`, { dataset: { word: at } }, word), after.map(mark));
}

export function unitLine(unit) {
  const ending = h("span.mark.ending", { title: `${unit.ending} unit` }, ENDINGS[unit.ending]);
  return h("span.line", { dir: "auto" }, tokens(unit).map((one) => [token(one), " "]), ending);
}

/** Replace only the words whose marks have changed, so that the browser lays out little anew. */
export function redrawLine(container, unit) {
  const old = container.unit;
  container.unit = unit;
  if (old === unit) return;
  if (old?.words.length !== unit.words.length || old.ending !== unit.ending) return container.replaceChildren(unitLine(unit));
  const drawn = [...container.firstChild.children];
  for (const one of tokens(unit)) if (one.signature !== drawn[one.at].signature) drawn[one.at].replaceWith(token(one));
}

export function speakerTag(name, speakers) {
  return h(`span.speaker.voice${speakers.indexOf(name) % 4}`, { title: name }, name);
}

export function origin(unit, about) {
  if (unit.problems.length) return ["malformed", "Malformed"];
  if (unit.confirmed) return ["confirmed", unit.by && unit.by !== about.person ? `Confirmed by ${unit.by}` : "Confirmed"];
  if (about.blind) return ["imported", "Not reviewed"];
  return about.suggested_by ? ["suggested", `Suggested by ${about.suggested_by}`] : ["imported", "Imported"];
}
