// What a download would lack, shown beside its button: open disputes, and corrections that the format cannot hold.

import { h, refresh } from "./draw.js";

// The server writes the whole file to find out, so it is asked only once the keys have rested.
const REST_MS = 1200;

/** @param {Session} session */
export function downloadWarnings(session) {
  const element = h("div.warnings", { role: "note" });
  let [askedAbout, timer] = ["", 0];

  /** @param {string} format @param {string} suffix */
  async function ask(format, suffix) {
    const state = askedAbout;
    const response = await session.request("export", { format }).catch(() => null);
    if (state !== askedAbout) return;
    const [, ...warnings] = decodeURIComponent(response?.headers.get("X-Summary") ?? "").split("\n");
    refresh(element, warnings, () => warnings.map((text) => h("div", null, `As ${suffix}: ${text}`)));
  }

  function update() {
    const state = `${session.revision} ${session.standing}`;
    if (session.compact || state === askedAbout) return;
    askedAbout = state;
    clearTimeout(timer);
    const [format, suffix, loses] = session.about.formats[session.about.formats.length - 1];
    const mayLack = (format !== "dff" && loses) || session.entries.some((entry) => entry.origin === "disputed");
    if (mayLack) timer = setTimeout(() => element.isConnected && ask(format, suffix), REST_MS);
    else refresh(element, [], () => null);
  }

  return { element, update };
}
