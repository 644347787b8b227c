// Where a repair ends, by aligning its reparandum with the words after it. This mirrors transcript/brackets.py.

const LONGEST_ALIGNED = 30;
const EXTRA_REPAIR_WORDS = 4;
const [SKIP_COST, SUBSTITUTION_COST, COPY_GAIN] = [0.6, 0.7, 1.5];
// The core is given labelled fillers. An annotator may not have marked them yet.
const PAUSES = new Set(["uh", "um", "er", "erm"]);

/** @param {string} word */
const plain = (word) =>
  word
    .toLowerCase()
    .replace(/[’‘]/g, "'")
    .match(/[\p{L}\p{N}](.*[\p{L}\p{N}\p{M}])?(-(?!-))?/u)?.[0] ?? "";
/** @param {string} form */
const stem = (form) => form.split("'")[0];
/** @param {string} old @param {string} next */
const isCopy = (old, next) => (old.endsWith("-") ? next.startsWith(old.slice(0, -1)) : stem(old) === stem(next));

/** How many of the following words are the cheapest rough copy of the reparandum; 0 for a restart.
 * @param {string[]} reparandum @param {string[]} after @param {boolean} opensUnit */
function repairLength(reparandum, after, opensUnit) {
  const following = after.slice(0, reparandum.length + EXTRA_REPAIR_WORDS);
  const related = reparandum.some((old) => following.some((next) => isCopy(old, next)));
  if (!following.length || (!related && reparandum.length > (opensUnit ? 1 : 2))) return 0;
  let costs = [0, ...following.map((_, at) => SKIP_COST * (at + 1))];
  for (const old of reparandum) {
    const previous = costs;
    costs = [previous[0] + 2 * SKIP_COST];
    for (const [at, next] of following.entries()) {
      const paired = previous[at] + (isCopy(old, next) ? -COPY_GAIN : SUBSTITUTION_COST);
      costs.push(Math.min(paired, previous[at + 1] + 2 * SKIP_COST, costs[at] + SKIP_COST));
    }
  }
  return costs.indexOf(Math.min(...costs.slice(1)), 1);
}

/** @param {Labels} unit @param {number} start @param {number} stop */
export function likeliestEnd({ words, repairs, fillers }, start, stop) {
  const forms = words.map(plain);
  const isFiller = forms.map((form) => PAUSES.has(form));
  for (const [a, b, kind] of fillers) isFiller.fill("FED".includes(kind), a, b);
  // Of several attempts, as in "we, we went", the last is the one that the repair copies.
  let attempt = start;
  for (let at = start + 1; at < stop; at++) {
    if (stem(forms[at]) !== stem(forms[start])) continue;
    const previous = attempt;
    attempt = at;
    while (attempt - 1 > previous && isFiller[attempt - 1] && !isFiller[start]) attempt--;
  }
  const said = forms.slice(attempt, stop).filter((_, at) => !isFiller[attempt + at]);
  const after = [...forms.keys()]
    .slice(stop, stop + 2 * LONGEST_ALIGNED)
    .filter((at) => !repairs.some(([a, b]) => stop <= a && a <= at && at < b) && !(isFiller[at] && said.length));
  const reparandum = (said.length ? said : forms.slice(attempt, stop)).slice(-LONGEST_ALIGNED);
  const length = repairLength(
    reparandum,
    after.map((at) => forms[at]),
    isFiller.slice(0, start).every(Boolean),
  );
  return length ? after[length - 1] + 1 : stop;
}
