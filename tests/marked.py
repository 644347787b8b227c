"""Test data from markup."""

from disfl_core.formats import read_bytes


def transcript(markup, name="talk.dff"):
    return read_bytes(markup.encode(), name)[0]


def unit(markup):
    (only,) = transcript(markup).units
    return only
