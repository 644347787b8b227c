"""Time each reader, and each writer, on an invented conversation of 100,000 words."""

import argparse
import json
import random
import time
from collections.abc import Iterator
from itertools import count

from disfl_core.formats import FORMATS, read_bytes, write_bytes
from disfl_core.formats.archives import zipped
from disfl_core.formats.clock import clock
from disfl_core.formats.outputs import own_format
from disfl_core.transcript import Repair, Transcript

WORDS, WORDS_IN_A_TURN, TARGET_SECONDS = 100_000, 10, 2.0
VOCABULARY = "we went to the old mill and found that it was shut so uh they said try again on Monday morning".split()
NITE = 'xmlns:nite="http://nite.sourceforge.net/"'

Spoken = list[tuple[int, str, list[str]]]


def conversation() -> Spoken:
    """The second at which each turn starts, its speaker and its words, of which the first is said twice."""
    choose = random.Random(0).choices
    turns = (choose(VOCABULARY, k=WORDS_IN_A_TURN - 1) for _ in range(WORDS // WORDS_IN_A_TURN))
    return [(10 * at, "AB"[at % 2], [words[0], *words[:-1], words[-1] + "."]) for at, words in enumerate(turns)]


def with_repairs(transcript: Transcript) -> Transcript:
    return transcript.with_units(unit.annotated([Repair(0, 1, 2)]) for unit in transcript.units)


def textgrid(spoken: Spoken) -> str:
    words = [word for _, _, turn in spoken for word in turn]
    intervals = "".join(
        f"        intervals [{at + 1}]:\n            xmin = {at} \n            xmax = {at + 1} \n"
        f'            text = "{word}" \n'
        for at, word in enumerate(words)
    )
    tier = f'class = "IntervalTier"\nname = "words"\nxmin = 0\nxmax = {WORDS}\nintervals: size = {WORDS}\n{intervals}'
    return f'"ooTextFile"\n"TextGrid"\nxmin = 0\nxmax = {WORDS}\ntiers? <exists>\nsize = 1\n{tier}'


def eaf(spoken: Spoken) -> str:
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{at}" TIME_VALUE="{at * 1000}"/>' for at in range(0, WORDS + 1, 10))
    annotations = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{at}" TIME_SLOT_REF1="t{at}" TIME_SLOT_REF2="t{at + 10}">'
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

    said = enumerate(word for _, _, turn in spoken for word in turn)
    layers = {
        "words": (f'<w nite:id="w{at}" starttime="{at}" endtime="{at + 1}">{word}</w>' for at, word in said),
        "dialog-act": (f"<dact>{child(at, at + 9)}</dact>" for at, _, _ in spoken),
        "disfluency": (part(12, part(19, child(at, at)) + part(18, child(at + 1, at + 1))) for at, _, _ in spoken),
    }
    return zipped((f"M.A.{name}.xml", f"<r {NITE}>{''.join(body)}</r>".encode()) for name, body in layers.items())


def whisperx(spoken: Spoken) -> str:
    segments = [
        {
            "start": at,
            "end": at + 10,
            "text": " ".join(words),
            "words": [{"word": word, "start": t, "end": t + 1, "speaker": who} for t, word in zip(count(at), words)],
        }
        for at, who, words in spoken
    ]
    return json.dumps({"segments": segments, "word_segments": [word for one in segments for word in one["words"]]})


def conllu(words: list[str]) -> str:
    arcs = ["2\treparandum", "0\troot", *["2\tdep"] * len(words)]
    return "".join(f"{at + 1}\t{word}\t_\tX\t_\t_\t{arcs[at]}\t_\t_\n" for at, word in enumerate(words))


def files(spoken: Spoken) -> Iterator[tuple[str, str | bytes]]:
    text = "".join(f"[{clock(at)} --> {clock(at + 10)}] {who}: {' '.join(words)}\n" for at, who, words in spoken)
    (plain,) = read_bytes(text.encode(), "talk.txt")
    yield "text", text
    yield from ((name, write_bytes([plain], name)) for name in ("docx", "csv", "tsv", "xlsx", "vtt", "srt"))
    yield from ((name, write_bytes([with_repairs(plain)], name)) for name in ("dff", "chat", "conll", "jsonl"))
    yield from (("whisper", whisperx(spoken)), ("textgrid", textgrid(spoken)), ("eaf", eaf(spoken)))
    yield "nxt", nxt(spoken)
    yield "conllu", "\n".join(conllu(words) for _, _, words in spoken)
    marked = [(at, who, f"[ {a} + {b} ] {' '.join(rest)}") for at, who, (a, b, *rest) in spoken]
    yield "utt", "".join(f"sd  {who}.{at} utt1: {line} /\n" for at, who, line in marked)
    yield "utt_csv", "caller,utterance_index,text\n" + "".join(f"{who},{at},{line} /\n" for at, who, line in marked)
    tagged = ((who, " ".join(one + "/X" * one[0].isalpha() for one in line.split())) for _, who, line in marked)
    yield "dps", "".join(f"Speaker{who}1/SYM ./.\n{line} E_S\n" for who, line in tagged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", help="not needed: the conversation is invented")
    parser.parse_args()
    print(f"{'format':10}{'read, s':>9}{'CPU, s':>8}{'target':>8}{'write, CPU s':>14}")
    for name, content in files(conversation()):
        data = content.encode() if isinstance(content, str) else content
        assert FORMATS[name].module  # its library is loaded before the clock starts
        wall, cpu = time.perf_counter(), time.process_time()
        (transcript,) = read_bytes(data, "talk", name)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        assert sum(len(unit.words) for unit in transcript.units) == WORDS
        labelled, writing = with_repairs(transcript), time.process_time()
        write_bytes([labelled], own_format(transcript) or "dff")
        print(f"{name:10}{wall:9.2f}{cpu:8.2f}{TARGET_SECONDS:8.1f}{time.process_time() - writing:14.2f}", flush=True)


if __name__ == "__main__":
    main()
