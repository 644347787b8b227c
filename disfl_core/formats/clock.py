"""Times as transcripts print them."""

import re
import unicodedata

TIME = r"\d{1,3}(?::\d{1,2}){1,2}(?:[.,]\d{1,9})?"
_SPELLED = re.compile(r"((?:\d+:){0,2}(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(?:(ms)|s|sec)?", re.IGNORECASE)
_NO_TIME = 1e14
_NUMBERS = (float, int)


def seconds(text: object) -> float | None:
    """From ``1:02:03.5``, ``02:03,5``, ``123.5``, ``123.5s`` or ``123500ms``; None for anything else."""
    if isinstance(text, _NUMBERS):
        return round(float(text), 6) if abs(text) < _NO_TIME else None
    match = _SPELLED.fullmatch(unicodedata.normalize("NFKC", str(text)).replace(",", ".").strip())
    if not match:
        return None
    total = 0.0
    for part in match[1].split(":"):
        total = 60 * total + float(part)
    return round(total / 1000 if match[2] else total, 6) if total < _NO_TIME else None


def clock(time: float) -> str:
    """As ``01:02:03.500``."""
    minutes, milliseconds = divmod(max(0, round(time * 1000)), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
