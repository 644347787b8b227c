// Units as elements. Words only ever enter the page as text.

import { ENDINGS, FILLERS, marks, onset } from "./units.js";

/** What each part of the page was last drawn from. @type {WeakMap<Element, any>} */
export const drawnFrom = new WeakMap();

/** @param {Child[]} children @returns {(Node | string)[]} */
const present = (children) => /** @type {any[]} */ (children).flat(3).filter(Boolean);

/** The innermost element, also inside the component's shadow root. @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.composedPath()[0]);

/** h("span.word.cursor", {title}, ...children). Empty children are left out.
 * @param {string} selector @param {Record<string, any> | null} [properties] @param {...Child} children */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name === "dataset") Object.assign(element.dataset, value);
    else Object.assign(element, { [name]: value });
  }
  element.append(...present(children));
  return element;
}

/** @param {string} key */
export const kbd = (key) => h("kbd", { ariaHidden: "true" }, key);

/** Rebuild a part of the page only when something that it shows has changed.
 * @param {HTMLElement} element @param {unknown[]} shows @param {() => Child} build */
export function refresh(element, shows, build) {
  const old = drawnFrom.get(element);
  if (old?.length === shows.length && shows.every((value, at) => value === old[at])) return;
  drawnFrom.set(element, shows);
  element.replaceChildren(...present([build()]));
}

/** @param {Labels} unit */
export function roles(unit) {
  const found = unit.words.map(() => "");
  for (const repair of unit.repairs) {
    const [start, interruption, end] = repair;
    const proper = onset(unit, repair);
    for (let at = start; at < end; at++)
      if (found[at] !== "reparandum")
        found[at] = at < interruption ? "reparandum" : at < proper ? "interregnum" : "repair";
  }
  return found;
}

/** All that is needed to draw each word with its marks.
 * @param {Labels} unit */
function tokens(unit) {
  const { before, after } = marks(unit);
  const kinds = unit.words.map(() => "");
  for (const [start, end, kind] of unit.fillers) kinds.fill(kind, start, end);
  /** @param {Mark[]} list */
  const symbols = (list) => list.map(({ symbol, repair }) => symbol + repair).join();
  return roles(unit).map((role, at) => {
    const [word, classes] = [unit.words[at], `${role}${kinds[at] ? ".filler" : ""}`];
    const signature = `${symbols(before[at])} ${word} ${classes} ${symbols(after[at])}`;
    return { at, word, classes, before: before[at], after: after[at], signature };
  });
}

/** @param {Mark} mark */
function mark({ symbol, repair, edge }) {
  if (repair === undefined) return h("span.mark.brace", { title: FILLERS[symbol[1]] ?? "" }, symbol);
  return h("span.mark.bracket", { dataset: { repair, edge } }, symbol);
}

/** @param {ReturnType<typeof tokens>[number]} token */
function token({ at, word, classes, before, after, signature }) {
  const text = h(`span.word.${classes}`, { dataset: { word: at } }, word);
  const element = h("span.token", null, before.map(mark), text, after.map(mark));
  drawnFrom.set(element, signature);
  return element;
}

/** @param {Labels} unit */
export function unitLine(unit) {
  const ending = h("span.mark.ending", { title: `${unit.ending} unit` }, ENDINGS[unit.ending]);
  return h(
    "span.line",
    { dir: "auto" },
    tokens(unit).map((one) => [token(one), " "]),
    ending,
  );
}

/** Replace only the words whose marks have changed, so that the browser lays out little anew.
 * @param {HTMLElement} container @param {Entry} unit */
export function redrawLine(container, unit) {
  const old = drawnFrom.get(container);
  drawnFrom.set(container, unit);
  if (old === unit) return;
  if (old?.words.length !== unit.words.length || old.ending !== unit.ending)
    return container.replaceChildren(unitLine(unit));
  const drawn = [...container.children[0].children];
  for (const one of tokens(unit))
    if (one.signature !== drawnFrom.get(drawn[one.at])) drawn[one.at].replaceWith(token(one));
}

/** @param {string} name @param {string[]} speakers */
export function speakerTag(name, speakers) {
  return h(`span.speaker.voice${speakers.indexOf(name) % 4}`, { title: name }, name);
}

/** @param {Entry} unit @param {About} about */
export function origin(unit, about) {
  if (unit.problems.length) return ["malformed", "Malformed"];
  if (unit.confirmed)
    return ["confirmed", unit.by && unit.by !== about.person ? `Confirmed by ${unit.by}` : "Confirmed"];
  if (unit.origin === "disputed") return ["disputed", "The annotators differ"];
  if (unit.origin === "unlabelled") return ["imported", "Not labelled yet"];
  return unit.origin === "suggested"
    ? ["suggested", `Suggested by ${about.suggested_by ?? "a model"}`]
    : ["imported", "Imported"];
}
