"""Labels and corrections written into a CHAT file where it stands. All that they do not touch stays as typed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise

from disfl_core.formats.changes import Edit, Labelled, edited_text, labels_by_place, removal, suggested_places
from disfl_core.formats.chat.new_file import MARKS, token
from disfl_core.formats.chat.parser import Utterance, utterances
from disfl_core.formats.chat.spelling import language_code
from disfl_core.formats.decoding import newline_of
from disfl_core.transcript import Transcript

_INTERRUPTED, _TRAILS_OFF, _RESUMES = "+/.", "+...", "+, "


class _Rewriting:
    """One utterance, with its words as they were read and, unless they are deleted, as they are now."""

    def __init__(
        self,
        utterance: Utterance,
        first: int,
        old: Mapping[int, Labelled],
        new: Mapping[int, Labelled],
        text: str,
        language: str,
    ) -> None:
        self.utterance, self.words, self.first, self.text, self.language = (
            utterance,
            utterance.words,
            first,
            text,
            language,
        )
        self.old = [old[first + at] for at in range(len(self.words))]
        self.new = {at: new[first + at] for at in range(len(self.words)) if first + at in new}
        self.marked: set[int] = set()
        self.removed_groups: set[int] = set()

    def is_changed(self, indexes: range) -> bool:
        return any(self.new.get(at) != self.old[at] for at in indexes)

    def _groups(self, at: int) -> list[int]:
        return [group for group in self.words[at].groups if group not in self.removed_groups]

    def old_retraces(self, may_remove: bool) -> Iterator[Edit]:
        for first, stop, mark, _, angles in self.utterance.retraces:
            live = [at for at in range(first, stop) if at in self.new]
            now = [self.new[at] for at in live]
            is_as_read = all(self.new[at].reparandum == self.old[at].reparandum for at in live)
            is_whole = live and {one.reparandum for one in now} == {(self.first + live[0], self.first + live[-1])}
            if may_remove and not (live and (is_as_read or is_whole)):
                self.removed_groups.update(angle[0] for angle in angles)
                yield removal(self.text, *mark)
                yield from ((*angle, "") for angle in angles)
                continue
            self.marked.update(range(first, stop))
            if may_remove and now[-1].type and now[-1].type != self.old[live[-1]].type:
                yield *mark, MARKS[now[-1].type]

    def new_retraces(self) -> Iterator[Edit]:
        def run_of(at: int) -> tuple:
            return None if at in self.marked else self.new[at].reparandum, self._groups(at)

        for (reparandum, _), group in groupby(self.new, run_of):
            run = list(group)
            # A fragment needs no mark.
            if reparandum and not all(self.words[at].always_edited for at in run):
                first, last, mark = self.words[run[0]], self.words[run[-1]], MARKS[self.new[run[-1]].type or "restart"]
                if first.span == last.span and " " not in self.new[run[0]].text:
                    yield last.codes_end, last.codes_end, f" {mark}"
                else:
                    yield from ((first.span[0], first.span[0], "<"), (last.codes_end, last.codes_end, f"> {mark}"))

    def _token(self, at: int, now: Labelled | None) -> str:
        return token(now, self.first + at, self.language) if now else ""

    def tokens(self) -> Iterator[Edit]:
        by_span = defaultdict(list)
        for at, word in enumerate(self.words):
            by_span[word.span].append(at)
        for (start, end), indexes in by_span.items():
            old, new = (
                [self._token(at, found(at)) for at in indexes] for found in (self.old.__getitem__, self.new.get)
            )
            last = self.words[indexes[-1]]
            if old != new and any(new):
                yield start, last.codes_end if "[= " in old[-1] else end, " ".join(filter(None, new))
            elif old != new:  # its gloss and its codes go with it, but a group cannot be left empty
                is_alone = bool(self._groups(indexes[0])) and not any(
                    self._groups(indexes[0])[-1] in self._groups(at) for at in self.new
                )
                is_last = is_alone and self.text[last.codes_end :].lstrip(" ").startswith(">")
                yield (
                    (start, last.codes_end, "0")
                    if is_last or (not self.new and indexes[0] == 0)
                    else removal(self.text, start, last.codes_end)
                )

    def commas(self) -> Iterator[Edit]:
        for at, word in enumerate(self.words):
            now = self.new.get(at)
            is_wanted = now is not None and now.text.endswith((",", ";")) and not now.ending
            if word.comma and not is_wanted and now != self.old[at]:
                yield removal(self.text, *word.comma)
            elif is_wanted and now and not word.comma and not now.reparandum and now.text != self.old[at].text:
                yield word.codes_end, word.codes_end, " ,"

    def boundaries(self) -> Iterator[Edit]:
        """A unit that goes on in its speaker's next utterance is interrupted and resumed."""
        if not self.new:
            return
        utterance, first, last = self.utterance, self.new[min(self.new)], self.new[max(self.new)]
        if first.opens_unit != self.old[0].opens_unit:
            if first.opens_unit and utterance.resumes:
                yield removal(self.text, *utterance.resumes)
            elif not first.opens_unit and not utterance.resumes:
                yield utterance.body, utterance.body, _RESUMES
        for at, following in pairwise(self.new):
            opened = self._groups(following)
            if (
                self.new[at].ending
                and not {*opened} & {*self._groups(at)}
                and self.words[at].span != self.words[following].span
            ):
                start = min([*opened, self.words[following].span[0]])
                yield (
                    start,
                    start,
                    f"{self.new[at].terminator(_TRAILS_OFF)}{newline_of(self.text)}*{utterance.speaker}:\t",
                )
        was, now = (one.terminator(_TRAILS_OFF) if one.ending else _INTERRUPTED for one in (self.old[-1], last))
        if was != now and not (now == _INTERRUPTED and was == _TRAILS_OFF):
            yield *utterance.terminator_span, now if utterance.terminator else f" {now}"


def _rewritings(text: str, old: Transcript, new: Transcript) -> Iterator[tuple[_Rewriting, bool]]:
    """The utterances that changed, each with whether a person changed it."""
    before, after, suggested = labels_by_place(old.units), labels_by_place(new.units), suggested_places(new.units)
    language, first = language_code(old.language), 0
    for utterance in utterances(text, new.name, language):
        rewriting = _Rewriting(utterance, first, before, after, text, language)
        if utterance.offset >= 0 and rewriting.is_changed(range(len(utterance.words))):
            yield rewriting, not suggested.issuperset(first + at for at in rewriting.new) or not rewriting.new
        first += len(utterance.words)


def written_out(text: str, old: Transcript, new: Transcript) -> str:
    """With a token for each word of a corrected ``[x 2]`` or ``↫b↫ball``."""
    changed = (one for one, by_person in _rewritings(text, old, new) if by_person)
    return edited_text(
        text, (edit for one in changed for words, edit in one.utterance.shorthands if one.is_changed(words))
    )


def rewritten(text: str, old: Transcript, new: Transcript) -> str:
    """`old` is what the text is read as."""
    edits: list[Edit] = []
    for one, by_person in _rewritings(text, old, new):
        edits += one.old_retraces(by_person)
        edits += (
            [*one.boundaries(), *one.new_retraces(), *one.tokens(), *one.commas()] if by_person else one.new_retraces()
        )
    return edited_text(text, edits)
