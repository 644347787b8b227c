"""CoNLL-U: a sentence is a unit, and the subtree under a `reparandum` arc is a reparandum."""

from collections import defaultdict
from pathlib import PurePath

import conllu
from conllu.exceptions import ParseException

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import BOM, decode
from disfl_core.transcript import Repair, Source, Transcript, Unit


def read(data: bytes, file: str) -> list[Transcript]:
    text, encoding = decode(data, file)
    try:
        sentences = conllu.parse("\n".join(text.removeprefix(BOM).splitlines()))
    except ParseException as error:
        raise DisflError(f"{file}: this is not CoNLL-U ({error})") from error
    units = [unit for unit in map(_unit, sentences) if unit.words]
    return [Transcript.of_units(PurePath(file).stem, units, Source("conllu", data, encoding))]


def _words(sentence: conllu.TokenList) -> tuple[list[str], dict[int, int]]:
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
            form = "_".join(token["form"].split())
            if glued and token.get("upos") == "PUNCT" and not form.startswith("-"):
                words[-1] += form
            else:
                words.append(form)
            covered = number[2] if isinstance(number, tuple) else number
            glued = (token.get("misc") or {}).get("SpaceAfter") == "No"
        if isinstance(number, int) and token.get("upos") != "PUNCT":
            word_of[number] = len(words) - 1
    return words, word_of


def _unit(sentence: conllu.TokenList) -> Unit:
    words, word_of = _words(sentence)
    tokens = [token for token in sentence if isinstance(token["id"], int)]
    children = defaultdict(list)
    for token in tokens:
        children[token.get("head")].append(token["id"])
    repairs = []
    for token in tokens:
        if token.get("deprel") == "reparandum":
            subtree = [token["id"]]
            for number in subtree:
                subtree += [child for child in children[number] if child != token["id"]]
            inside = sorted({word_of[number] for number in subtree if number in word_of})
            runs = [index for index in inside if index - 1 not in inside]
            for start in runs:
                stop = next(index for index in range(start, len(words) + 1) if index not in inside)
                repairs.append(Repair(start, stop, stop))
    unit = Unit.of(words, speaker=sentence.metadata.get("speaker") or "A")
    return unit.annotated(set(repairs))
