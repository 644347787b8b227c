// One document's recording: getting it from the server and to it, and playing parts of it.

import * as outbox from "../editor/outbox.js";
import { lastBefore, skips, spokenOrder } from "./times.js";

const SLOWER = 0.65;
const TICK_MS = 10;
const PREPARING_MS = 500;
const LINGER_SECONDS = 0.2;
const SHORTEST_SKIP = 0.03;

/** They hold from one document to the next. */
export const settings = { loop: false, slow: false, clean: false };

export class Playback {
  audio = new Audio();
  /** @type {SoundState} */ state = { may_change: true, preparing: null, sound: null };
  trouble = "";
  /** The name of a file that is on its way to the server. */ sending = "";
  /** What is being played. Null while playing on. @type {Stretch | null} */ part = null;
  /** @type {Places | null} */ spoken = null;
  /** @type {ReturnType<typeof spokenOrder>} */ order = [];
  /** @type {ReturnType<typeof skips>} */ skips = [];
  isClosed = false;

  /** @param {Host} host @param {{changed(): void, moved(): void}} view */
  constructor(host, view) {
    this.host = host;
    this.view = view;
    this.audio.preload = "metadata";
    this.audio.onplay = () => {
      clearInterval(this.ticker);
      this.ticker = setInterval(() => this.tick(), TICK_MS);
      view.changed();
    };
    this.audio.onpause = () => this.audio.paused && this.rest();
    this.audio.onended = () => settings.loop && this.part && this.play(this.part[0], this.part);
    this.audio.onerror = () => this.fail("The recording cannot be fetched. It may have been removed; reload the page.");
  }

  get isPlaying() {
    return !this.audio.paused;
  }

  /** @param {string} text */
  fail(text) {
    this.trouble = text;
    this.view.changed();
  }

  /** @param {string} action */
  async request(action, body = {}) {
    const { document, token } = this.host.access();
    return (await outbox.call(action, token, { document, ...body })).json();
  }

  /** @param {Record<string, string>} query */
  address(query) {
    const { document, token } = this.host.access();
    return new URL(`../../../recordings/${document}?${new URLSearchParams({ token, ...query })}`, import.meta.url).href;
  }

  async load() {
    clearTimeout(this.reloader);
    const old = this.state.sound?.version;
    try {
      this.state = await this.request("recording");
    } catch (error) {
      return this.fail(`No recording: ${outbox.reasonOf(error)}.`);
    }
    const { sound, preparing } = this.state;
    if (this.isClosed) return;
    if (sound?.version !== old) this.audio.pause();
    if (sound && sound.version !== old) {
      this.audio.src = this.address({ version: sound.version });
      this.order = spokenOrder(sound);
    }
    if (preparing && !preparing.failure) this.reloader = setTimeout(() => this.load(), PREPARING_MS);
    this.fail(preparing?.failure ?? "");
  }

  /** @param {File} file */
  async upload(file) {
    this.sending = file.name;
    this.fail("");
    try {
      await this.host.store();
      const response = await fetch(this.address({ name: file.name }), { method: "PUT", body: file });
      if (response.ok) await this.load();
      else this.trouble = `${(await response.json()).error}.`;
    } catch (error) {
      this.trouble = `${file.name} was not added: ${outbox.reasonOf(error)}.`;
    }
    this.sending = "";
    this.view.changed();
  }

  async remove() {
    try {
      await this.request("remove-recording");
      await this.load();
    } catch (error) {
      this.fail(`Not removed: ${outbox.reasonOf(error)}.`);
    }
  }

  /** @param {number} from @param {Stretch | null} part */
  play(from, part = null) {
    this.part = part;
    this.trouble = "";
    this.audio.currentTime = from;
    this.applySettings();
    // A pause or another click overtakes this promise, and a real failure comes as the element's error.
    this.audio.play().catch(() => {});
    this.tick();
  }

  /** Also after the cuts have changed. */
  applySettings() {
    const { sound } = this.state;
    this.audio.playbackRate = settings.slow ? SLOWER : 1;
    this.skips = sound && settings.clean ? skips(sound, this.order, this.host.cutPlaces()) : [];
  }

  tick() {
    if (this.isClosed) return;
    let time = this.audio.currentTime;
    const skip = this.skips[lastBefore(this.skips, time + TICK_MS / 1000)];
    if (skip && time < skip.end - SHORTEST_SKIP) this.audio.currentTime = time = skip.end;
    if (this.part && time >= this.part[1]) {
      if (!settings.loop) return this.audio.pause();
      this.audio.currentTime = time = this.part[0];
    }
    // A browser rounds the time that it was sent to.
    const at = lastBefore(this.order, time + 0.002);
    const recent = this.order.slice(Math.max(0, at - 3), at + 1);
    const heard = recent.filter(({ start, end }) => !(skip && skip.start <= start && end <= skip.end));
    this.light(heard.findLast(({ end }) => time < end + LINGER_SECONDS)?.words ?? null);
    this.view.moved();
  }

  /** @param {Places | null} words */
  light(words) {
    if (words === this.spoken) return;
    this.spoken = words;
    this.host.spoken(words);
    this.view.changed();
  }

  rest() {
    clearInterval(this.ticker);
    const reached = this.order[lastBefore(this.order, this.audio.currentTime)];
    if (reached && !this.part && !this.isClosed) this.host.paused(reached.words[0]);
    this.light(null);
    this.view.changed();
  }

  close() {
    this.isClosed = true;
    clearTimeout(this.reloader);
    this.audio.pause();
  }
}
