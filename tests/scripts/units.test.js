import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { likeliestEnd } from "../../disfl_core/ui/editor/guess.js";
import * as units from "../../disfl_core/ui/editor/units.js";

const cases = JSON.parse(readFileSync(new URL("cases.json", import.meta.url)));

function unit({ text, repairs = [], fillers = [] }) {
  const words = text.split(" ");
  return { id: 0, words, places: [...words.keys()], repairs, fillers, ending: "complete", flagged: false, comment: "" };
}

for (const one of cases.ends)
  test(`the end of the repair in: ${one.text}`, () =>
    assert.equal(likeliestEnd(unit(one), ...one.reparandum), one.end));

for (const one of cases.flaws)
  test(`the flaw: ${one.flaw}`, () => assert.match(String(units.flaw(unit(one))), new RegExp(String(one.flaw))));

test("a pause that nobody has marked is passed over", () => {
  assert.deepEqual(units.guessedRepair(unit({ text: "on Monday uh Friday" }), 1, 2), [1, 2, 4]);
});

test("a second attempt continues the chain", () => {
  assert.deepEqual(units.guessedRepair(unit({ text: "I I I agree", repairs: [[0, 1, 2]] }), 1, 2), [0, 2, 3]);
});

test("labels stretch around corrected words, which share their place", () => {
  const changed = units.withWords(unit({ text: "go gonna go", repairs: [[0, 2, 3]] }), 1, 2, ["going", "to"]);
  assert.equal(units.markup(changed), "[ go going to + go ] /");
  assert.deepEqual(changed.places, [0, 1, 1, 2]);
});

test("a split is undone by a join, and cannot cut a repair", () => {
  const whole = unit({ text: "yes um we we go", repairs: [[2, 3, 4]], fillers: [[1, 2, "F"]] });
  const parts = units.split(whole, 1);
  assert.deepEqual(
    parts.map((part) => units.markup(part)),
    ["yes /", "{F um } [ we + we ] go /"],
  );
  assert.equal(units.markup(units.joined(...parts)), units.markup(whole));
  assert.throws(() => units.split(whole, 3), /inside a repair/);
});

test("the same key takes a filler off, and another changes its kind", () => {
  const marked = units.withFiller(unit({ text: "well yes" }), 0, 1, "F");
  assert.deepEqual(units.withFiller(marked, 0, 1, "D").fillers, [[0, 1, "D"]]);
  assert.deepEqual(units.withFiller(marked, 0, 1, "F").fillers, []);
});
