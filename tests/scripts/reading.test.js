import assert from "node:assert/strict";
import { test } from "node:test";
import { flaw } from "../../disfl_core/ui/editor/units.js";
import { clock, skips, spokenOrder } from "../../disfl_core/ui/player/times.js";
import { cutAround, cutsOf, withCut, withoutCut } from "../../disfl_core/ui/reading/cuts.js";

const USUAL = { keep_pauses: false, drop_markers: false };
const words = "we we uh we took the bus no the ferry".split(" ");
const unit = {
  words,
  repairs: [
    [0, 2, 4],
    [0, 1, 2],
    [5, 7, 10],
  ],
  fillers: [
    [2, 3, "F"],
    [7, 8, "E"],
  ],
};
const kept = (labels) => words.filter((_, at) => !cutsOf({ words, ...labels }, USUAL)[at]).join(" ");

test("restoring a correction brings its editing term back", () => {
  assert.equal(kept(unit), "we took the ferry");
  assert.deepEqual(cutAround(cutsOf(unit, USUAL), 6), [5, 7]);
  assert.equal(kept(withoutCut(unit, 5, 7, USUAL)), "we took the bus no the ferry");
});

test("any words can be cut and restored, and the labels stay well-formed", () => {
  for (let start = 0; start < words.length; start++)
    for (let end = start + 1; end <= words.length; end++)
      for (const change of [withCut, withoutCut]) {
        const changed = { words, ...change(unit, start, end, USUAL) };
        assert.equal(flaw(changed), null);
        for (const cut of cutsOf(changed, USUAL).slice(start, end)) assert.equal(Boolean(cut), change === withCut);
      }
});

test("a pause is cut as a pause", () =>
  assert.deepEqual(withCut({ words, repairs: [], fillers: [] }, 2, 3, USUAL), { repairs: [], fillers: [[2, 3, "F"]] }));

test("playing clean skips runs of cut words, but no part of a word that stays", () => {
  const stretches = [0, 1, 2, 3, 3, 4].map((start) => [start, start + (start ? 0.9 : 1.2)]);
  const timeline = { stretches, is_exact: stretches.map(() => true) };
  assert.deepEqual(skips(timeline, spokenOrder(timeline), new Set([1, 2, 3])), [{ start: 1.2, end: 2.9 }]);
});

test("a clock has hours only when it needs them", () => assert.deepEqual([65.9, 7205].map(clock), ["1:05", "2:00:05"]));
