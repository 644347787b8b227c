"""Analyses kept in memory between reruns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from threading import Lock

from disfl_core import models
from disfl_core.analysis import Analysis
from disfl_core.analysis.systems import model_system
from disfl_core.errors import DisflError
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.prediction_files import system_from_files
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.signature import data_hash
from disfl_core.evaluation.system import System
from disfl_core.formats.pairs.choosing import as_pairs
from disfl_core.models.card import Card
from disfl_core.progress import Progress
from disfl_core.ui import state
from disfl_core.ui.analysis.inputs import Uploads
from disfl_core.ui.workspace import corrected_gold

_UNITS_KEPT = 100_000
_SCOREBOARDS_KEPT = 8
_SYSTEMS_KEPT = 16


class Scoreboard:
    """One gold under one protocol, with the systems that have been scored on it."""

    def __init__(self, corpus: state.Corpus, gold: Gold) -> None:
        self.corpus, self.gold = corpus, gold
        self._systems: dict[tuple[str, str], System | str] = {}
        self._analysis: tuple[list[System], Analysis] | None = None
        self._corrected: tuple[str, Scoreboard] | None = None

    def analyse(self, names: Sequence[str], uploads: Uploads, progress: Progress) -> tuple[Analysis | None, list[str]]:
        """Also gives the reason for each system that was refused."""
        found = [self._system(name, uploads, progress) for name in names]
        systems = [one for one in found if isinstance(one, System)]
        latest = self._analysis
        if latest is None or latest[0] != systems:
            latest = self._analysis = systems, Analysis(self.gold, systems)
        return latest[1] if systems else None, [one for one in found if isinstance(one, str)]

    def _system(self, name: str, uploads: Uploads, progress: Progress) -> System | str:
        try:
            version = (
                uploads[name].hash if name in uploads else Card.read(models.checkpoint_folder(name)).checkpoint_hash
            )
            system = self._systems.get((name, version))
            if system is None and name not in uploads:
                folder = models.checkpoint_folder(name)
                system = model_system(name, folder, self.gold, progress=progress, load=partial(state.load_model, name))
        except DisflError as error:
            return str(error)
        if system is None:
            try:
                system = system_from_files(name, uploads[name], self.gold, progress=progress)
            except DisflError as error:
                system = str(error)
        self._systems = {**dict(list(self._systems.items())[-_SYSTEMS_KEPT:]), (name, version): system}
        return system

    def corrected(self, progress: Progress) -> tuple["Scoreboard | None", int]:
        """The same gold with people's corrections, if there are any, and the number of changed units."""
        transcripts, changed = corrected_gold(self.corpus.transcripts)
        if not changed:
            return None, 0
        pairs = enumerate(zip(transcripts, self.corpus.transcripts, strict=True))
        key = " ".join(f"{at}:{data_hash([new])}" for at, (new, old) in pairs if new is not old)
        latest = self._corrected
        if latest is None or latest[0] != key:
            gold = Gold(
                transcripts,
                self.gold.protocol,
                split=self.gold.split,
                progress=progress,
                earlier=self.gold,
                corrected_units=changed,
            )
            latest = self._corrected = key, Scoreboard(self.corpus, gold)
        return latest[1], changed


_scoreboards: dict[tuple[str | None, ...], Scoreboard] = {}
_scoreboards_lock = Lock()


def scoreboard_for(corpus: state.Corpus, protocol: str, *, fluent: str, progress: Progress) -> Scoreboard:
    """`fluent` is the column or document of fluent versions, if one was chosen. The oldest make room for a new one."""
    key = corpus.key, corpus.split, protocol, fluent
    with _scoreboards_lock:
        if key in _scoreboards:
            return _scoreboards[key]
        room = _UNITS_KEPT - sum(len(transcript.units) for transcript in corpus.transcripts)
        while _scoreboards and (
            len(_scoreboards) >= _SCOREBOARDS_KEPT or sum(len(one.gold.units) for one in _scoreboards.values()) > room
        ):
            del _scoreboards[next(iter(_scoreboards))]
    if not all(transcript.labelled for transcript in corpus.transcripts):
        progress("Loading the pairs", 0)
        corpus = replace(corpus, transcripts=tuple(as_pairs(corpus.transcripts, fluent)))
    gold = Gold(corpus.transcripts, PROTOCOLS[protocol], split=corpus.split, progress=progress)
    with _scoreboards_lock:
        return _scoreboards.setdefault(key, Scoreboard(corpus, gold))
