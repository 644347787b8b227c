"""Times as transcripts print them."""

import math
import unicodedata

TIME = r"\d{1,3}(?::\d{1,2}){1,2}(?:[.,]\d{1,9})?"


def seconds(text: object) -> float | None:
    """From ``1:02:03.5``, ``02:03,5`` or ``123.5``; None for anything else."""
    total = 0.0
    try:
        for part in unicodedata.normalize("NFKC", str(text)).replace(",", ".").split(":"):
            total = 60 * total + float(part)
    except ValueError:
        return None
    return round(total, 6) if math.isfinite(total) else None


def clock(time: float) -> str:
    """As ``01:02:03.500``."""
    minutes, milliseconds = divmod(max(0, round(time * 1000)), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
