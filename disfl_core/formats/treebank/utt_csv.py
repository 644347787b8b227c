"""SwDA in Potts's `.utt.csv` form: a row for each line of a `.utt` file."""

from pathlib import PurePath

from disfl_core.errors import DisflError
from disfl_core.formats.tables.delimited import read_delimited
from disfl_core.formats.treebank.embedded import parse_lines
from disfl_core.formats.treebank.marked_file import to_transcript
from disfl_core.transcript import Source, Transcript

_COLUMNS = ("caller", "utterance_index", "text")


def read(source: Source, file: str) -> list[Transcript]:
    table = read_delimited(source, file)
    rows = enumerate(table.rows)
    first, header = next(((at, row) for at, row in rows if set(_COLUMNS) <= set(row)), (0, None))
    if header is None:
        raise DisflError(f"{file}: a SwDA table needs the columns {', '.join(_COLUMNS)}")
    lines: list[tuple[str, str, bool]] = []
    turn = "", ""
    for index, row in rows:
        if any(row) and len(row) != len(header):
            raise DisflError(f"{file}: row {index + 1} has {len(row)} cells, and the header has {len(header)}")
        cells = dict(zip(header, row, strict=False))
        caller, number, text = (cells.get(name, "") for name in _COLUMNS)
        previous, turn = turn, (caller.strip("@ "), number) if caller else turn
        lines.append((turn[0], text, bool(lines) and turn == previous))
    name = PurePath(file).stem
    name = name[: -len(".utt")] if name.lower().endswith(".utt") else name
    return [to_transcript(parse_lines(lines, file, first + 2), name, source)]
