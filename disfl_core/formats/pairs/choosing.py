"""Turn documents that are already open into pairs, once somebody says where the fluent versions are."""

from collections.abc import Sequence

from disfl_core.formats import FORMATS, read_bytes
from disfl_core.formats.pairs.pairing import named_pairs, paired, paired_by_name
from disfl_core.formats.tables.columns import find_columns
from disfl_core.transcript import Transcript


def pair_choices(transcripts: Sequence[Transcript]) -> list[str]:
    """The other columns of a table, or the names of two documents. Nothing if there are labels, or the names tell."""
    if any(one.labelled for one in transcripts) or named_pairs(transcripts):
        return []
    if len(transcripts) == 2:
        return [one.name for one in transcripts]
    first = transcripts[0]
    if len(transcripts) > 1 or first.source is None or not FORMATS[first.source.format].is_table:
        return []
    rows = FORMATS[first.source.format].module.rows_of(first.source, first.name)
    return list(find_columns(rows, first.name, first.source.options.get("text_column", "")).names)


def as_pairs(transcripts: Sequence[Transcript], fluent: str) -> list[Transcript]:
    """`fluent` is one of the `pair_choices`, or empty."""
    if not fluent:
        return paired_by_name(transcripts)
    if len(transcripts) == 2:
        return [paired(*sorted(transcripts, key=lambda one: one.name == fluent))]
    source = transcripts[0].source
    assert source
    options = {**source.options, "reference_column": fluent}
    return read_bytes(source.data, f"{transcripts[0].name}.{source.format}", source.format, options)
