// One person's work on one document: the units as the server last gave them, with the unsaved edits laid over them.

import * as outbox from "./outbox.js";
import { Refusal, same, sameEntry } from "./units.js";

const BOOKMARK_MS = 400;
/** @param {Entry} a @param {Entry} b */
const byId = (a, b) => a.id - b.id;

export class Session {
  /** @type {Map<number, Entry>} */ stored = new Map();
  /** @type {Entry[]} */ entries = [];
  /** @type {About} */ about = { person: "", blind: false, suggested_by: null, speakers: [], formats: [] };
  error = "";
  standing = "";
  /** @type {Change[]} */ conflicts = [];
  escapes = new Map();
  /** @type {number | null} */ revision = null;
  wantsAll = true;
  /** @type {Step[]} */ undone = [];
  /** @type {Step[]} */ done = [];

  index = 0;
  cursor = 0;
  anchor = 0;
  /** @type {Repair | null} */ chosenRepair = null;
  /** The edges so far of a repair that is being marked. @type {number[] | null} */ draft = null;
  /** The edge of the active repair that the arrow keys move. @type {number | null} */ edge = null;
  /** @type {Prompt | null} */ prompt = null;
  /** @type {{text: string, kind: string} | null} */ notice = null;
  helpOpen = false;
  /** @type {"doubtful" | "flagged" | "malformed" | "history"} */ tab = "doubtful";
  /** @type {{list: Doubt[], byUnit: Map<number, Doubt>} | null} */ doubts = null;
  /** @type {Doubt | undefined} */ visitedDoubt;
  ranking = false;
  doubtTrouble = "";
  doubtScope = "document";
  /** @type {{unit: number, changes: Change[]} | null} */ history = null;
  /** The other document that this one has asked the page to open. @type {number | null} */ opening = null;

  /** Set by the view. */
  changed = () => {};
  /** @type {(document: number, place: number | null) => void} */ openDocument = () => {};

  /** Asks the page to look again at whose labels this editor should show. @type {(why: string) => void} */
  outdated = () => {};

  /** @param {Pick<PageData, "owner" | "document" | "layer" | "token">} data */
  constructor(data) {
    this.owner = data.owner;
    this.document = data.document;
    this.layer = data.layer;
    this.token = data.token;
    this.key = `disfl.cursor.${data.owner}.${data.document}.${data.layer}`;
  }

  get isLoaded() {
    return this.entries.length > 0;
  }

  /** Streamlit hands the same data over again on every rerun; only a new `jump` moves the cursor.
   * @param {PageData} data */
  configure(data) {
    this.token = data.token;
    this.model = data.model;
    this.compact = data.compact;
    if (data.standing !== this.standing) Object.assign(this, { wantsAll: true, doubtsAsked: "" });
    this.standing = data.standing;
    this.nextDocument = data.next;
    const remembered = this.recall();
    if (data.jump && data.jump !== (this.jump ?? remembered?.jump)) this.wantedPlace = data.place;
    else if (!this.isLoaded) this.wantedPlace ??= remembered?.place ?? data.place;
    this.jump = data.jump ?? this.jump;
    if (this.isLoaded) this.arrive();
  }

  get unit() {
    return this.entries[this.index];
  }

  /** @returns {[number, number]} */
  get selection() {
    return [Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor) + 1];
  }

  get repairsAtCursor() {
    return this.unit.repairs.filter(([start, , end]) => start <= this.cursor && this.cursor < end).reverse();
  }

  get activeRepair() {
    return this.unit.repairs.find((repair) => same(repair, this.chosenRepair)) ?? this.repairsAtCursor[0];
  }

  get unsaved() {
    return outbox.state.pending.filter((edit) => edit.owner === this.owner);
  }

  get refused() {
    return outbox.state.refused.filter((edit) => edit.owner === this.owner);
  }

  get doubt() {
    return this.about.blind ? undefined : this.doubts?.byUnit.get(this.unit.id);
  }

  /** The model's labels for this unit, where they differ and nobody has chosen yet. */
  get suggestion() {
    const predicted = this.doubt?.predicted;
    const applies = predicted && !this.unit.confirmed && same(predicted.words, this.unit.words);
    return applies && !same(predicted.repairs, this.unit.repairs) ? predicted : null;
  }

  /** @param {number} index */
  go(index, cursor = 0, extending = false) {
    /** @param {number} value @param {unknown[]} list */
    const bounded = (value, list) => Math.max(0, Math.min(value, list.length - 1));
    const [unit, word] = [this.index, this.cursor];
    this.index = bounded(index, this.entries);
    this.cursor = bounded(cursor, this.unit.words);
    if (!extending) this.anchor = this.cursor;
    if (unit !== this.index) this.draft = null;
    if (unit !== this.index || word !== this.cursor) this.chosenRepair = this.edge = null;
    this.remember();
  }

  /** @param {number} place */
  goToPlace(place) {
    const holding = this.entries.findIndex((entry) => entry.places.includes(place));
    const index = holding >= 0 ? holding : this.entries.findLastIndex((entry) => entry.id <= place);
    this.go(index, holding >= 0 ? this.entries[index].places.indexOf(place) : 0);
  }

  arrive() {
    if (this.wantedPlace != null) this.goToPlace(this.wantedPlace);
    this.wantedPlace = null;
  }

  remember() {
    clearTimeout(this.bookmarkTimer);
    this.bookmarkTimer = setTimeout(outbox.flush, BOOKMARK_MS);
    try {
      sessionStorage.setItem(this.key, JSON.stringify({ place: this.unit.places[this.cursor], jump: this.jump }));
    } catch {
      // The server's bookmark is only a moment behind.
    }
  }

  recall() {
    try {
      return JSON.parse(sessionStorage.getItem(this.key) ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {string} text */
  say(text, kind = "info") {
    this.notice = { text, kind };
  }

  /** @param {string} action @param {Entry[]} before @param {Entry[]} after */
  edit(action, before, after) {
    if (after.length === 1 && before.length === 1 && sameEntry(before[0], after[0])) return;
    this.commit(action, before, after);
    this.done.push({ action, before, after });
    this.undone = [];
  }

  /** Undo or redo: move the last step from one stack to the other.
   * @param {string} name @param {Step[]} from @param {Step[]} to */
  retrace(name, from, to) {
    const step = from.pop();
    if (!step) throw new Refusal(`there is nothing to ${name}`);
    const [before, after] = name === "undo" ? [step.after, step.before] : [step.before, step.after];
    if (!this.holds(before)) throw new Refusal(`that unit has changed since; its history can restore it`);
    this.commit(name, before, after);
    to.push(step);
    if (this.unit.id !== after[0].id) this.goToPlace(after[0].places[0]);
    this.say(`${name === "undo" ? "Undid" : "Redid"}: ${step.action}`);
  }

  /** Let the server bring back one side of a logged change, or keep what is there in answer to a conflict.
   * @param {string} action @param {EditFields} fields */
  ask(action, fields) {
    this.send(action, fields);
    this.conflicts = this.conflicts.filter((conflict) => conflict.id !== fields.settles);
  }

  /** @param {string} action @param {Entry[]} before @param {Entry[]} after */
  commit(action, before, after) {
    const id = this.unit.id;
    if (!same(before[0].words, after[0].words)) this.draft = null;
    this.entries = [...this.entries.filter((entry) => !before.some((old) => old.id === entry.id)), ...after].sort(byId);
    const index = this.entries.findIndex((entry) => entry.id === id);
    this.go(index >= 0 ? index : this.entries.indexOf(after[0]), this.cursor);
    this.send(action, { before, after });
  }

  /** @param {string} action @param {EditFields} fields */
  send(action, fields) {
    outbox.send(this.owner, { document: this.document, layer: this.layer, action, ...fields });
  }

  /** @param {Entry[]} before */
  holds(before) {
    return before.every((old) =>
      sameEntry(
        old,
        this.entries.find((entry) => entry.id === old.id),
      ),
    );
  }

  view() {
    const place = this.unit?.places[this.cursor];
    const moved = place !== this.bookmarked;
    this.bookmarking = place;
    return {
      document: this.document,
      layer: this.layer,
      since: this.wantsAll ? null : this.revision,
      place: moved ? place : null,
    };
  }

  /** @param {Edit} edit */
  isHere(edit) {
    return edit.document === this.document && edit.layer === this.layer;
  }

  /** @param {Answer} answer @param {Edit[]} sent */
  receive({ outcomes, view }, sent) {
    this.bookmarked = this.bookmarking;
    outcomes.forEach(({ status }, at) => {
      if (status === "conflict" && !this.isHere(sent[at]))
        this.say("An edit in another document is in conflict", "refusal");
    });
    this.error = view.error ?? "";
    if (view.standing !== this.standing) this.outdated(view.standing ?? this.error);
    if (this.error) return;
    if (view.entries) this.store(view);
    if (view.entries || sent.length) this.layOut();
  }

  /** @param {string} reason */
  shutOut(reason) {
    this.error = `This document cannot be shown: ${reason}.`;
  }

  /** Save what was typed. If it cannot be saved, this throws and the text stays where it is. */
  finishTyping() {
    this.prompt?.submit(this.prompt.value);
    this.prompt = null;
  }

  /** @param {View} view */
  store({ revision, about, entries = [], removed = [], escapes = [], conflicts = [] }) {
    const shown = new Map(this.entries.map((entry) => [entry.id, entry]));
    if (about) Object.assign(this, { about, stored: new Map(), wantsAll: false });
    for (const id of removed) this.stored.delete(id);
    for (const entry of entries) {
      // Keeping the object that is on the page spares drawing it again.
      const old = shown.get(entry.id);
      this.stored.set(
        entry.id,
        old && sameEntry(old, entry)
          ? Object.assign(old, { types: entry.types, by: entry.by, origin: entry.origin })
          : entry,
      );
    }
    for (const [word, escaped] of escapes) this.escapes.set(word, escaped);
    const answered = new Set(this.unsaved.map((edit) => edit.settles));
    Object.assign(this, { revision, historyIsStale: true, conflicts: conflicts.filter(({ id }) => !answered.has(id)) });
  }

  layOut() {
    const [old, place] = [this.unit, this.unit?.places[this.cursor]];
    const shown = new Map(this.stored);
    for (const { before = [], after = [] } of this.unsaved.filter((edit) => this.isHere(edit))) {
      if (!before.every((entry) => sameEntry(entry, shown.get(entry.id)))) continue;
      for (const entry of before) shown.delete(entry.id);
      for (const entry of after) shown.set(entry.id, entry);
    }
    this.entries = [...shown.values()].sort(byId);
    if (old && sameEntry(old, shown.get(old.id))) this.index = this.entries.findIndex(({ id }) => id === old.id);
    else {
      // A half-made mark would land on other words than those that it was meant for.
      this.draft = this.edge = null;
      this.goToPlace(place ?? this.entries[0].places[0]);
    }
    this.arrive();
  }

  /** @param {string} action */
  async request(action, body = {}) {
    return outbox.call(action, this.token, { document: this.document, layer: this.layer, ...body });
  }

  /** A download must hold every edit that the person has seen. */
  async saved() {
    while (this.unsaved.length) {
      if (outbox.state.trouble) throw new outbox.ServerError(outbox.state.trouble);
      await new Promise((resume) => setTimeout(resume, 20));
    }
  }

  /** @param {Doubt[]} list */
  setDoubts(list) {
    const here = list.filter((doubt) => doubt.document === this.document);
    Object.assign(this, { doubts: { list, byUnit: new Map(here.map((doubt) => [doubt.id, doubt])) }, ranking: false });
  }

  async loadDoubts(scope = this.doubtScope) {
    const asked = `${scope} ${this.model}`;
    this.doubtsAsked = asked;
    Object.assign(this, { doubtScope: scope, doubtTrouble: "", ranking: true });
    try {
      const { doubts } = await (await this.request("doubts", { scope, model: this.model })).json();
      if (asked !== this.doubtsAsked) return;
      this.setDoubts(doubts);
    } catch (error) {
      this.doubtTrouble = outbox.reasonOf(error);
    }
    this.ranking = false;
    this.changed();
  }

  async loadHistory() {
    const unit = this.unit;
    const asked = unit.id;
    this.historyAsked = asked;
    this.historyIsStale = false;
    try {
      const { changes } = await (
        await this.request("history", { first: unit.id, last: unit.places.at(-1), speaker: unit.speaker })
      ).json();
      if (asked === this.historyAsked) this.history = { unit: asked, changes };
    } catch {
      // The status line already says that the server is away, and its next answer asks again.
    }
    this.changed();
  }

  /** @param {string} format */
  async download(format, goldOnly = false) {
    try {
      await this.saved();
      const response = await this.request("export", { format, gold_only: goldOnly });
      const link = document.createElement("a");
      link.href = URL.createObjectURL(await response.blob());
      link.download = decodeURIComponent(response.headers.get("X-File-Name") ?? "");
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
      this.say(`${link.download}: ${decodeURIComponent(response.headers.get("X-Summary") ?? "")}`);
    } catch (error) {
      this.say(`No download: ${outbox.reasonOf(error)}`, "refusal");
    }
    this.changed();
  }
}
