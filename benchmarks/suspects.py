"""How early the queue of doubtful units reaches those that the Treebank's annotators later corrected."""

import argparse
from difflib import SequenceMatcher
from pathlib import Path

import disfl_core
from disfl_core.annotation.suspects import rank_suspects
from disfl_core.evaluation.protocols import plain_unit
from disfl_core.formats.switchboard import call_named
from disfl_core.inputs.corpus import corpus_files, read_file
from disfl_core.transcript import Transcript

SAMPLE_CALLS = Path(__file__).with_name("sample_calls.txt")
QUEUE_SHARE = 0.05


def said(transcript: Transcript, speaker: str) -> list[tuple[str, bool, int]]:
    """Each scored word, whether it is edited, and the first place of its unit."""
    units = ((unit.places[0], plain_unit(unit)) for unit in transcript.units if unit.speaker == speaker)
    return [(word, flag, first) for first, unit in units for word, flag in zip(unit.words, unit.edited, strict=True)]


def corrected_units(original: Transcript, corrected: Transcript) -> set[tuple[str, int]]:
    """The units in which a word that both versions have is edited in only one."""
    changed = set()
    for speaker in {turn.speaker for turn in original.turns}:
        old, new = said(original, speaker), said(corrected, speaker)
        matcher = SequenceMatcher(None, [word for word, *_ in old], [word for word, *_ in new], autojunk=False)
        for a, b, size in matcher.get_matching_blocks():
            changed |= {(original.name, old[a + at][2]) for at in range(size) if old[a + at][1] != new[b + at][1]}
    return changed


def answer_key(corpora: Path) -> list[tuple[Transcript, set[tuple[str, int]]]]:
    files = {call_named(file.name).number: file for file in corpus_files([corpora / "swda"], "train")}
    originals = [read_file(files[int(call)])[0] for call in SAMPLE_CALLS.read_text().split()]
    later = read_file(corpora / "switchboard-sample" / "disfluency", "dff")
    return [
        (original, corrected_units(original, corrected)) for original, corrected in zip(originals, later, strict=True)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds swda and switchboard-sample")
    parser.add_argument("--model")
    parser.add_argument("--half", choices=("tuning", "report"), default="report", help="the odd or the even calls")
    options = parser.parse_args()
    calls = answer_key(options.corpora)[options.half == "report" :: 2]
    wanted = set().union(*(changed for _, changed in calls))
    queue = rank_suspects([original for original, _ in calls], disfl_core.load(options.model))
    found = sum((one.document, one.unit.places[0]) in wanted for one in queue[: round(QUEUE_SHARE * len(queue))])
    print(f"The first {QUEUE_SHARE:.0%} of {len(queue):,} units holds {found} of the {len(wanted)} corrected ones")
    print(f"{found / len(wanted):.0%} (target 60%)")
