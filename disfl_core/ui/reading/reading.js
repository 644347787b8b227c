// A whole document under the chosen cutting. Edits are the editor's own, and the first one stores the document.

import * as outbox from "../editor/outbox.js";
import { Session } from "../editor/session.js";
import { confirmed, Refusal, same } from "../editor/units.js";
import { cutAround, cutsOf, withCut, withoutCut } from "./cuts.js";

const RETRY_MS = 1500;

export class Reading extends Session {
  /** @type {Home | null} */ home = null;
  /** @type {Paragraph[]} */ paragraphs = [];
  /** @type {Set<number>} */ unspaced = new Set();
  /** By place, how likely the model found it that the word was taken back. @type {Record<number, number>} */
  percents = {};
  /** By place, clean text that is not the word as typed. @type {Record<number, string>} */ mends = {};
  /** @type {Map<number, {repairs: Repair[], types: string[]}>} */ variants = new Map();
  /** @type {Places[]} */ unsure = [];
  visited = -1;
  /** The anchor and the cursor, as places. @type {Places | null} */ chosen = null;
  /** Edits that wait for the document to be stored. @type {[string, EditFields][]} */ waiting = [];
  /** Steps that were made by the same key as the one before them. @type {WeakSet<Step>} */ sequels = new WeakSet();
  /** @type {WeakMap<Entry, ShownUnit>} */ #shown = new WeakMap();
  /** @type {{of: Entry[], units: ShownUnit[], byPlace: ShownUnit[]} | null} */ #index = null;
  /** @type {Promise<Home> | undefined} */ keeping;
  #asked = 0;

  /** @param {ReadingData} data */
  constructor(data) {
    super({ ...data, document: 0, layer: "" });
    this.data = data;
    this.outdated = (/** @type {string} */ why) => {
      const isFirst = !this.standing;
      this.standing = why;
      if (!isFirst || this.error) this.load();
    };
  }

  /** @param {ReadingData} data */
  open(data) {
    const old = this.data;
    this.data = data;
    this.token = data.token;
    const isRecut = !same(old.cutting, data.cutting);
    if (isRecut) this.visited = -1;
    const needsMends = data.mode === "Clean" && old.mode !== "Clean";
    // What needs no answer from the server is drawn at once.
    if (isRecut || needsMends) this.recut({});
    if (!this.isLoaded || isRecut || needsMends || old.recording !== data.recording) this.load();
    if (this.home) outbox.watch(this);
  }

  /** @param {boolean} withUnits @returns {Promise<void>} */
  async load(withUnits = !this.isLoaded) {
    const [asked, { data }] = [++this.#asked, this];
    const body = { draft: data.draft, cutting: data.cutting, with_units: withUnits, with_mends: data.mode === "Clean" };
    try {
      /** @type {Read} */
      const read = await (await outbox.call("read", this.token, body)).json();
      if (asked !== this.#asked) return;
      // Another tab has stored, assigned or deleted the document.
      if (!withUnits && !this.waiting.length && !same(read.home, this.home)) return this.load(true);
      this.take(read);
    } catch (error) {
      if (asked === this.#asked) this.error = `This document cannot be shown: ${outbox.reasonOf(error)}.`;
    }
    this.changed();
  }

  /** @param {Record<number, string>} mends */
  recut(mends) {
    this.mends = mends;
    this.#shown = new WeakMap();
    this.#index = null;
  }

  /** @param {Read} read */
  take(read) {
    this.error = "";
    this.variants = new Map(read.variants.map(([id, repairs, types]) => [id, { repairs, types }]));
    this.recut(read.mends ?? {});
    // The list stays as it is while it is being worked through.
    if (this.visited < 0) this.unsure = read.doubts;
    if (!read.entries) return;
    Object.assign(this, { paragraphs: read.paragraphs, percents: read.percents, unspaced: new Set(read.unspaced) });
    this.settleIn(read.home);
    this.store({ revision: read.revision, about: this.about, entries: read.entries });
    this.layOut();
  }

  /** @param {Home | null} home */
  settleIn(home) {
    Object.assign(this, { home, document: home?.document ?? 0, layer: home?.layer ?? "" });
    if (home) outbox.watch(this);
    else outbox.unwatch(this);
  }

  /** Put the document in the workspace, unless it is there. */
  async keep() {
    if (this.home) return;
    this.keeping ??= outbox.call("store", this.token, { draft: this.data.draft }).then((response) => response.json());
    try {
      this.settleIn(await this.keeping);
    } finally {
      this.keeping = undefined;
    }
    for (const [action, fields] of this.waiting.splice(0)) super.send(action, fields);
    this.changed();
  }

  /** @param {string} action @param {EditFields} fields */
  send(action, fields) {
    if (this.home) return super.send(action, fields);
    if (this.waiting.push([action, fields]) === 1) this.keepAndSend();
  }

  async keepAndSend() {
    try {
      await this.keep();
    } catch (error) {
      this.say(`Not saved: ${outbox.reasonOf(error)}.`, "refusal");
      const isFinal = error instanceof outbox.ServerError && error.status < 500;
      if (isFinal) Object.assign(this, { waiting: [], done: [], undone: [] }).layOut();
      else setTimeout(() => this.keepAndSend(), RETRY_MS);
      this.changed();
    }
  }

  /** @param {Answer} answer @param {Edit[]} sent */
  receive(answer, sent) {
    super.receive(answer, sent);
    const { mode, cutting } = this.data;
    const dependsOnLabels = mode === "Clean" || cutting.caution !== "normal" || cutting.keep_false_starts;
    if (answer.view.entries && dependsOnLabels && !this.unsaved.length) this.load();
  }

  /** The view keeps the scroll position, which is all that a reader misses. */
  remember() {}

  view() {
    return { ...super.view(), place: null };
  }

  /** @param {Entry} entry */
  show(entry) {
    const known = this.#shown.get(entry);
    if (known && known.types === entry.types) return known;
    const variant = entry.confirmed ? undefined : this.variants.get(entry.id);
    const unit = variant ? { ...entry, ...variant } : entry;
    const shown = { entry, types: entry.types, unit, cuts: cutsOf(unit, this.data.cutting) };
    this.#shown.set(entry, shown);
    return shown;
  }

  /** The units in order, and by each word's place. It is the same object until something changes. */
  get shown() {
    if (this.#index?.of !== this.entries) {
      const units = this.entries.map((entry) => this.show(entry));
      /** @type {ShownUnit[]} */
      const byPlace = [];
      for (const one of units) for (const place of one.unit.places) byPlace[place] = one;
      this.#index = { of: this.entries, units, byPlace };
    }
    return this.#index;
  }

  /** @returns {Places | null} */
  get span() {
    return this.chosen && [Math.min(...this.chosen), Math.max(...this.chosen)];
  }

  /** @param {number} place */
  isCut(place) {
    const shown = this.shown.byPlace[place];
    return Boolean(shown?.cuts[shown.unit.places.indexOf(place)]);
  }

  /** For each unit that the selection touches, the start and end of its selected words. */
  selected() {
    if (!this.span) throw new Refusal("click a word first");
    const [first, last] = this.span;
    return [...new Set(this.shown.byPlace.slice(first, last + 1))].filter(Boolean).map((shown) => {
      const { places } = shown.unit;
      return { shown, start: places.findIndex((at) => at >= first), end: places.findLastIndex((at) => at <= last) + 1 };
    });
  }

  get isAllCut() {
    return this.selected().every(({ shown, start, end }) => shown.cuts.slice(start, end).every(Boolean));
  }

  /** Restore the selection if all of it is cut, and else cut it. One word stands for its whole cut. */
  toggle() {
    const [restores, isOneWord] = [this.isAllCut, this.chosen?.[0] === this.chosen?.[1]];
    const earlier = this.done.length;
    for (const { shown, start, end } of this.selected()) {
      const [from, to] = restores && isOneWord ? cutAround(shown.cuts, start) : [start, end];
      const labels = (restores ? withoutCut : withCut)(shown.unit, from, to, this.data.cutting);
      this.edit(restores ? "restore" : "cut", [shown.entry], [confirmed(shown.unit, labels)]);
      if (isOneWord) this.chosen = [shown.unit.places[from], shown.unit.places[to - 1]];
    }
    for (const step of this.done.slice(earlier + 1)) this.sequels.add(step);
  }

  confirm() {
    for (const { shown } of this.selected()) this.edit("confirm", [shown.entry], [confirmed(shown.unit)]);
  }

  /** @param {"undo" | "redo"} name */
  step(name) {
    const [from, to] = name === "undo" ? [this.done, this.undone] : [this.undone, this.done];
    do this.retrace(name, from, to);
    while (this.sequels.has(/** @type {Step} */ (name === "undo" ? to.at(-1) : from.at(-1))));
    const { before, after } = to[to.length - 1];
    const [old, now] = [this.show(before[0]).cuts, this.show(after[0]).cuts];
    const places = before[0].places.filter((_, at) => Boolean(old[at]) !== Boolean(now[at]));
    this.chosen = [places[0] ?? before[0].places[0], places.at(-1) ?? before[0].places[0]];
  }

  /** @param {number} by */
  nextDoubt(by) {
    const next = this.visited + by;
    if (!this.unsure[next]) {
      const none = this.unsure.length ? "That was the last doubtful decision." : "There are no doubtful decisions.";
      return this.say(by > 0 ? none : "There is no earlier one.");
    }
    this.visited = next;
    this.chosen = [...this.unsure[next]];
  }

  get isAtDoubt() {
    return same(this.chosen, this.unsure[this.visited]);
  }
}
