"""CoNLL-U: a sentence is a unit, and a word is edited if it lies under a `reparandum` arc."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from conllu import TokenList
from conllu.exceptions import ParseException
from conllu.parser import parse_token_and_metadata

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import lines_of
from disfl_core.formats.verbatim import with_filled_pauses
from disfl_core.transcript import Source, Transcript, Unit
from disfl_core.transcript.brackets import bracketed

_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
# Parsing the columns that we do not use would take most of the time.
_LEFT_AS_TEXT = dict.fromkeys(("xpos", "feats", "deps", "misc"), list.__getitem__)
_HYPHENS = ("-", "‐", "‑")
_SENTENCE_NUMBER = re.compile(r"[-_.]+s?\d+[a-z]*\Z")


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
            try:
                tokens = parse_token_and_metadata(text, _FIELDS, dict(_LEFT_AS_TEXT))
                if any(line.count("\t") >= len(_FIELDS) for line in block if line[0] != "#"):
                    raise ParseException("a line has more than ten columns")
                unit = _unit(tokens)
            except (ParseException, LookupError, TypeError) as error:
                raise DisflError(f"{file}:{number}: this sentence is not CoNLL-U ({error})") from error
            prefix = _SENTENCE_NUMBER.split(tokens.metadata.get("sent_id") or "")
            yield _Sentence(text, unit, tokens.metadata.get("newdoc id"), prefix[0] if prefix[1:] else "")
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


def _forms(sentence: TokenList, under_arc: set[int]) -> Iterator[tuple[str, bool, bool, bool]]:
    """Each token's form, and whether it is punctuation, edited and unspaced. A multiword token is one."""
    covered = 0
    for token in sentence:
        number = token["id"]
        first, last = (number[0], number[2]) if isinstance(number, tuple) else (number, number)
        if (isinstance(number, tuple) and number[1] == ".") or first <= covered:
            continue
        covered, is_mark = last, token["upos"] == "PUNCT"
        is_edited = not is_mark and (
            first in under_arc or (first < last and any(first <= one <= last for one in under_arc))
        )
        yield "_".join(token["form"].split()) or "_", is_mark, is_edited, "SpaceAfter=No" in token.get("misc", "")


def _under_arcs(sentence: TokenList) -> set[int]:
    tokens = [token for token in sentence if isinstance(token["id"], int)]
    found = [token["id"] for token in tokens if token["deprel"].startswith("reparandum")]
    children = defaultdict(list)
    for token in tokens if found else ():
        children[token["head"]].append(token["id"])
    for number in found:
        found += children.pop(number, ())
    return set(found)


def _unit(sentence: TokenList) -> Unit:
    """Punctuation joins the word before it. A compound's hyphen joins the word after it, which is then no stutter."""
    words: list[str] = []
    edited: list[bool] = []
    unspaced: set[int] = set()
    for form, is_mark, is_edited, is_unspaced in _forms(sentence, _under_arcs(sentence)):
        last = len(words) - 1
        if last in unspaced and (words[last] in _HYPHENS or (is_mark and not form.startswith(_HYPHENS))):
            words[last] += form
            edited[last] |= is_edited
            unspaced.discard(last)
        else:
            words.append(form)
            edited.append(is_edited)
        unspaced.update([len(words) - 1] if is_unspaced else [])
    speaker = next(filter(None, map(sentence.metadata.get, ("speaker", "speaker_id", "speaker_name"))), "A")
    unit = replace(Unit.of(words, speaker=speaker), unspaced=frozenset(unspaced))
    return bracketed(with_filled_pauses(unit), edited)
