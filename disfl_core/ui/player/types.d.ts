// The shapes that the player and the server exchange. Only `tsc` reads this file.

/** A start and an end, in seconds. */
type Stretch = [start: number, end: number];
/** The places of a first and a last word. */
type Places = [first: number, last: number];
type Timeline = { finest: "words" | "turns" | "none"; stretches: (Stretch | null)[]; is_exact: boolean[] };
type Sound = Timeline & { name: string; seconds: number; version: string };
type SoundState = {
  may_change: boolean;
  preparing: { name: string; done: number; failure: string } | null;
  sound: Sound | null;
};
/** What the person is looking at. */
type Present = { units: Entry[]; cursor: number; selection: Places | null; repair: Places | null };
/** What the player needs of the view that it stands in. */
type Host = {
  /** Whether Space plays on through the document, and not just the unit. */
  flows: boolean;
  /** The document is 0 while it is not stored. */
  access(): { document: number; token: string };
  store(): Promise<void>;
  present(): Present;
  unitAt(place: number): Entry | undefined;
  cutPlaces(): Set<number>;
  /** Told which words are being spoken. */
  spoken(words: Places | null): void;
  /** Told where playing on was paused. */
  paused(place: number): void;
};
