// The shapes that the scripts and the server exchange. Only `tsc` reads this file.

/** [start, interruption, end], as half-open indexes into a unit's words. */
type Repair = number[];
type Filler = [start: number, end: number, kind: string];
type Labels = { words: string[]; repairs: Repair[]; fillers: Filler[]; ending: string };
type Entry = Labels & {
  id: number;
  places: number[];
  speaker: string;
  problems: [file: string, line: number, message: string][];
  confirmed: boolean;
  flagged: boolean;
  comment: string;
  by?: string;
  /** Who made the labels of an unconfirmed unit, or "disputed". */
  origin?: string;
  /** Each repair's type, which only the server works out. */
  types?: string[] | null;
};
type Mark = { symbol: string; order: number[]; repair?: number; edge?: number };
type Change = { id: number; person: string; action: string; conflict: boolean; at: string; after: Entry[] };
type Doubt = { document: number; name: string; id: number; place: number; reasons: string[]; predicted: Labels };
type About = {
  person: string;
  blind: boolean;
  suggested_by: string | null;
  speakers: string[];
  formats: [name: string, suffix: string, loses: string][];
};
type View = {
  revision: number;
  standing?: string;
  error?: string;
  about?: About;
  entries?: Entry[];
  removed?: number[];
  escapes?: [string, string][];
  conflicts?: Change[];
};
type Answer = { outcomes: { status: "stored" | "conflict" | "refused"; reason: string }[]; view: View };
type EditFields = { before?: Entry[]; after?: Entry[]; restores?: [number, string]; settles?: number };
type NewEdit = EditFields & { document: number; layer: string; action: string };
/** As it waits in the browser's storage, where a released editor may have left it. */
type Edit = NewEdit & { owner: string; token: string; client: string; seq: number; at: number };
/** An edit that the server would not store, kept until its author has seen why. */
type Refused = { key: string; owner: string; action: string; reason: string; after?: Entry[] };
/** What the outbox needs of an open editor. */
type Watcher = {
  owner: string;
  token: string;
  view(): object;
  receive(answer: Answer, sent: Edit[]): void;
  shutOut(reason: string): void;
  changed(): void;
};
type PageData = {
  owner: string;
  token: string;
  document: number;
  layer: string;
  place: number | null;
  jump: string | null;
  next: number | null;
  model: string;
  standing: string;
  compact: boolean;
};
type Session = import("./session.js").Session;
type Step = { action: string; before: Entry[]; after: Entry[] };
type Prompt = { label: string; value: string; hint: string; submit(text: string): void };
type Command = {
  keys: string[];
  shown?: string[];
  does: string;
  button?: string;
  run(session: Session, key: string): void;
};
type Child = Node | string | number | boolean | null | undefined | Child[];
