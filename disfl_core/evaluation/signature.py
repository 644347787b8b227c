"""What a score was measured on, in a form that can be quoted."""

import hashlib
from collections.abc import Iterable

from disfl_core import __version__
from disfl_core.transcript import Transcript


def data_hash(transcripts: Iterable[Transcript]) -> str:
    """Covers the words, the units and their labels, and not file names or layout."""
    digest = hashlib.sha256()
    for transcript in transcripts:
        labels = [(u.words, list(map(tuple, u.repairs)), list(map(tuple, u.fillers))) for u in transcript.units]
        digest.update(ascii(labels).encode())
    return digest.hexdigest()[:12]


def signature(protocol: str, split: str | None, data: str, checkpoint: str) -> str:
    return f"protocol:{protocol}|split:{split or 'all'}|data:{data}|checkpoint:{checkpoint}|version:{__version__}"
