"""Which speech is not English. A short or doubtful text counts as English."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from disfl_core.transcript import Transcript
from disfl_core.transcript.words import SURE_PAUSES, plain_form

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_SAMPLE_WORDS, _FEWEST_WORDS = 1000, 4
# The identifier takes Scots and Nigerian Pidgin for languages of their own, and casual English for them.
_ENGLISH = ("en", "sco", "pcm")
_LEAST_LIKELY_ENGLISH, _LIKELY_OTHER = 0.005, 0.45
_NAMES_OF_ENGLISH = ("en", "eng", "english", "und", "")
# Loading the identifier takes half a second, which text with enough of these words need not wait for.
_ONLY_ENGLISH = frozenset(
    "the and you that this it with have what they but not are can would there she from your our about just yeah how "
    "when which were been does did know think because please right very really any some out his them thank thanks "
    "it's i'm don't that's i'll i've i'd we're you're didn't can't let's he's she's there's they're".split()
)
_ENGLISH_SHARE = 0.06


@cache
def identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def is_english(words: Iterable[str]) -> bool | None:
    """None where the text is too short or too doubtful to say."""
    sample = list(islice(words, _SAMPLE_WORDS))
    forms = list(map(plain_form, sample))
    if sum(map(_ONLY_ENGLISH.__contains__, forms)) > _ENGLISH_SHARE * len(forms):
        return True
    if len({form for form in forms if form.isalpha()} - (SURE_PAUSES - {"um"})) < _FEWEST_WORDS:
        return None
    return _identified_as_english(" ".join(sample))


@lru_cache(maxsize=1 << 12)
def _identified_as_english(text: str) -> bool | None:
    ranked = identifier().rank(text)
    if ranked[0][1] < _LIKELY_OTHER:
        return None
    if ranked[0][0] in _ENGLISH:
        return True
    return False if sum(share for code, share in ranked if code in _ENGLISH) < _LEAST_LIKELY_ENGLISH else None


def turns_not_in_english(transcript: Transcript) -> set[int]:
    """Their indexes. A turn that is too short to judge follows the file's own word, or else the whole document."""
    if transcript.language:
        others_assumed = transcript.language.replace("_", "-").partition("-")[0] not in _NAMES_OF_ENGLISH
    else:
        others_assumed = is_english(word for turn in transcript.turns for word in turn.words) is False
    verdicts = (is_english(turn.words) for turn in transcript.turns)
    return {at for at, verdict in enumerate(verdicts) if verdict is False or (verdict is None and others_assumed)}
