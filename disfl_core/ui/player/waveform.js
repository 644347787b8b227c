// The sound of the present unit, with its words and repairs on it.

import { h, refresh, roles } from "../editor/draw.js";
import { clock, stretchOf } from "./times.js";

const MARGIN_SECONDS = 0.3;
const BARS = 360;
const SVG = "http://www.w3.org/2000/svg";

/** @param {import("./playback.js").Playback} playback */
export function waveform(playback) {
  const picture = document.createElementNS(SVG, "svg");
  const outline = picture.appendChild(document.createElementNS(SVG, "path"));
  picture.setAttribute("viewBox", `0 -1 ${BARS} 2`);
  picture.setAttribute("preserveAspectRatio", "none");
  const [labels, head, edges] = [h("div.labels"), h("div.playhead"), h("div.edges")];
  const element = h("div.waveform", { role: "img", ariaLabel: "Waveform" }, picture, labels, head, edges);
  /** @type {Stretch} */
  let shown = [0, 1];
  let [drawn, isFetching] = ["", false];
  /** @param {number} time */
  const percent = (time) => (100 * (time - shown[0])) / (shown[1] - shown[0]);

  element.onclick = (event) => {
    const { left, width } = element.getBoundingClientRect();
    const word = /** @type {HTMLElement} */ (event.target).dataset?.start;
    playback.play(word ? Number(word) : shown[0] + ((event.clientX - left) / width) * (shown[1] - shown[0]), shown);
  };

  /** One request at a time, since a held arrow key passes many units. */
  async function fetchPeaks() {
    const wanted = `${playback.state.sound?.version} ${shown}`;
    if (isFetching || drawn === wanted) return;
    isFetching = true;
    /** @type {number[]} */
    const peaks = await playback.request("peaks", { start: shown[0], end: shown[1], count: BARS }).catch(() => []);
    const loudest = Math.max(1500, ...peaks);
    const heights = peaks.map((peak) => Math.max(0.015, (0.95 * peak) / loudest));
    outline.setAttribute("d", heights.map((y, x) => `M${x} ${-y}h.7V${y}h-.7z`).join(""));
    [drawn, isFetching] = [wanted, false];
    fetchPeaks();
  }

  /** Labels take turns on two lines, so that each has the room of two words.
   * @param {Sound} sound @param {Entry[]} units */
  function words(sound, units) {
    const timed = units.flatMap((unit) =>
      roles(unit).flatMap((role, at) => {
        const place = unit.places[at];
        const stretch = sound.is_exact[place] && sound.stretches[place];
        const isPause = unit.fillers.some(([a, b, kind]) => kind === "F" && a <= at && at < b);
        return stretch ? [{ place, stretch, text: unit.words[at], role: role || (isPause ? "interregnum" : "") }] : [];
      }),
    );
    return timed.map(({ place, stretch: [start, end], text, role }, at) => {
      const [left, dataset] = [percent(start), { start, place }];
      const band = h(`div.band.in-${role}`, { dataset, title: text });
      const label = h(`span.label.line${at % 2}.in-${role}`, { dataset, dir: "auto" }, text);
      band.style.cssText = `left: ${left}%; width: ${percent(end) - left}%`;
      label.style.cssText = `left: ${left}%; max-width: ${percent(timed[at + 2]?.stretch[0] ?? shown[1]) - left}%`;
      return [band, label];
    });
  }

  return {
    element,
    /** @param {Sound} sound @param {Entry[]} units */
    update(sound, units) {
      const stretch = stretchOf(
        sound,
        units.flatMap((unit) => unit.places),
      );
      element.hidden = !stretch;
      if (!stretch) return;
      element.classList.toggle("wordless", sound.finest !== "words");
      shown = [Math.max(0, stretch[0] - MARGIN_SECONDS), stretch[1] + MARGIN_SECONDS];
      refresh(labels, [sound, ...units], () => words(sound, units));
      refresh(edges, shown, () => shown.map((time) => h("span", null, clock(time))));
      const [first, last] = playback.spoken ?? [-1, -1];
      for (const label of /** @type {NodeListOf<HTMLElement>} */ (labels.querySelectorAll(".label")))
        label.classList.toggle("spoken", first <= Number(label.dataset.place) && Number(label.dataset.place) <= last);
      fetchPeaks();
    },
    move() {
      head.hidden = !playback.isPlaying;
      head.style.left = `${percent(playback.audio.currentTime)}%`;
    },
  };
}
