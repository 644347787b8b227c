// Where the repairs are in the whole document, with a lane for each type. A click goes there.

import { h } from "../editor/draw.js";
import { CUT_NAMES } from "./text.js";

const TYPES = ["repetition", "correction", "restart"];
const COLUMNS = 500;
const SNAP_SHARE = 0.015;
const SVG = "http://www.w3.org/2000/svg";

/** @param {Reading} reading @param {(place: number, isRepair: boolean) => void} go */
export function strip(reading, go) {
  const frame = h("div.frame");
  const lanes = TYPES.map((type) => {
    const picture = document.createElementNS(SVG, "svg");
    picture.setAttribute("viewBox", `0 0 ${COLUMNS} 1`);
    picture.setAttribute("preserveAspectRatio", "none");
    const ticks = picture.appendChild(document.createElementNS(SVG, "path"));
    const lane = { type, ticks, places: /** @type {number[]} */ ([]), label: h(`button.legend.as-${type}`), picture };
    picture.classList.add("lane", `as-${type}`);
    picture.onclick = (event) => {
      const { left, width } = picture.getBoundingClientRect();
      const total = reading.shown.byPlace.length;
      const clicked = Math.min(total - 1, Math.floor(((event.clientX - left) / width) * total));
      const nearest = lane.places.reduce((a, b) => (Math.abs(b - clicked) < Math.abs(a - clicked) ? b : a), Infinity);
      const isNear = Math.abs(nearest - clicked) <= SNAP_SHARE * total;
      go(isNear ? nearest : clicked, isNear);
    };
    lane.label.title = `Go to the next ${CUT_NAMES[type]}`;
    lane.label.onclick = () => {
      const next = lane.places.find((place) => place > (reading.span?.[1] ?? -1)) ?? lane.places[0];
      if (next !== undefined) go(next, true);
    };
    return lane;
  });
  const labels = lanes.map((lane) => lane.label);
  const pictures = lanes.map((lane) => lane.picture);
  const element = h("div.strip", null, h("div.counts", null, labels), h("div.lanes", null, pictures, frame));
  /** @type {object | null} */
  let drawn = null;

  return {
    element,
    update() {
      const { shown } = reading;
      if (shown === drawn) return;
      drawn = shown;
      for (const lane of lanes) lane.places = [];
      for (const { unit, cuts } of shown.units)
        for (const [at, [start, interruption]] of unit.repairs.entries())
          lanes[TYPES.indexOf(unit.types?.[at] ?? cuts[interruption - 1])].places.push(unit.places[start]);
      for (const { type, places, label, ticks } of lanes) {
        places.sort((a, b) => a - b);
        const columns = new Set(places.map((place) => Math.floor((place / shown.byPlace.length) * COLUMNS)));
        ticks.setAttribute("d", [...columns].map((x) => `M${x} 0h1v1h-1z`).join(""));
        label.textContent = `${places.length.toLocaleString("en")} ${CUT_NAMES[type]}${places.length === 1 ? "" : "s"}`;
      }
    },
    /** Frame the part that is on the screen. @param {number} first @param {number} last */
    frame(first, last) {
      const total = reading.shown.byPlace.length;
      frame.style.cssText = `left: ${(100 * first) / total}%; width: ${(100 * (last - first)) / total}%`;
    },
  };
}
