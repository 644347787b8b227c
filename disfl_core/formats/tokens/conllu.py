"""CoNLL-U: a sentence is a unit, and a word is edited if it lies under a `reparandum` arc."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from conllu import TokenList
from conllu.exceptions import ParseException
from conllu.parser import parse_token_and_metadata

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import decode_lines
from disfl_core.formats.verbatim import with_filled_pauses
from disfl_core.transcript import Source, Transcript, Unit
from disfl_core.transcript.brackets import bracketed

_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
# Parsing the columns that we do not use would take most of the time.
_LEFT_AS_TEXT = dict.fromkeys(("xpos", "feats", "deps", "misc"), list.__getitem__)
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


def read(data: bytes, file: str) -> list[Transcript]:
    sentences = list(_sentences(decode_lines(data, file)[0], file))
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


def _words(sentence: TokenList) -> tuple[list[str], dict[int, int]]:
    """The words, and the word that each token is in. A multiword token is one word; punctuation joins its neighbour."""
    words: list[str] = []
    word_of: dict[int, int] = {}
    covered = 0
    glued = False
    for token in sentence:
        number = token["id"]
        if isinstance(number, tuple) and number[1] == ".":
            continue
        if isinstance(number, tuple) or number > covered:
            form = "_".join(token["form"].split()) or "_"
            if glued and token["upos"] == "PUNCT" and not form.startswith("-"):
                words[-1] += form
            else:
                words.append(form)
            covered = number[2] if isinstance(number, tuple) else number
            glued = "SpaceAfter=No" in token.get("misc", "")
        if isinstance(number, int) and token["upos"] != "PUNCT":
            word_of[number] = len(words) - 1
    return words, word_of


def _unit(sentence: TokenList) -> Unit:
    words, word_of = _words(sentence)
    tokens = [token for token in sentence if isinstance(token["id"], int)]
    edited = [False] * len(words)
    if under_arc := [token["id"] for token in tokens if token["deprel"].startswith("reparandum")]:
        children = defaultdict(list)
        for token in tokens:
            children[token["head"]].append(token["id"])
        for number in under_arc:
            under_arc += children.pop(number, ())
            if number in word_of:
                edited[word_of[number]] = True
    return bracketed(with_filled_pauses(Unit.of(words, speaker=sentence.metadata.get("speaker") or "A")), edited)
