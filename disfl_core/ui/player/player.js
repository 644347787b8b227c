// The player's buttons and keys. It is the same in the document view, in the editor and on Adjudicate.

import { h, kbd, refresh, targetOf } from "../editor/draw.js";
import { Playback, settings } from "./playback.js";
import { clock, stretchOf } from "./times.js";
import { waveform } from "./waveform.js";

const CONTEXT_WORDS = 3;
const PADDING_SECONDS = 0.08;
const SPARE_SECONDS = 5;
const WATCH_MS = 300;
const TAKES_KEYS = "input:not([type=range]), textarea, select, [contenteditable], [role=listbox], [role=menu], audio";
const LIMITS = {
  words: "",
  turns: "The transcript has times for its turns but not its words, so whole turns are played.",
  none: "The transcript has no times, so the recording cannot follow its words. Captions, CHAT with bullets, TextGrid, ELAN and a recogniser's JSON have times.",
};

/** @type {{element: HTMLElement, keys: Map<string, () => void>, playback: Playback} | null} */
let active = null;

/** @param {Host} host */
export function player(host) {
  const playback = new Playback(host, { changed: draw, moved });
  const { audio } = playback;
  const wave = waveform(playback);
  const [controls, note, time] = [h("div.controls"), h("div.remark", { ariaLive: "polite" }), h("span.time")];
  const seek = /** @type {HTMLInputElement} */ (h("input.seek", { type: "range", step: 0.1, ariaLabel: "Position" }));
  const chooser = /** @type {HTMLInputElement} */ (h("input", { type: "file", hidden: true, ariaLabel: "Recording" }));
  const element = h("section.player", { ariaLabel: "Player" }, controls, wave.element, note, chooser);
  audio.controls = true;
  seek.onchange = () => playback.play(Number(seek.value));
  chooser.accept = "audio/*,video/mp4,.m4a,.mp4,.mov,.ogg,.opus,.flac,.webm";
  chooser.onchange = () => {
    if (chooser.files?.[0]) playback.upload(chooser.files[0]);
    chooser.value = "";
  };

  /** @param {number[]} places @param {boolean} playsOn */
  function playWords(places, playsOn = false) {
    const { sound } = playback.state;
    const stretch = sound && stretchOf(sound, places);
    if (!sound || !stretch) return;
    if (stretch[0] >= sound.seconds) return playback.fail("These words come after the end of the recording.");
    const start = Math.max(0, stretch[0] - PADDING_SECONDS);
    if (playsOn) playback.play(stretch[0]);
    else playback.play(start, [start, stretch[1] + PADDING_SECONDS]);
  }

  function playUnit() {
    const { units, selection } = host.present();
    playWords(selection ? between(selection) : units.flatMap((unit) => unit.places));
  }

  function playRepair() {
    const { repair, cursor, units } = host.present();
    const [first, last] = repair ?? [cursor, cursor];
    const isSameSpeaker = (/** @type {number} */ place) => host.unitAt(place)?.speaker === units[0].speaker;
    playWords(between([first - CONTEXT_WORDS, last + CONTEXT_WORDS]).filter(isSameSpeaker));
  }

  function playOn() {
    const { cursor } = host.present();
    const own = playback.state.sound?.stretches[cursor];
    const wasPausedHere = own && !playback.part && own[0] < audio.currentTime && audio.currentTime < own[1];
    if (wasPausedHere) playback.play(audio.currentTime);
    else playWords([cursor], true);
  }

  function playOrPause() {
    if (playback.isPlaying) audio.pause();
    else if (playback.state.sound?.finest === "none") playback.play(audio.ended ? 0 : audio.currentTime);
    else (host.flows ? playOn : playUnit)();
  }

  /** @param {keyof typeof settings} name */
  const toggle = (name) => () => {
    settings[name] = !settings[name];
    playback.applySettings();
    draw();
  };
  /** @type {Map<string, () => void>} */
  const keys = new Map(Object.entries({ " ": playOrPause, v: playUnit, h: playRepair, i: playOn }));
  keys.set("b", toggle("loop")).set("t", toggle("slow")).set("k", toggle("clean"));

  /** @param {string} label @param {string} key @param {string} title @param {object} [more] */
  const button = (label, key, title, more) =>
    h("button", { onclick: keys.get(key), title, ...more }, label, kbd(key === " " ? "Space" : key));

  /** @param {Sound} sound */
  function buttons(sound) {
    const slow = button("Slower", "t", "At two thirds of the speed", { ariaPressed: settings.slow });
    if (sound.finest === "none") return [audio, slow];
    const byWord = sound.finest === "words";
    const cleanTitle = byWord ? "Skip what is cut" : "This needs a time for each word";
    const main = playback.isPlaying ? "Pause" : host.flows ? "Play" : "Play unit";
    return [
      button(main, " ", host.flows ? "From the cursor" : "Or the selected words", { className: "main" }),
      host.flows ? button("Sentence", "v", "Or the selected words") : button("Play on", "i", "From the cursor"),
      button("Repair", "h", "The repair at the cursor, with the words around it"),
      button("Loop", "b", "Repeat the part that is played", { ariaPressed: settings.loop }),
      slow,
      button("Play clean", "k", cleanTitle, { ariaPressed: settings.clean && byWord, disabled: !byWord }),
      seek,
      time,
    ];
  }

  /** @param {Sound} sound */
  function ownersButtons({ name }) {
    const remove = () => confirm(`Delete the recording ${name} from the workspace?`) && playback.remove();
    return [
      h("button.small", { onclick: () => chooser.click(), title: `Now: ${name}` }, "Replace"),
      h("button.small", { onclick: remove, ariaLabel: "Remove the recording", title: "Remove the recording" }, "✕"),
    ];
  }

  function remark() {
    const { sound, preparing } = playback.state;
    if (playback.trouble) return playback.trouble;
    if (playback.sending) return `Sending ${playback.sending}…`;
    if (preparing && !sound) return `Preparing ${preparing.name}… ${Math.floor(100 * preparing.done)}%`;
    const reached = playback.order.at(-1)?.start ?? 0;
    if (sound && reached > sound.seconds + SPARE_SECONDS)
      return `The transcript runs to ${clock(reached)}, but ${sound.name} ends at ${clock(sound.seconds)}. Is it the right recording?`;
    return sound ? LIMITS[sound.finest] : "";
  }

  function draw() {
    const { sound, may_change } = playback.state;
    const add = () =>
      h(
        "button.small",
        { onclick: () => chooser.click(), title: "WAV, MP3, M4A, FLAC, Ogg or MP4" },
        "Add a recording",
      );
    const isPlaying = sound?.finest !== "none" && playback.isPlaying;
    refresh(controls, [sound, may_change, isPlaying, ...Object.values(settings)], () =>
      sound ? [buttons(sound), may_change && ownersButtons(sound)] : may_change && add(),
    );
    element.classList.toggle("silent", !sound);
    note.textContent = remark();
    note.classList.toggle("trouble", Boolean(playback.trouble));
    wave.element.hidden = true;
    if (!sound) return;
    seek.max = String(sound.seconds);
    if (!playback.isPlaying || playback.part) followed = undefined;
    else if (playback.spoken) followed = host.unitAt(playback.spoken[0]) ?? followed;
    wave.update(sound, followed ? [followed] : host.present().units);
    moved();
  }

  function moved() {
    const text = `${clock(audio.currentTime)} / ${clock(playback.state.sound?.seconds ?? 0)}`;
    if (time.textContent !== text) {
      time.textContent = text;
      if (!seek.matches(":active")) seek.value = String(audio.currentTime);
    }
    wave.move();
  }

  /** While it plays on, the waveform is of the unit that is being spoken. @type {Entry | undefined} */
  let followed;
  let loaded = "";
  active?.playback.close();
  active = { element, keys, playback };
  return {
    element,
    /** `news` changes when the page knows of a new recording. */
    update(news = "") {
      const { document } = host.access();
      if (document && loaded !== `${document} ${news}`) playback.load();
      loaded = `${document} ${news}`;
      if (playback.isPlaying) playback.applySettings();
      draw();
    },
    /** @param {number} place */
    playFrom: (place) => playWords([place], true),
    isPlayingOn: () => playback.isPlaying && !playback.part,
    stop: () => audio.pause(),
  };
}

/** @param {Places} places */
const between = ([first, last]) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

/** @param {KeyboardEvent} event */
function onKey(event) {
  const run = active?.element.checkVisibility() && active.playback.state.sound && active.keys.get(event.key);
  const target = targetOf(event);
  if (!run || event.ctrlKey || event.metaKey || event.altKey || target.closest?.(TAKES_KEYS)) return;
  // Space still presses a button that was reached with Tab.
  if (event.key === " " && target.matches?.("button:focus-visible") && wasTabbed) return;
  event.preventDefault();
  event.stopPropagation();
  run();
}

let wasTabbed = false;
addEventListener("pointerdown", () => (wasTabbed = false), { capture: true });
addEventListener("keyup", (event) => (wasTabbed ||= event.key === "Tab"), { capture: true });
addEventListener("keydown", onKey, { capture: true });
// Streamlit does not say when it takes a component off the page.
setInterval(() => active && !active.element.isConnected && active.playback.audio.pause(), WATCH_MS);
