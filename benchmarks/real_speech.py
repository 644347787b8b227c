"""Score a model's clean text against marked passages of real speech, as typed and as a recogniser prints them."""

import argparse
import re
from collections import Counter
from pathlib import Path

from rapidfuzz.distance import LCSseq

import disfl_core

# Nobody marked these, so cutting them is neither right nor wrong.
UNMARKED = re.compile(
    r"\b(?:u+[hm]+|erm?|ah|eh|oh|h?m+|mhm|huh|like|well|okay|ok|actually|rather|"
    r"(?:i'm )?sorry|you know|i mean|excuse me)\b"
)


def counted_words(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+(?:'\w+)*", text.replace("’", "'").lower())
    return UNMARKED.sub("", " ".join(words)).split()


def report(title: str, passages: list[str], model: str) -> None:
    """The clean text is aligned with the unmarked words, so it does not matter which copy of a repeat went."""
    texts = [re.sub(r"[][{}]", "", passage) for passage in passages]
    totals: Counter[str] = Counter()
    for passage, text, clean in zip(passages, texts, disfl_core.clean(texts, model=model), strict=True):
        meant, kept = counted_words(re.sub(r"\[.*?\]|\{.*?\}", " ", passage)), counted_words(clean)
        common = LCSseq.similarity(meant, kept)
        totals.update(
            spoken=len(counted_words(text)), meant=len(meant), lost=len(meant) - common, left=len(kept) - common
        )
    found = totals["spoken"] - totals["meant"] - totals["left"]
    f1 = 200 * found / (2 * found + totals["lost"] + totals["left"])
    lost, left = (1000 * totals[name] / totals["spoken"] for name in ("lost", "left"))
    print(f"{title}: F1 {f1:.1f}; of 1,000 words, {lost:.1f} meant ones lost and {left:.1f} taken back but left in")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds real-speech")
    options = parser.parse_args()
    files = sorted((options.corpora / "real-speech" / "dev").glob("*.txt"))
    passages = [line for file in files for line in file.read_text("utf-8").splitlines()]
    report("as typed", passages, options.model)
    report("plain", [" ".join(re.findall(r"(?:[^\W_]|[][{}'’])+", line.lower())) for line in passages], options.model)


if __name__ == "__main__":
    main()
