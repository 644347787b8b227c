// The flowing text. Far from the screen it is plain, which is quick to draw and can still be searched.

import { h, speakerTag } from "../editor/draw.js";
import { clock } from "../player/times.js";

const BLOCK_WORDS = 500;
const NEAR = "900px 0px";
const [WORDS_A_LINE, LINE_PIXELS, GAP_PIXELS] = [14, 29, 12];
/** @type {Record<string, string>} */
export const CUT_NAMES = {
  repetition: "repetition",
  correction: "correction",
  restart: "false start",
  filler: "filler",
};

/** @typedef {{element: HTMLElement, isRich: boolean, parts: Part[]}} Block */
/** @typedef {{first: number, end: number, row: HTMLElement, body: HTMLElement, block: Block}} Part */

/** @param {Reading} reading */
export function flowingText(reading) {
  const element = h("div.sheet", { tabIndex: 0, role: "document", ariaLabel: "Transcript" });
  /** @type {Part[]} */ let parts = [];
  /** @type {Map<Element, Block>} */ const blocks = new Map();
  /** By place. @type {(HTMLElement | undefined)[]} */ let words = [];
  /** @type {Map<string, {places: Places | null, marked: HTMLElement[]}>} */ const marks = new Map();
  /** @type {{paragraphs?: Paragraph[], byPlace: ShownUnit[], mode: string, mends?: object}} */
  let drawn = { byPlace: [], mode: "" };

  const nearby = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) if (isIntersecting) enrich(blocks.get(target));
      repaint();
    },
    { root: element, rootMargin: NEAR },
  );

  /** Each word that the mode shows, with the space that follows it.
   * @param {Part} part */
  function wordsOf({ first, end }) {
    const [{ byPlace }, { mode }] = [reading.shown, reading.data];
    const found = [];
    for (let place = first, at = 0; place < end; place++) {
      const shown = byPlace[place];
      if (!shown) continue;
      const { places, words } = shown.unit;
      if (places[at] !== place) at = places.indexOf(place);
      for (const own = at; places[at] === place; at++) {
        const cut = mode === "Verbatim" ? "" : shown.cuts[at];
        const typed = reading.unspaced.has(place) && places[at + 1] !== place ? words[at] : `${words[at]} `;
        const mended = mode === "Clean" ? reading.mends[place] : undefined;
        if (mode !== "Clean" || !(cut || mended === "" || (mended && at > own)))
          found.push({ place, cut, text: mended ?? typed });
      }
    }
    return found;
  }

  /** @param {Part} part */
  function drawPart(part) {
    const found = wordsOf(part);
    part.row.hidden = !found.length;
    if (!part.block.isRich) return part.body.replaceChildren(found.map((word) => word.text).join(""));
    words.fill(undefined, part.first, part.end);
    const nodes = found.flatMap(({ place, cut, text }, at) => {
      // The line through a cut runs on across its spaces.
      const own = cut && found[at + 1]?.cut === cut ? text : text.trimEnd();
      const word = h(cut ? `span.w.cut.as-${cut}` : "span.w", { dataset: { place } }, own);
      if (cut) word.title = `Restore this ${CUT_NAMES[cut]}`;
      words[place] = word;
      return [word, text.slice(own.length)];
    });
    part.body.replaceChildren(...nodes);
  }

  /** @param {Block | undefined} block */
  function enrich(block) {
    if (!block || block.isRich) return;
    block.isRich = true;
    block.parts.forEach(drawPart);
  }

  function build() {
    const { paragraphs } = reading;
    const speakers = [...new Set(paragraphs.map(([, speaker]) => speaker))];
    const total = reading.shown.byPlace.length;
    nearby.disconnect();
    blocks.clear();
    words = Array(total);
    /** @type {Block | undefined} */
    let block;
    parts = paragraphs.map(([first, speaker, start], at) => {
      if (!block || first - block.parts[0].first >= BLOCK_WORDS) {
        block = { element: h("div.block"), isRich: false, parts: [] };
        blocks.set(block.element, block);
      }
      const isNew = speakers.length > 1 && speaker !== paragraphs[at - 1]?.[1];
      const time = start !== null && h("span.at", { dataset: { from: first } }, clock(start));
      const body = h("p", { dir: "auto" });
      const row = h("div.passage", null, h("div.gutter", null, isNew && speakerTag(speaker, speakers), time), body);
      const part = { first, end: paragraphs[at + 1]?.[0] ?? total, row, body, block };
      block.element.append(row);
      block.parts.push(part);
      return part;
    });
    for (const { element, parts } of blocks.values()) {
      const lines = parts.reduce((sum, { first, end }) => sum + Math.ceil((end - first) / WORDS_A_LINE), 0);
      element.style.containIntrinsicHeight = `auto ${lines * LINE_PIXELS + parts.length * GAP_PIXELS}px`;
      nearby.observe(element);
    }
    element.classList.toggle("bare", speakers.length < 2 && paragraphs.every(([, , start]) => start === null));
    element.replaceChildren(...blocks.keys());
    parts[0].block.isRich = true;
  }

  /** @param {string} name @param {Places | null} places */
  function mark(name, places) {
    for (const word of marks.get(name)?.marked ?? []) word.classList.remove(name);
    const marked = places ? words.slice(places[0], places[1] + 1).filter((word) => word !== undefined) : [];
    for (const word of marked) word.classList.add(name);
    marks.set(name, { places, marked });
  }

  function repaint() {
    for (const [name, { places }] of marks) mark(name, places);
  }

  /** @param {number} place */
  const partAt = (place) => parts.findLast(({ first }) => first <= place) ?? parts[0];

  return {
    element,
    mark,
    /** @param {number} place */
    wordAt: (place) => words[place],
    update() {
      const [{ byPlace }, { mode }, { paragraphs, mends }] = [reading.shown, reading.data, reading];
      if (paragraphs !== drawn.paragraphs) build();
      const isAllNew = paragraphs !== drawn.paragraphs || mode !== drawn.mode || mends !== drawn.mends;
      /** @param {Part} part */
      const isChanged = ({ first, end }) => {
        for (let place = first; place < end; place++) if (byPlace[place] !== drawn.byPlace[place]) return true;
        return false;
      };
      if (isAllNew) {
        // Observing anew reports the blocks that are near, and only those need their words again.
        const top = element.scrollTop;
        for (const block of blocks.values()) {
          if (!block.isRich || Math.abs(block.element.offsetTop - top) < 4 * element.clientHeight) continue;
          block.isRich = false;
          nearby.unobserve(block.element);
          nearby.observe(block.element);
        }
        words.fill(undefined);
      }
      if (isAllNew || byPlace !== drawn.byPlace)
        for (const part of isAllNew ? parts : parts.filter(isChanged)) drawPart(part);
      drawn = { paragraphs, byPlace, mode, mends };
      repaint();
    },
    /** Scroll to a word, unless it is well in view. @param {number} place */
    reveal(place, atTop = false) {
      const part = partAt(place);
      enrich(part.block);
      repaint();
      const scroll = () => {
        const target = words[place] ?? (part.row.hidden ? part.block.element : part.row);
        const offset = target.getBoundingClientRect().top - element.getBoundingClientRect().top;
        if (atTop) element.scrollTop += offset - GAP_PIXELS;
        else if (offset < 8 || offset > element.clientHeight - 80)
          element.scrollTop += offset - element.clientHeight / 3;
      };
      scroll();
      const isBelowTheWindow = (words[place]?.getBoundingClientRect().bottom ?? 0) > innerHeight - 2 * LINE_PIXELS;
      if (isBelowTheWindow && !atTop) element.scrollIntoView({ block: "nearest" });
      // The blocks around it take their real heights only once they are near.
      requestAnimationFrame(() => requestAnimationFrame(scroll));
    },
    /** The paragraph at this share of the way down the visible part. @param {number} share */
    paragraphInView(share) {
      const y = element.scrollTop + share * element.clientHeight;
      const block = [...blocks.values()].findLast((one) => one.element.offsetTop <= y) ?? parts[0].block;
      const inside = y - block.element.offsetTop + GAP_PIXELS;
      return block.parts.findLast(({ row }) => !row.hidden && row.offsetTop <= inside) ?? block.parts[0];
    },
  };
}
