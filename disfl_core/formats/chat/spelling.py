"""Words as CHAT allows them: without digits, and without the symbols that are its codes."""

import re
from contextlib import suppress
from functools import lru_cache

from disfl_core.transcript.words import is_partial, split_punctuation

NOT_IN_A_WORD = re.compile(r"[^\w'\u0300-\u036f\u0900-\u0e4e-]+")
_NUMERAL = re.compile(r"(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(?P<fraction>\d+)|(?P<ordinal>st|nd|rd|th)\b)?")
_LONGEST_NUMBER = 12
_CODES = dict(
    pair.split(":")
    for pair in """ar:ara cs:ces da:dan de:deu el:ell en:eng es:spa fi:fin fr:fra he:heb hi:hin hu:hun it:ita ja:jpn
    ko:kor nl:nld no:nor pl:pol pt:por ro:ron ru:rus sv:swe tr:tur uk:ukr zh:zho english:eng french:fra german:deu
    spanish:spa italian:ita portuguese:por dutch:nld chinese:zho japanese:jpn russian:rus""".split()
)


def language_code(language: str | None) -> str:
    """CHAT needs three letters. Where the file names no language, it is the models' own."""
    name = re.split("[-_]", language or "eng")[0]
    return _CODES.get(name, name if len(name) == 3 else "und")


def _in_words(digits: str, code: str, kind: str = "cardinal") -> str:
    from num2words import num2words

    if len(digits) > _LONGEST_NUMBER or (digits[1:] and digits[0] == "0"):
        return " ".join(_in_words(digit, code) for digit in digits)
    with suppress(NotImplementedError):
        return num2words(
            int(digits), lang=next((short for short, long in _CODES.items() if long == code), "en"), to=kind
        )
    return num2words(int(digits), to=kind)


@lru_cache(maxsize=4096)
def spelled_number(word: str, code: str) -> str:
    """``0.5`` as ``zero_point_five``."""

    def spelled(numeral: re.Match[str]) -> str:
        whole = _in_words(numeral["whole"].replace(",", ""), code, "ordinal" if numeral["ordinal"] else "cardinal")
        fraction = [_in_words(digit, code) for digit in numeral["fraction"] or ""]
        return " ".join(["", whole, *(["point"] if fraction and code == "eng" else []), *fraction, ""])

    return NOT_IN_A_WORD.sub("_", _NUMERAL.sub(spelled, word)).strip("_-")


def chat_word(word: str, code: str, *, is_fragment: bool = True) -> str:
    """A number is spelled out, with the original as its explanation, from which it is read back."""
    lead, core, trail = split_punctuation(word)
    core = core.replace("’", "'")
    if re.search(r"\d", core):
        typed = re.sub(r"[\[\]]", "", lead.lstrip("\"'“‘(") + core + trail.rstrip("\"'”’).,;:!?…—–-"))
        return f"{spelled_number(typed, code)} [= {typed}]"
    if is_partial(core):
        return ("&+" if is_fragment else "&~") + NOT_IN_A_WORD.sub("_", core[:-1])
    return NOT_IN_A_WORD.sub("_", core)
