"""CoNLL-U: a sentence is a unit, and a word is edited if it lies under a `reparandum` arc."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import lines_of
from disfl_core.formats.verbatim import with_filled_pauses
from disfl_core.transcript import Source, Transcript, Unit
from disfl_core.transcript.brackets import bracketed

_COLUMNS = 10
_NUMBER = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_HYPHENS = ("-", "‐", "‑")
_SENTENCE_NUMBER = re.compile(r"[-_.]+s?\d+[a-z]*\Z")


class _Token(NamedTuple):
    first: int
    last: int
    """Greater only for a multiword token."""
    form: str
    is_mark: bool
    head: str
    is_reparandum: bool
    is_unspaced: bool


def _tokens(block: Sequence[str]) -> Iterator[_Token]:
    """Without the empty nodes, which nobody said."""
    for line in block:
        if line[0] != "#":
            cells = line.strip().split("\t") if "\t" in line else re.split(" {2,}", line.strip())
            if not 8 <= len(cells) <= _COLUMNS or not (number := _NUMBER.fullmatch(cells[0])):
                raise ValueError(f"a line needs a number and {_COLUMNS} columns, unlike {line[:40]!r}")
            if number[2] != ".":
                span, form = (int(number[1]), int(number[3] or number[1])), "_".join(cells[1].split()) or "_"
                is_reparandum = cells[7].startswith("reparandum")
                yield _Token(*span, form, cells[3] == "PUNCT", cells[6], is_reparandum, "SpaceAfter=No" in cells[-1])


class _Sentence(NamedTuple):
    text: str
    unit: Unit
    new_document: str | None
    id_prefix: str


def _sentences(lines: Sequence[str], file: str) -> Iterator[_Sentence]:
    number = 1
    for is_sentence, group in groupby(lines, key=lambda line: bool(line.strip())):
        block = list(group)
        if is_sentence:
            text = "\n".join(block)
            comments = (line[1:].partition("=") for line in block if line[0] == "#")
            facts = {key.strip(): value.strip() for key, _, value in comments}
            speaker = next(filter(None, map(facts.get, ("speaker", "speaker_id", "speaker_name"))), "A")
            try:
                unit = _unit(list(_tokens(block)), speaker)
            except ValueError as error:
                raise DisflError(f"{file}:{number}: this sentence is not CoNLL-U ({error})") from error
            prefix = _SENTENCE_NUMBER.split(facts.get("sent_id", ""))
            yield _Sentence(text, unit, facts.get("newdoc id"), prefix[0] if prefix[1:] else "")
        number += len(block)


def _document_names(sentences: Sequence[_Sentence], stem: str) -> list[str]:
    """By `newdoc id`, or else by what stands before the number in `sent_id`."""
    if any(sentence.new_document for sentence in sentences):
        names = [stem]
        for sentence in sentences:
            names.append(sentence.new_document or names[-1])
        return names[1:]
    prefixes = [sentence.id_prefix for sentence in sentences]
    names_documents = all(prefixes) and 1 < len(set(prefixes)) < len(prefixes)
    return prefixes if names_documents else [stem] * len(sentences)


def read(source: Source, file: str) -> list[Transcript]:
    sentences = list(_sentences(lines_of(source), file))
    documents = defaultdict(list)
    for name, sentence in zip(_document_names(sentences, PurePath(file).stem), sentences, strict=True):
        documents[name].append(sentence)
    return [
        Transcript.of_units(
            name,
            (sentence.unit for sentence in group if sentence.unit.words),
            Source("conllu", "".join(f"{sentence.text}\n\n" for sentence in group).encode()),
        )
        for name, group in documents.items()
    ]


def _edited_numbers(tokens: Sequence[_Token]) -> set[int]:
    found = [token.first for token in tokens if token.is_reparandum]
    children = defaultdict(list)
    for token in tokens if found else ():
        children[token.head].append(token.first)
    for number in found:
        found += children.pop(str(number), ())
    return set(found) - {token.first for token in tokens if token.is_mark}


def _unit(tokens: Sequence[_Token], speaker: str) -> Unit:
    """Punctuation joins the word before it. A compound's hyphen joins the word after it, which is then no stutter."""
    words: list[str] = []
    edited: list[bool] = []
    unspaced: set[int] = set()
    under_arc, covered_from, covered = _edited_numbers(tokens), 1, 0
    for first, end, form, is_mark, _, _, is_unspaced in tokens:
        if first == end and covered_from <= first <= covered:
            continue
        covered_from, covered = (first, end) if first < end else (1, 0)
        last = len(words) - 1
        is_edited = first in under_arc or (first < end and any(first <= one <= end for one in under_arc))
        if last in unspaced and (words[last] in _HYPHENS or (is_mark and not form.startswith(_HYPHENS))):
            words[last] += form
            edited[last] |= is_edited
            unspaced.discard(last)
        else:
            words.append(form)
            edited.append(is_edited)
        if is_unspaced:
            unspaced.add(len(words) - 1)
    unit = Unit(tuple(words), tuple(range(len(words))), speaker, unspaced=frozenset(unspaced))
    return bracketed(with_filled_pauses(unit), edited)
