"""What a labelled corpus holds, as tables. Words are counted as spoken, in lower case and without punctuation."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import pandas as pd

from disfl_core.errors import DisflError
from disfl_core.formats.archives import zipped
from disfl_core.formats.tables.delimited import guarded
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import FILLER_NAMES, REPAIR_TYPES, RepairType, Transcript, Unit
from disfl_core.transcript.gold import usable_as_gold
from disfl_core.transcript.words import plain_form, spoken_indexes

_DISFLUENT_FILLERS = ("F", "E", "D")
_COUNTS = ["units", "words", "edited_words", "repairs", *(f"{kind}s" for kind in REPAIR_TYPES), "filled_pauses"]


@dataclass(frozen=True)
class Description:
    """Every share is a percentage. `labels` says where the labels came from, and goes into each exported row."""

    tables: dict[str, pd.DataFrame]
    labels: str
    notes: list[str]

    def csv(self, name: str) -> bytes:
        frame = self.tables[name].assign(labels=self.labels).round(3)
        frame = frame.map(lambda value: guarded(value) if isinstance(value, str) else value)
        return frame.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")

    def zip(self) -> bytes:
        return zipped((f"{name}.csv", self.csv(name)) for name in self.tables)


def copy_distances(unit: Unit) -> Iterator[tuple[RepairType, int | None]]:
    """For each edited word, its type and the number of words between it and its exact copy, or None if it has none.

    A word's copy is the first equal word of its own repair that is not already the copy of an earlier word.
    """
    owners = unit.owners
    for repair, onset, kind in zip(unit.repairs, unit.onsets, unit.repair_types, strict=True):
        unused = defaultdict(list)
        for index in reversed(range(onset, repair.end)):
            unused[unit.words[index]].append(index)
        for index in range(repair.start, repair.interruption):
            if owners[index] == repair:
                copies = unused[unit.words[index]]
                yield kind, copies.pop() - index - 1 if copies else None


class _Tally:
    def __init__(self) -> None:
        self.by_side: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.copies: Counter[tuple[RepairType, int | None]] = Counter()
        self.interregna: Counter[int] = Counter()
        self.fillers: Counter[tuple[str, str]] = Counter()
        self.reparanda: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, unit: Unit, document: str) -> None:
        counts = self.by_side[document, unit.speaker]
        counts["units"] += 1
        counts["words"] += len(unit.words)
        for start, end, filler_kind in unit.fillers:
            counts["filled_pauses"] += filler_kind == "F"
            if filler_kind in _DISFLUENT_FILLERS:
                self.fillers[" ".join(unit.words[start:end]), FILLER_NAMES[filler_kind]] += 1
        if not unit.repairs:
            return
        counts["edited_words"] += sum(unit.edited)
        counts["repairs"] += len(unit.repairs)
        self.copies.update(copy_distances(unit))
        owners = unit.owners
        for repair, onset, kind in zip(unit.repairs, unit.onsets, unit.repair_types, strict=True):
            counts[f"{kind}s"] += 1
            own = [unit.words[at] for at in range(repair.start, repair.interruption) if owners[at] == repair]
            if own:
                self.reparanda[" ".join(own)][f"{kind}s"] += 1
            if kind != "restart":
                self.interregna[onset - repair.interruption] += 1


def describe(
    transcripts: Sequence[Transcript], labels: str = "the files' own", progress: Progress = no_progress
) -> Description:
    # Suggestions can be described, if not scored on.
    usable, notes = usable_as_gold([one.with_origin("imported") for one in transcripts], "score against")
    tally = _Tally()
    for done, transcript in enumerate(usable):
        progress("Counting", done / len(usable))
        for unit in transcript.units:
            if not unit.problems and (spoken := spoken_indexes(unit.words)):
                tally.add(replace(unit, words=tuple(map(plain_form, unit.words))).keeping(spoken), transcript.name)
    if not tally.by_side:
        raise DisflError("there is no well-formed unit with words to count")
    rows = [(*side, *(counts[name] for name in _COUNTS)) for side, counts in tally.by_side.items()]
    sides = pd.DataFrame(rows, columns=["document", "speaker", *_COUNTS])
    named = {one.name: one for one in usable}
    people = {named[document].person(speaker) for document, speaker in tally.by_side}
    details = pd.DataFrame([_details(named[document], speaker) for document, speaker in tally.by_side]).fillna("")
    types = _types(sides, tally)
    sizes = {"documents": [sides["document"].nunique()], "speakers": [len(people)]}
    summary = _with_rates(pd.DataFrame({**sizes, **{name: [sides[name].sum()] for name in _COUNTS}}))
    summary["copied_percent"] = _percent(pd.Series([types["copied_words"].sum()]), summary["edited_words"])
    tables = {
        "summary": summary,
        "types": types,
        "distances": _distances(tally),
        "speakers": _rates(sides.join(details)),
        "documents": _rates(sides.groupby("document", sort=False)[_COUNTS].sum().reset_index()),
        "fillers": _fillers(tally, int(sides["words"].sum())),
        "reparanda": _reparanda(tally),
    }
    return Description(tables, labels, notes)


def _details(transcript: Transcript, speaker: str) -> dict[str, str]:
    details, identity = transcript.participants.get(speaker) or ({}, "")
    return {"person": identity, **details} if identity else details


def _percent(part: pd.Series, whole: pd.Series | int) -> pd.Series:
    return (100 * part / whole).astype(float).fillna(0.0)


def _with_rates(frame: pd.DataFrame) -> pd.DataFrame:
    after_words = list(frame).index("words") + 1
    frame.insert(after_words, "repairs_per_100_words", _percent(frame["repairs"], frame["words"]))
    frame.insert(after_words, "edited_percent", _percent(frame["edited_words"], frame["words"]))
    return frame


def _rates(frame: pd.DataFrame) -> pd.DataFrame:
    return _with_rates(frame).sort_values("edited_percent", ascending=False, kind="stable", ignore_index=True)


def _types(sides: pd.DataFrame, tally: _Tally) -> pd.DataFrame:
    edited: Counter[str] = Counter()
    for (kind, _), times in tally.copies.items():
        edited[kind] += times
    repairs = pd.Series([sides[f"{kind}s"].sum() for kind in REPAIR_TYPES])
    words = pd.Series([edited[kind] for kind in REPAIR_TYPES])
    copied = words - [tally.copies[kind, None] for kind in REPAIR_TYPES]
    return pd.DataFrame(
        {
            "type": REPAIR_TYPES,
            "repairs": repairs,
            "percent_of_repairs": _percent(repairs, repairs.sum()),
            "edited_words": words,
            "percent_of_edited": _percent(words, words.sum()),
            "copied_words": copied,
            "copied_percent": _percent(copied, words),
        }
    )


def _distances(tally: _Tally) -> pd.DataFrame:
    to_copy: Counter[int] = Counter()
    for (_, between), times in tally.copies.items():
        if between is not None:
            to_copy[between] += times
    frame = pd.DataFrame({"words_between": range(max([*to_copy, *tally.interregna], default=-1) + 1)})
    for name, counts in (("copies", to_copy), ("repairs", tally.interregna)):
        frame[name] = pd.Series([counts[between] for between in frame["words_between"]], dtype=int)
        frame[f"{name}_percent"] = _percent(frame[name], counts.total())
        frame[f"{name}_cumulative_percent"] = _percent(frame[name].cumsum(), counts.total())
    return frame


def _fillers(tally: _Tally, words: int) -> pd.DataFrame:
    rows = [(text, kind, times, 1000 * times / words) for (text, kind), times in tally.fillers.most_common()]
    return pd.DataFrame(rows, columns=["filler", "kind", "times", "per_1000_words"])


def _reparanda(tally: _Tally) -> pd.DataFrame:
    kinds = [f"{kind}s" for kind in REPAIR_TYPES]
    rows = [(text, counts.total(), *(counts[kind] for kind in kinds)) for text, counts in tally.reparanda.items()]
    return pd.DataFrame(sorted(rows, key=itemgetter(1), reverse=True), columns=["reparandum", "times", *kinds])
