import gc

import pytest

from disfl_core.collector import collector_paused
from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes


def test_reading_leaves_the_collector_as_it_was():
    with pytest.raises(DisflError):
        read_bytes(b" ", "empty.txt")
    assert gc.isenabled()
    with collector_paused():
        read_bytes(b"We left early.", "talk.txt")
        assert not gc.isenabled()
    assert gc.isenabled()
