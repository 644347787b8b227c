// Units as elements. Words only ever enter the page as text.

import { ENDINGS, FILLERS, marks, onset } from "./units.js";

/** h("span.word.cursor", {title}, ...children). Empty children are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  const { dataset, ...rest } = properties ?? {};
  Object.assign(element, rest);
  Object.assign(element.dataset, dataset);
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

export function unitLine(unit) {
  const { before, after } = marks(unit);
  const kinds = unit.words.map(() => "");
  for (const [start, end, kind] of unit.fillers) kinds.fill(kind, start, end);
  const mark = ({ symbol, repair, edge }) =>
    repair === undefined ? h("span.mark.brace", { title: FILLERS[symbol[1]] ?? "" }, symbol) : h("span.mark.bracket", { dataset: { repair, edge } }, symbol);
  const tokens = roles(unit).map((role, at) => {
    const word = h(`span.word.${role}${kinds[at] ? ".filler" : ""}`, { dataset: { word: at } }, unit.words[at]);
    const signature = JSON.stringify([unit.words[at], word.className, [before[at], after[at]].map((list) => list.map((one) => [one.symbol, one.repair]))]);
    return [h("span.token", { signature }, before[at].map(mark), word, after[at].map(mark)), " "];
  });
  return h("span.line", { dir: "auto" }, tokens, h("span.mark.ending", { title: `${unit.ending} unit` }, ENDINGS[unit.ending]));
}

/** Replace only the words whose marks have changed, so that the browser lays out little anew. */
export function redrawLine(container, unit) {
  if (container.unit === unit) return;
  container.unit = unit;
  const [old, line] = [container.firstChild, unitLine(unit)];
  if (old?.children.length !== line.children.length) return container.replaceChildren(line);
  [...line.children].forEach((token, at) => {
    if (!token.signature || token.signature !== old.children[at].signature) old.children[at].replaceWith(token);
  });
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
