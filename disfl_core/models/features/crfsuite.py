"""A CRFsuite model held in memory."""

import pycrfsuite


def opened(data: bytes) -> pycrfsuite.Tagger:
    """A tagger holds the state of one sequence, so threads must not share one. The caller keeps `data` alive."""
    tagger = pycrfsuite.Tagger()
    tagger.open_inmemory(data)
    return tagger
