"""What a whitespace-separated word is made of."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise

HAN = "\u3400-\u9fff\U00020000-\U0003134f"
CHINESE_PUNCTUATION = "，。、！？；：」』）…"

UH_AND_UM = frozenset(("uh", "um"))
"""What recognisers and some scoring protocols leave out."""
SURE_PAUSES = UH_AND_UM | {"uhm", "erm", "uhh", "umm", "uhhh", "ummm", "euh", "äh", "ähm", "ehm"}
FILLED_PAUSES = SURE_PAUSES | {"er", "ah", "ahh", "eh", "hm", "hmm", "mm"}
"""Those that are not sure may also be words, answers or units of measure."""

_APOSTROPHES = str.maketrans("’‘ʼ`´‐‑", "'''''--")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_CUT_OFF = re.compile(r"[-‐‑](?![-‐‑])")
_CONTRACTION = re.compile(r".(?:n't|'(?:s|m|d|re|ve|ll))$")
_ASIDE_OPENERS = {"[": "]", "<": ">"}
_LONGEST_ANNOTATION = 8
_BREAK = re.compile(r"[—–…]+|-{2,}|\.{3,}")
_AFTER_HYPHEN = re.compile(r"(?<=[^\W\d_][-‐‑])(?=[^\W\d_])")
_MAY_DIVIDE = re.compile(rf"[-‐‑—–…]\S|\.\.\.\S|[{HAN}]")
# Longer than a word: text that its author has already divided keeps that division.
_UNDIVIDED_CHINESE = re.compile(rf"[{HAN}][{HAN}{CHINESE_PUNCTUATION}]{{4,}}[{HAN}]")
_CHINESE_RUN = re.compile(rf"[{HAN}][{HAN}{CHINESE_PUNCTUATION}]*")
_ADDRESS = re.compile(r"://|www\.|@")


def divided(token: str) -> list[str]:
    """The words of a run of text without spaces, which joined together give it back.

    It is divided after a dash or ellipsis between two words, and after each piece of what may be a stutter.
    """
    if token.isalpha() or not _MAY_DIVIDE.search(token) or _ADDRESS.search(token):
        return [token]
    edges = [0]
    letters = [match.start() for match in _LETTER_OR_DIGIT.finditer(token)]
    for mark in _BREAK.finditer(token):
        next_letter = bisect_left(letters, mark.end())
        if 0 < next_letter < len(letters) and letters[next_letter - 1] >= edges[-1]:
            edges.append(mark.end())
    return [word for start, end in pairwise([*edges, len(token)]) for word in _stutter_pieces(token[start:end])]


def divided_text(tokens: Sequence[str]) -> list[list[str]] | None:
    """The words of each token of a text, or None if each is one word. Chinese words have to be found."""
    text = " ".join(tokens)
    if not _MAY_DIVIDE.search(text):
        return None
    if not _UNDIVIDED_CHINESE.search(text):
        return list(map(divided, tokens))
    return [[word for piece in divided(token) for word in _chinese_words(piece)] for token in tokens]


def _chinese_words(token: str) -> list[str]:
    """Punctuation stays with the word before it."""
    from rjieba import cut

    edges = [0]
    for run in _CHINESE_RUN.finditer(token):
        words = cut(run[0])
        starts = accumulate(map(len, words), initial=run.start())
        edges += [at for at, word in zip(starts, words, strict=False) if at > run.start() and word[0].isalpha()]
    return [token[start:end] for start, end in pairwise([*edges, len(token)])]


def can_join(word: str) -> bool:
    """Whether the next word could follow without a space. A correction may have taken away the dash between them."""
    return not word[-1:].isalnum() or bool(_CHINESE_RUN.match(word[-1]))


def joined(words: Iterable[str], spaces: Iterable[bool]) -> str:
    """The text of words, given whether a space follows each."""
    return "".join(f"{word} " if space else word for word, space in zip(words, spaces, strict=True)).removesuffix(" ")


def _stutter_pieces(word: str) -> list[str]:
    """A piece may be a stutter if it begins the next piece, or the word that the pieces lead up to."""
    pieces = _AFTER_HYPHEN.split(word)
    stems = [plain_form(piece).rstrip("-") for piece in pieces]
    count = 0
    while count + 1 < len(stems) and any(later.startswith(stems[count]) for later in (stems[count + 1], stems[-1])):
        count += 1
    # In "day-to-day" the first piece begins the last, but what lies between is no part of it.
    while count and not stems[count].startswith(stems[count - 1]):
        count -= 1
    return [*pieces[:count], "".join(pieces[count:])]


@lru_cache(maxsize=1 << 17)
def split_punctuation(word: str) -> tuple[str, str, str]:
    """Split into leading punctuation, the word itself and trailing punctuation. A partial word keeps its hyphen."""
    first = _LETTER_OR_DIGIT.search(word)
    last = _LETTER_OR_DIGIT.search(word[::-1])
    if not first or not last:
        return "", "", word
    end = len(word) - last.start()
    while end < len(word) and unicodedata.category(word[end]) in ("Mn", "Mc") and word[end] != "\ufe0f":
        end += 1
    if _CUT_OFF.match(word, end):
        end += 1
    return word[: first.start()], word[first.start() : end], word[end:]


@lru_cache(maxsize=1 << 17)
def plain_form(word: str) -> str:
    """Lower case without the punctuation around it; empty if the word has no letter or digit."""
    return unicodedata.normalize("NFC", split_punctuation(word)[1].lower().translate(_APOSTROPHES))


def is_partial(word: str) -> bool:
    return plain_form(word).endswith("-")


def whole_form(word: str) -> str:
    """The form that is scored and compared; empty for punctuation and partial words."""
    form = plain_form(word)
    return "" if form.endswith("-") else form


def is_same_word(one: str, other: str) -> bool:
    """For plain forms. A cut-off word equals a word that it begins."""
    return one == other or any(a.endswith("-") and b.startswith(a[:-1]) for a, b in ((one, other), (other, one)))


def is_contraction(word: str) -> bool:
    return bool(_CONTRACTION.search(plain_form(word)))


def is_bracketed_pause(word: str) -> bool:
    """Some recognisers write a filled pause as ``[UM]``."""
    lead, _, trail = split_punctuation(word)
    return lead == "[" and trail.startswith("]") and plain_form(word) in SURE_PAUSES


def spoken_indexes(words: tuple[str, ...]) -> list[int]:
    """Indexes of the words that were said: not bare symbols, nor a transcriber's ``[door slams]`` or ``<laughs>``."""
    if all(map(plain_form, words)) and not any(map("".join(words).__contains__, _ASIDE_OPENERS)):
        return list(range(len(words)))
    spoken = []
    skip_to = 0
    for index, word in enumerate(words):
        closer = _ASIDE_OPENERS.get(word[:1])
        if closer and index >= skip_to and not is_bracketed_pause(word):
            reach = words[index : index + _LONGEST_ANNOTATION]
            length = next((count for count, later in enumerate(reach, 1) if closer in later), 0)
            # "[T]hey" is a spoken word with an editor's change in it.
            if length and not _LETTER_OR_DIGIT.search(reach[length - 1].rpartition(closer)[2]):
                skip_to = index + length
        if index >= skip_to and plain_form(word):
            spoken.append(index)
    return spoken


def main_script(words: Iterable[str]) -> str | None:
    """The script of most letters near the start of a text, by the first word of their Unicode names."""
    scripts: Counter[str] = Counter()
    for letter, count in Counter(islice(filter(str.isalpha, chain.from_iterable(words)), 20_000)).items():
        scripts[unicodedata.name(letter, "unknown").split()[0]] += count
    return scripts.most_common(1)[0][0].title().replace("Cjk", "Chinese") if scripts else None


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
