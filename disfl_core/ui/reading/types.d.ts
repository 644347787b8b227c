// The shapes that the document view and the server exchange. Only `tsc` reads this file.

type CutKinds = { keep_pauses: boolean; drop_markers: boolean };
type Cutting = CutKinds & { caution: string; keep_false_starts: boolean };
type ReadingData = {
  owner: string;
  token: string;
  draft: string;
  /** The same after a reload. */
  identity: string;
  mode: "Verbatim" | "Marked" | "Clean";
  cutting: Cutting;
  /** Changes when the page has given the document a recording. */
  recording: string;
};
type Home = { document: number; layer: string; project: string };
type Paragraph = [first: number, speaker: string, start: number | null];
type Read = {
  home: Home | null;
  revision: number;
  variants: [id: number, repairs: Repair[], types: string[]][];
  doubts: Places[];
  mends?: Record<number, string>;
  entries?: Entry[];
  paragraphs?: Paragraph[];
  unspaced?: number[];
  percents?: Record<number, number>;
};
/** A stored unit under the chosen cutting. For each word, `cuts` has a repair's type, "filler" or nothing. */
type ShownUnit = { entry: Entry; types: Entry["types"]; unit: Entry; cuts: string[] };
type Reading = import("./reading.js").Reading;
