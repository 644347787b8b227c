"""Disfl-QA (Gupta et al. 2021) as training text."""

from pathlib import Path

from disfl_core.formats import read_bytes
from disfl_core.formats.pairs.files import json_rows
from disfl_core.transcript import Source, Unit


def read_pairs(path: Path) -> tuple[list[Unit], list[Unit]]:
    """The disfluent questions that could be labelled, and all the fluent ones."""
    data = path.read_bytes()
    (pairs,) = read_bytes(data, path.name, "pairs")
    names, *rows = json_rows(Source("pairs", data), path.name)
    fluent = [Unit.of(row[names.index("original")].split()) for row in rows]
    return [unit for unit in pairs.units if unit.repairs], fluent
