"""A transcript as JSON, with all that it carries. What an earlier version wrote can always be read."""

from dataclasses import replace
from typing import Any

import msgspec

from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript

VERSION = 2


def encode(transcript: Transcript) -> bytes:
    """Without the bytes of its source, which are large and are kept apart where they are wanted."""
    source = transcript.source and replace(transcript.source, data=b"")
    return msgspec.json.encode({"version": VERSION, "transcript": replace(transcript, source=source)})


def decode(data: bytes, source_data: bytes | None = None) -> Transcript:
    """Without `source_data`, the transcript has no source."""
    content = msgspec.json.decode(data)
    if content.get("version", 1) > VERSION:
        raise DisflError("this document was stored by a later version of disfl; upgrade to open it")
    transcript = msgspec.convert(content.get("transcript") or _from_version_1(content), Transcript)
    source = replace(transcript.source, data=source_data) if transcript.source and source_data is not None else None
    return replace(transcript, source=source)


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    for label in (label for unit in content["units"] for label in (*unit["repairs"], *unit["fillers"])):
        label[:] = [int(edge) if isinstance(edge, bool) else edge for edge in label]  # it wrote some 1 as true
    turns = [dict(zip(("speaker", "words", "start", "end"), turn, strict=True)) for turn in content["turns"]]
    source = content["source"] and dict(zip(("format", "encoding", "options"), content["source"], strict=True))
    return {**content, "turns": turns, "source": source and {**source, "data": "", "is_stale": True}}
