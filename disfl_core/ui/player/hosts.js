// The player in the editor, and as a component of its own.

import { h } from "../editor/draw.js";
import { cutPlaces } from "../reading/cuts.js";
import { player } from "./player.js";

const USUAL_CUTS = { keep_pauses: false, drop_markers: false };

/** @param {Session} session @param {HTMLElement} card */
export function editorPlayer(session, card) {
  const made = player({
    flows: false,
    access: () => session,
    store: async () => {},
    present() {
      const { places, repairs } = session.unit;
      const [start, end] = session.selection;
      const repair = session.activeRepair ?? repairs[0];
      return {
        units: [session.unit],
        cursor: places[session.cursor],
        selection: end - start > 1 ? [places[start], places[end - 1]] : null,
        repair: repair ? [places[repair[0]], places[repair[2] - 1]] : null,
      };
    },
    unitAt: (place) => session.entries.find((entry) => entry.places.includes(place)),
    cutPlaces: () => cutPlaces(session.entries, USUAL_CUTS),
    spoken(words) {
      for (const word of /** @type {NodeListOf<HTMLElement>} */ (card.querySelectorAll(".words [data-word]"))) {
        const place = session.unit.places[Number(word.dataset.word)];
        word.classList.toggle("spoken", Boolean(words && words[0] <= place && place <= words[1]));
      }
    },
    paused(place) {
      if (session.prompt || session.draft) return;
      session.goToPlace(place);
      session.changed();
    },
  });
  return { element: made.element, update: () => made.update() };
}

/** @typedef {{token: string, document: number, units: Entry[], repair: Places | null}} Shown */
/** @type {{root: HTMLElement, data: Shown, made: ReturnType<typeof player>} | null} */
let alone = null;

/** @param {{parentElement: ShadowRoot, data: Shown}} component */
export function mount({ parentElement, data }) {
  if (alone?.root.parentNode !== parentElement || alone.data.document !== data.document) {
    alone?.root.remove();
    const shown = () => alone?.data ?? data;
    const made = player({
      flows: false,
      access: shown,
      store: async () => {},
      present: () => ({ ...shown(), cursor: shown().units[0].places[0], selection: null }),
      unitAt: (place) => shown().units.find((unit) => unit.places.includes(place)),
      cutPlaces: () => cutPlaces(shown().units, USUAL_CUTS),
      spoken() {},
      paused() {},
    });
    alone = { root: h("div.editor", null, made.element), data, made };
    parentElement.append(alone.root);
  }
  if (alone.data.units[0].id !== data.units[0].id) alone.made.stop();
  alone.data = data;
  alone.made.update();
}
