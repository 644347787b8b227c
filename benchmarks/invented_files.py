"""An invented conversation of any length, in every format that disfl reads."""

import json
import random
from collections.abc import Iterator
from itertools import count

from disfl_core.formats import read_bytes, write_bytes
from disfl_core.formats.archives import zipped
from disfl_core.formats.clock import clock
from disfl_core.formats.verbatim import with_filled_pauses
from disfl_core.transcript import Transcript
from disfl_core.transcript.brackets import bracketed

CLAUSE = 10
VOCABULARY = "we went to the old mill and found that it was shut so uh they said try again on Monday morning".split()
NITE = 'xmlns:nite="http://nite.sourceforge.net/"'

Spoken = list[tuple[int, str, list[str]]]


def conversation(size: int, one_line: bool) -> Spoken:
    """The second at which each turn starts, its speaker and its words, of which every tenth is said twice."""
    choose = random.Random(0).choices
    drawn = (choose(VOCABULARY, k=CLAUSE - 1) for _ in range(size // CLAUSE))
    clauses = [[words[0], *words] for words in drawn]
    if one_line:
        return [(0, "A", [word for words in clauses for word in words])]
    return [(CLAUSE * at, "AB"[at % 2], [*words[:-1], words[-1] + "."]) for at, words in enumerate(clauses)]


def with_repairs(transcript: Transcript) -> Transcript:
    """In place of a model."""
    return transcript.with_units(
        bracketed(with_filled_pauses(unit), [place % CLAUSE == 0 for place in unit.places]) for unit in transcript.units
    )


def marked(words: list[str]) -> str:
    clauses = (words[at : at + CLAUSE] for at in range(0, len(words), CLAUSE))
    return " ".join(f"[ {a} + {b} ] {' '.join(rest)}" for a, b, *rest in clauses)


def textgrid(spoken: Spoken) -> str:
    words = [word for _, _, turn in spoken for word in turn]
    intervals = "".join(
        f"        intervals [{at + 1}]:\n            xmin = {at} \n            xmax = {at + 1} \n"
        f'            text = "{word}" \n'
        for at, word in enumerate(words)
    )
    size = len(words)
    tier = f'class = "IntervalTier"\nname = "words"\nxmin = 0\nxmax = {size}\nintervals: size = {size}\n{intervals}'
    return f'"ooTextFile"\n"TextGrid"\nxmin = 0\nxmax = {size}\ntiers? <exists>\nsize = 1\n{tier}'


def eaf(spoken: Spoken) -> str:
    times = [0, *(at + len(words) for at, _, words in spoken)]
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{at}" TIME_VALUE="{at * 1000}"/>' for at in times)
    annotations = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{at}" TIME_SLOT_REF1="t{at}" '
        f'TIME_SLOT_REF2="t{at + len(words)}">'
        f"<ANNOTATION_VALUE>{' '.join(words)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
        for at, _, words in spoken
    )
    parts = f'<TIME_ORDER>{slots}</TIME_ORDER><TIER TIER_ID="A">{annotations}</TIER>'
    return f"<ANNOTATION_DOCUMENT>{parts}</ANNOTATION_DOCUMENT>"


def nxt(spoken: Spoken) -> bytes:
    def part(number: int, inside: str) -> str:
        return f'<dsfl><nite:pointer role="dsfl-type" href="#id(ami_dsfl_{number})"/>{inside}</dsfl>'

    def child(first: int, last: int) -> str:
        return f'<nite:child href="#id(w{first})..id(w{last})"/>'

    said = [word for _, _, turn in spoken for word in turn]
    starts = range(0, len(said), CLAUSE)
    layers = {
        "words": (f'<w nite:id="w{at}" starttime="{at}" endtime="{at + 1}">{word}</w>' for at, word in enumerate(said)),
        "dialog-act": (f"<dact>{child(at, at + len(words) - 1)}</dact>" for at, _, words in spoken),
        "disfluency": (part(12, part(19, child(at, at)) + part(18, child(at + 1, at + 1))) for at in starts),
    }
    return zipped((f"M.A.{name}.xml", f"<r {NITE}>{''.join(body)}</r>".encode()) for name, body in layers.items())


def whisperx(spoken: Spoken) -> str:
    segments = [
        {
            "start": at,
            "end": at + len(words),
            "text": " ".join(words),
            "words": [{"word": word, "start": t, "end": t + 1, "speaker": who} for t, word in zip(count(at), words)],
        }
        for at, who, words in spoken
    ]
    return json.dumps({"segments": segments, "word_segments": [word for one in segments for word in one["words"]]})


def deepgram(spoken: Spoken) -> str:
    words = [
        {"word": word, "punctuated_word": word, "start": t, "end": t + 1, "speaker": who}
        for at, who, said in spoken
        for t, word in zip(count(at), said)
    ]
    return json.dumps({"results": {"channels": [{"alternatives": [{"words": words}]}]}})


def conllu(words: list[str]) -> str:
    arcs = [f"{at + 2}\treparandum" if at % CLAUSE == 0 else "0\troot" for at in range(len(words))]
    return "".join(f"{at + 1}\t{word}\t_\tX\t_\t_\t{arcs[at]}\t_\t_\n" for at, word in enumerate(words))


def files(spoken: Spoken) -> Iterator[tuple[str, str | bytes]]:
    text = "".join(
        f"[{clock(at)} --> {clock(at + len(words))}] {who}: {' '.join(words)}\n" for at, who, words in spoken
    )
    (plain,) = read_bytes(text.encode(), "talk.txt")
    yield "text", text
    yield from ((name, write_bytes([plain], name)) for name in ("docx", "csv", "tsv", "vtt", "srt", "sbv"))
    if len(spoken) > 1:  # a cell holds 32,767 characters
        yield "xlsx", write_bytes([plain], "xlsx")
    yield from ((name, write_bytes([with_repairs(plain)], name)) for name in ("dff", "chat", "salt", "conll", "jsonl"))
    yield from (("whisper", whisperx(spoken)), ("textgrid", textgrid(spoken)), ("eaf", eaf(spoken)))
    yield "recogniser", deepgram(spoken)
    yield "nxt", nxt(spoken)
    yield "conllu", "\n".join(conllu(words) for _, _, words in spoken)
    lines = [(at, who, marked(words)) for at, who, words in spoken]
    yield "utt", "".join(f"sd  {who}.{at} utt1: {line} /\n" for at, who, line in lines)
    yield "utt_csv", "caller,utterance_index,text\n" + "".join(f"{who},{at},{line} /\n" for at, who, line in lines)
    tagged = ((who, " ".join(one + "/X" * one[0].isalpha() for one in line.split())) for _, who, line in lines)
    yield "dps", "".join(f"Speaker{who}1/SYM ./.\n{line} E_S\n" for who, line in tagged)
