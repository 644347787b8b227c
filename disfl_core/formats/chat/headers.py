"""What a CHAT file's headers say of its speakers, language and recording."""

import re
from dataclasses import replace

from disfl_core.transcript import Participant, Transcript

_HEADER = re.compile(r"(?<![^\r\n])@(Languages|Participants|ID|Media):([^\r\n]*(?:(?:\r\n?|\n)\t[^\r\n]*)*)")
_ID_FIELDS = ("language", "corpus", "code", "age", "sex", "group", "SES", "role", "education", "custom")
_NO_ONE_IN_PARTICULAR = re.compile(r"(?:speaker|participant|child|adult|unknown|sp|par)?_?\d*|.", re.IGNORECASE)


def with_headers(transcript: Transcript, text: str) -> Transcript:
    """A participant is the same person in two files only if both give them one name in one corpus."""
    details: dict[str, dict[str, str]] = {}
    first: dict[str, str] = {}
    for header, value in _HEADER.findall(text):
        first.setdefault(header, value.partition(",")[0].strip())
        for code, *rest in filter(None, map(str.split, value.split(","))) if header == "Participants" else ():
            details.setdefault(code, {}).update(name=" ".join(rest[:-1]), role="".join(rest[-1:]))
        if header == "ID":
            fields = dict(zip(_ID_FIELDS, map(str.strip, value.split("|")), strict=False))
            details.setdefault(fields.pop("code", ""), {}).update(fields)
    participants = {}
    for code, known in details.items():
        name, corpus = known.get("name", ""), known.get("corpus", "")
        is_named = not _NO_ONE_IN_PARTICULAR.fullmatch(name) and name not in (code, known.get("role"))
        identity = f"{name} ({corpus})" if is_named and corpus not in ("", "disfl") else ""
        participants[code] = Participant({key: value for key, value in known.items() if value}, identity)
    language = "".join(first.get("Languages", "").lower().split()[:1])
    return replace(transcript, participants=participants, language=language or None, media=first.get("Media") or None)
