// Which words clean text cuts, and the labels that make or undo a cut. `cutsOf` mirrors cleaning.py.

import { flaw, guessedRepair, onset } from "../editor/units.js";

const PAUSE = /^\W*(u+h+m*|u+m+|e+r+m*|a+h+|eh|h?m+)\W*$/i;
const PUNCTUATION = /^[,;:—–\-.?!…。？！]+$/;
const NOTE = /^[[<].*[\]>]\W*$/;

/** @param {Labels} unit */
function editedFlags({ words, repairs }) {
  const flags = words.map(() => false);
  for (const [start, interruption] of repairs) flags.fill(true, start, interruption);
  return flags;
}

/** For each word: the type of the repair that takes it back, "filler", or "" if it stays.
 * @param {Labels & {types?: string[] | null}} unit @param {CutKinds} options */
export function cutsOf(unit, { keep_pauses, drop_markers }) {
  const { words, repairs, fillers } = unit;
  const cuts = words.map(() => "");
  if (!repairs.length && !fillers.length) return cuts;
  const kinds = words.map(() => "");
  for (const [start, end, kind] of fillers) kinds.fill(kind, start, end);
  const dropped = [...(keep_pauses ? "" : "F"), ...(drop_markers ? "ED" : "")];
  const between = words.map(() => false);
  for (const repair of repairs) between.fill(true, repair[1], onset(unit, repair));
  for (const [at, [start, interruption, end]] of repairs.entries())
    cuts.fill(unit.types?.[at] ?? (interruption === end ? "restart" : "correction"), start, interruption);
  for (const [at, word] of words.entries()) {
    const isFiller = dropped.includes(kinds[at]) || (between[at] && kinds[at] !== "A");
    if (cuts[at]) continue;
    if (isFiller && (!NOTE.test(word) || PAUSE.test(word))) cuts[at] = "filler";
    else if (at && PUNCTUATION.test(word)) cuts[at] = cuts[at - 1];
  }
  return cuts;
}

/** @param {Entry[]} units @param {CutKinds} options */
export const cutPlaces = (units, options) =>
  new Set(units.flatMap((unit) => cutsOf(unit, options).flatMap((cut, at) => (cut ? [unit.places[at]] : []))));

/** @param {boolean[]} flags */
function runs(flags) {
  /** @type {number[][]} */
  const found = [];
  for (const [at, flag] of flags.entries()) {
    if (flag && flags[at - 1]) found[found.length - 1][1] = at + 1;
    else if (flag) found.push([at, at + 1]);
  }
  return found;
}

/** The start and end of the cut that holds a word: a reparandum, or the fillers in a row.
 * @param {string[]} cuts @param {number} at */
export function cutAround(cuts, at) {
  const alike = cuts.map((cut) => Boolean(cut) && (cut === "filler") === (cuts[at] === "filler"));
  return runs(alike).find(([start, end]) => start <= at && at < end) ?? [at, at + 1];
}

/** Repairs that take back the `wanted` words. Those of an unchanged cut stay as they are, if the new ones allow.
 * @param {Labels} unit @param {boolean[]} wanted @returns {Repair[]} */
function repairsFor(unit, wanted) {
  const old = new Set(runs(editedFlags(unit)).map(String));
  const same = runs(wanted).filter((run) => old.has(String(run)));
  const repairs = unit.repairs.filter(([at]) => same.some(([start, end]) => start <= at && at < end));
  for (const [start, end] of runs(wanted).reverse())
    if (!old.has(String([start, end]))) repairs.push(guessedRepair({ ...unit, repairs }, start, end));
  if (!flaw({ ...unit, repairs })) return repairs;
  if (unit.repairs.length) return repairsFor({ ...unit, repairs: [] }, wanted);
  return runs(wanted).map(([start, end]) => [start, end, end]);
}

/** @param {Filler[]} fillers @param {number} start @param {number} end @param {string} kinds */
const outside = (fillers, start, end, kinds) =>
  fillers.flatMap(([a, b, kind]) => {
    /** @type {Filler[]} */
    const parts = [
      [a, Math.min(b, start), kind],
      [Math.max(a, end), b, kind],
    ];
    return kinds.includes(kind) ? parts.filter(([from, to]) => from < to) : [/** @type {Filler} */ ([a, b, kind])];
  });

/** The labels with these words cut: as a pause if they are one, or else as taken back.
 * @param {Labels} unit @param {number} start @param {number} end @param {CutKinds} options */
export function withCut(unit, start, end, options) {
  if (!options.keep_pauses && unit.words.slice(start, end).every((word) => PAUSE.test(word))) {
    /** @type {Filler[]} */
    const fillers = [...outside(unit.fillers, start, end, "FEDCA"), [start, end, "F"]];
    if (!flaw({ ...unit, fillers })) return { repairs: unit.repairs, fillers };
  }
  return { repairs: repairsFor(unit, editedFlags(unit).fill(true, start, end)), fillers: unit.fillers };
}

/** The labels with these words back. A filler keeps its mark unless that is what cuts it.
 * @param {Labels} unit @param {number} start @param {number} end @param {CutKinds} options */
export function withoutCut(unit, start, end, options) {
  const repairs = repairsFor(unit, editedFlags(unit).fill(false, start, end));
  const isStillCut = cutsOf({ ...unit, repairs }, options)
    .slice(start, end)
    .some(Boolean);
  return { repairs, fillers: isStillCut ? outside(unit.fillers, start, end, "FED") : unit.fillers };
}
