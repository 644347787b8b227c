// The keys, and a short guide to the markup.

import { GROUPS, press } from "./commands.js";
import { h, unitLine } from "./draw.js";

/** @param {string} text @param {Repair[]} repairs @param {Filler[]} fillers */
const example = (text, repairs, fillers = [], ending = "complete") => ({
  words: text.split(" "),
  repairs,
  fillers,
  ending,
});

/** @type {[string, string, Labels][]} */
const GUIDE = [
  [
    "Repetition",
    "The same words again. On the first “the”, press r.",
    example("take the the early train", [[1, 2, 3]]),
  ],
  [
    "Correction",
    "Other words replace the first ones. Fillers straight after + are the interregnum.",
    example("meet on Thursday, I mean, on Friday", [[1, 3, 7]], [[3, 5, "E"]]),
  ],
  [
    "Restart",
    "Nothing replaces the words. Press [ on the first, then + and ] on the last.",
    example("we could, is it raining?", [[0, 2, 2]]),
  ],
  [
    "Chain",
    "Several attempts nest to the left. Press r on each one but the last.",
    example("I I I agree", [
      [0, 2, 3],
      [0, 1, 2],
    ]),
  ],
  [
    "Fillers",
    "{F} is a pause such as uh, {D} a marker such as well, and {C} the conjunction that opens a unit.",
    example(
      "and well, uh, it works",
      [],
      [
        [0, 1, "C"],
        [1, 2, "D"],
        [2, 3, "F"],
      ],
    ),
  ],
  [
    "Abandoned",
    "A unit that the speaker never finishes is not a repair. Press -.",
    example("I thought that maybe", [], [], "abandoned"),
  ],
];

/** @param {Session} session */
export function help(session) {
  const keys = Object.entries(GROUPS).map(([name, commands]) =>
    h(
      "section",
      null,
      h("h4", null, name),
      commands.map((command) =>
        h(
          "div.key",
          null,
          h(
            "span",
            null,
            (command.shown ?? [command.keys[0]]).map((key) => h("kbd", null, key)),
          ),
          command.does,
        ),
      ),
    ),
  );
  const guide = GUIDE.map(([name, text, unit]) =>
    h("div", null, h("h4", null, name), unitLine(unit), h("p", null, text)),
  );
  const element = h(
    "div.help",
    { role: "region", ariaLabel: "Keys and guide" },
    h(
      "header",
      null,
      h("h3", null, "Keys"),
      h("small", null, "With the mouse: drag to select, drag [ + ] to move them, double-click to correct a word."),
      h("button", { onclick: () => press(session, "?") }, "Close"),
    ),
    h("div.keys", null, keys),
    h("h3", null, "Guide"),
    h("div.guide", null, guide),
  );
  return { element, update: () => (element.hidden = !session.helpOpen) };
}
