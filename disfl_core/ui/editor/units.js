// Changes to a unit, as pure functions. A repair is [start, interruption, end] and a filler [start, end, kind].
// `flaw`, `onset` and `marks` mirror the Python core, so that a key paints at once; tests/scripts/cases.json holds both to the same cases.

import { likeliestEnd } from "./guess.js";

export class Refusal extends Error {}

/** @type {Record<string, string>} */
export const FILLERS = { F: "filled pause", E: "editing term", D: "discourse marker", C: "conjunction", A: "aside" };
/** @type {Record<string, string>} */
export const ENDINGS = { complete: "/", abandoned: "-/", open: "" };
/** Python counts a few more characters as white space than JavaScript does. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: those are the characters
export const SPACE = /[\s\x1c-\x1f\x85]+/;
const MAX_DEPTH = 100;

/** @param {unknown} a @param {unknown} b */
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
/** @template T @param {T[]} spans */
const distinct = (spans) => [...new Map(spans.map((span) => [String(span), span])).values()];
/** @param {Repair[]} repairs */
const outermostFirst = (repairs) => [...repairs].sort((a, b) => a[0] - b[0] || b[2] - a[2] || b[1] - a[1]);
/** @param {Filler[]} fillers */
const inOpeningOrder = (fillers) => [...fillers].sort((a, b) => a[0] - b[0] || b[1] - a[1] || (a[2] < b[2] ? -1 : 1));

/** @type {(keyof Entry)[]} */
const COMPARED = [
  "id",
  "words",
  "places",
  "repairs",
  "fillers",
  "ending",
  "confirmed",
  "flagged",
  "comment",
  "problems",
];
/** @param {Entry | undefined} a @param {Entry | undefined} b */
export const sameEntry = (a, b) => a === b || (a && b && COMPARED.every((field) => same(a[field], b[field])));

/** @param {number[][]} spans */
function nested(spans) {
  /** @type {number[]} */
  const openEnds = [];
  for (const [start, end] of spans.filter(([a, b]) => a < b).sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    while ((openEnds.at(-1) ?? Infinity) <= start) openEnds.pop();
    if (end > (openEnds.at(-1) ?? Infinity)) return false;
    openEnds.push(end);
  }
  return true;
}

/** @param {Labels} unit */
export function flaw({ words, repairs, fillers }) {
  if (!words.length || words.some((word) => !word || SPACE.test(word)))
    return "a unit needs at least one word, and a word cannot be empty or hold a space";
  for (const [start, interruption, end] of repairs) {
    if (!(0 <= start && start <= interruption && interruption <= end && end <= words.length))
      return "a repair's edges must be in order and inside the unit";
    if (start === interruption) return "a reparandum needs at least one word";
  }
  if (!fillers.every(([start, end, kind]) => kind in FILLERS && 0 <= start && start < end && end <= words.length))
    return "a filler needs a kind (F, E, D, C or A) and at least one word inside the unit";
  const sides = repairs.flatMap((repair) => [repair.toSpliced(1, 1), repair.slice(0, 2), repair.slice(1)]);
  if (distinct(repairs).length < repairs.length || !nested(sides))
    return "repairs cannot cross: one must lie wholly inside the other's reparandum or repair";
  const brackets = repairs.filter(([, b, c]) => b < c).map(([a, , c]) => [a, c]);
  if (distinct(brackets).length < brackets.length) return "two repairs cannot have the same brackets";
  if (distinct(fillers).length < fillers.length) return "the same filler cannot be marked twice";
  const braces = fillers.map(([a, b]) => [a, b]);
  if (!nested(braces)) return "fillers cannot cross each other";
  const spans = [...repairs.map(([a, , c]) => [a, c]), ...braces];
  const tooDeep = spans.some(([at]) => spans.filter(([a, b]) => a <= at && at < b).length > MAX_DEPTH);
  return tooDeep ? `markup is nested past the limit of ${MAX_DEPTH} levels` : null;
}

/** Where the repair proper begins, after the interregnum.
 * @param {Labels} unit @param {Repair} repair */
export function onset({ fillers }, [start, interruption, end]) {
  const around = fillers.filter(([a, b]) => a < end && b > start);
  const before = Array(interruption - start).fill(null);
  for (const [a, b, kind] of around) before.fill(kind, Math.max(a - start, 0), b - start);
  const onlyMarkers = before.includes("D") && before.every((kind) => kind && "DFE".includes(kind));
  let position = interruption;
  for (const [a, b, kind] of around)
    if (a === position && (onlyMarkers ? "FEA" : "FEAD").includes(kind)) position = Math.min(b, end);
  return position;
}

/** For each word, the marks before it and after it. A repair's marks say which repair and edge they are.
 * @param {Labels} unit */
export function marks({ words, repairs, fillers }) {
  /** @type {Mark[][][]} */
  const [before, after] = [words.map(() => []), words.map(() => [])];
  repairs.forEach(([start, interruption, end], repair) => {
    before[start].push({ symbol: "[", repair, edge: 0, order: [-end, 0, repair] });
    after[interruption - 1].push({ symbol: "+", repair, edge: 1, order: [-start, 1, -2 * repair - 1] });
    after[end - 1].push({ symbol: "]", repair, edge: 2, order: [-start, 1, -2 * repair] });
  });
  for (const [start, end, kind] of fillers) {
    before[start].push({ symbol: `{${kind}`, order: [-end, 1, kind.charCodeAt(0)] });
    after[end - 1].push({ symbol: "}", order: [-start, 0, 0] });
  }
  /** @param {Mark} mark1 @param {Mark} mark2 */
  const byOrder = ({ order: a }, { order: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
  for (const list of [...before, ...after]) list.sort(byOrder);
  return { before, after };
}

/** The unit's .dff line. `escapes` holds the words that the server writes otherwise than as typed.
 * @param {Labels} unit */
export function markup(unit, escapes = new Map()) {
  const { before, after } = marks(unit);
  /** @param {Mark[]} list */
  const symbols = (list) => list.map((mark) => mark.symbol);
  const pieces = unit.words.flatMap((word, at) => [
    ...symbols(before[at]),
    escapes.get(word) ?? word,
    ...symbols(after[at]),
  ]);
  return [...pieces, ENDINGS[unit.ending]].join(" ").trimEnd();
}

/** The unit with these fields changed, as a person's own work.
 * @param {Entry} unit @param {Partial<Entry>} changes */
export function confirmed(unit, changes = {}) {
  const changed = { ...unit, ...changes, problems: [], confirmed: true, by: "" };
  changed.repairs = outermostFirst(changed.repairs);
  changed.fillers = inOpeningOrder(changed.fillers);
  if (Object.keys(changes).length) changed.types = null;
  const reason = flaw(changed);
  if (reason) throw new Refusal(reason);
  return changed;
}

/** A repair that starts in the words that ended another continues its chain: [ [ we + we ] + we ].
 * @param {Labels} unit @param {Repair} repair */
export function fitted(unit, repair) {
  /** @param {Repair} candidate */
  const fits = (candidate) => !flaw({ ...unit, repairs: [...unit.repairs, candidate] });
  if (fits(repair)) return repair;
  const [start, interruption, end] = repair;
  const earlier = unit.repairs.find(([a, b, c]) => c === interruption && a < start && onset(unit, [a, b, c]) >= start);
  return earlier && fits([earlier[0], interruption, end]) ? [earlier[0], interruption, end] : repair;
}

/** A repair for this reparandum, ending at the likeliest word where it can be well-formed.
 * @param {Labels} unit @param {number} start @param {number} interruption */
export function guessedRepair(unit, start, interruption) {
  const likeliest = likeliestEnd(unit, start, interruption);
  const ends = Array.from({ length: unit.words.length - interruption + 1 }, (_, extra) => interruption + extra);
  ends.sort((a, b) => Math.abs(a - likeliest) - Math.abs(b - likeliest) || b - a);
  // An empty repair is a restart, which is only a guess of last resort.
  if (likeliest > interruption) ends.push(...ends.splice(ends.indexOf(interruption), 1));
  for (const end of ends) {
    const repair = fitted(unit, [start, interruption, end]);
    if (!flaw({ ...unit, repairs: [...unit.repairs, repair] })) return repair;
    if (unit.repairs.some((old) => same(old, repair))) return repair;
  }
  return [start, interruption, likeliest];
}

/** The same key on the same words takes the mark off again, and another key changes its kind.
 * @param {Entry} unit @param {number} start @param {number} end @param {string} kind */
export function withFiller(unit, start, end, kind) {
  const exact = unit.fillers.find(([a, b]) => a === start && b === end);
  const holding = unit.fillers.findLast(([a, b, old]) => end - start === 1 && a <= start && end <= b && old === kind);
  const replaced = exact ?? holding;
  const others = unit.fillers.filter((filler) => filler !== replaced);
  return confirmed(unit, { fillers: replaced?.[2] === kind ? others : [...others, [start, end, kind]] });
}

/** Other words in place of some, with the labels stretched or shrunk around them.
 * @param {Entry} unit @param {number} start @param {number} end @param {string[]} words */
export function withWords(unit, start, end, words) {
  /** @param {number} edge */
  const moved = (edge) =>
    edge <= start ? edge : edge >= end ? edge + words.length - (end - start) : Math.min(edge, start + words.length);
  const places = words.map((_, at) => unit.places[Math.min(start + at, end - 1)]);
  return confirmed(unit, {
    words: unit.words.toSpliced(start, end - start, ...words),
    places: unit.places.toSpliced(start, end - start, ...places),
    repairs: distinct(unit.repairs.map((repair) => repair.map(moved)).filter(([a, b]) => a < b)),
    fillers: distinct(
      unit.fillers.map(([a, b, kind]) => /** @type {Filler} */ ([moved(a), moved(b), kind])).filter(([a, b]) => a < b),
    ),
  });
}

/** @param {number} by */
/** @template {Repair | Filler} T @param {T[]} spans @param {number} by */
const shifted = (spans, by) =>
  spans.map((span) => /** @type {T} */ (span.map((part) => (typeof part === "number" ? part + by : part))));

/** @param {Entry} unit @param {number} at */
export function split(unit, at) {
  if (!at) throw new Refusal("put the cursor on the first word of the new unit");
  if (unit.places[at - 1] === unit.places[at])
    throw new Refusal("these words were one word in the file, and stay in one unit");
  if (unit.repairs.some(([a, , c]) => a < at && at < c)) throw new Refusal("a unit cannot end inside a repair");
  if (unit.fillers.some(([a, b]) => a < at && at < b)) throw new Refusal("a unit cannot end inside a filler");
  /** @param {number} start @param {number} end */
  const part = (start, end) => ({
    words: unit.words.slice(start, end),
    places: unit.places.slice(start, end),
    repairs: shifted(
      unit.repairs.filter(([a]) => start <= a && a < end),
      -start,
    ),
    fillers: shifted(
      unit.fillers.filter(([a]) => start <= a && a < end),
      -start,
    ),
  });
  return [
    confirmed(unit, { ...part(0, at), ending: "complete" }),
    confirmed(unit, { ...part(at, unit.words.length), id: unit.places[at], flagged: false, comment: "" }),
  ];
}

/** @param {Entry} first @param {Entry} second */
export function joined(first, second) {
  return confirmed(first, {
    words: [...first.words, ...second.words],
    places: [...first.places, ...second.places],
    repairs: [...first.repairs, ...shifted(second.repairs, first.words.length)],
    fillers: [...first.fillers, ...shifted(second.fillers, first.words.length)],
    ending: second.ending,
    flagged: first.flagged || second.flagged,
    comment: [first.comment, second.comment].filter(Boolean).join(" "),
  });
}
