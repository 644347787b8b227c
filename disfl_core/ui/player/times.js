// From words to times and back, as pure functions.

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const rest = String(whole % 60).padStart(2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** The time that these words take, or null if none of them has any.
 * @param {Timeline} timeline @param {number[]} places @returns {Stretch | null} */
export function stretchOf({ stretches }, places) {
  let [start, end] = [Infinity, -Infinity];
  for (const place of places) {
    const own = stretches[place];
    if (own) [start, end] = [Math.min(start, own[0]), Math.max(end, own[1])];
  }
  return start <= end ? [start, end] : null;
}

/** @typedef {{start: number, end: number, words: Places}} Spoken */

/** Each run of words that share their times, by its start.
 * @param {Timeline} timeline */
export function spokenOrder({ stretches }) {
  /** @type {Spoken[]} */
  const runs = [];
  for (const [place, own] of stretches.entries()) {
    const last = runs.at(-1);
    if (own && last?.start === own[0] && last.end === own[1] && last.words[1] === place - 1) last.words[1] = place;
    else if (own) runs.push({ start: own[0], end: own[1], words: [place, place] });
  }
  return runs.sort((a, b) => a.start - b.start);
}

/** The index of the last item that starts at or before a time, or -1.
 * @param {{start: number}[]} items @param {number} time */
export function lastBefore(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].start <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The times to jump over. They never take in any part of a word that stays, whoever says it.
 * @param {Timeline} timeline @param {Spoken[]} order @param {Set<number>} cut */
export function skips({ is_exact }, order, cut) {
  /** @type {{start: number, end: number}[]} */
  const found = [];
  let [keptUntil, isOpen] = [0, false];
  for (const { start, end, words } of order) {
    let goes = is_exact[words[0]];
    for (let place = words[0]; goes && place <= words[1]; place++) goes = cut.has(place);
    const last = found[found.length - 1];
    if (goes && isOpen) last.end = Math.max(last.end, end);
    else if (goes) found.push({ start: Math.max(start, keptUntil), end });
    else {
      if (isOpen) last.end = Math.min(last.end, start);
      keptUntil = Math.max(keptUntil, end);
    }
    isOpen = goes;
  }
  return found.filter(({ start, end }) => start < end);
}
