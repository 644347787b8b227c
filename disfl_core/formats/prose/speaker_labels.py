"""Which heads of lines name a speaker. They are known by their regularity: short, at the start, and recurring."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from disfl_core.formats.clock import TIME
from disfl_core.formats.questions import Ambiguous

Label = re.Match[str] | None

# \w leaves out combining accents and the vowel signs of Hebrew, Arabic and the scripts of South Asia.
_IN_A_NAME = r"\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0e4e.'’@"
_SPACE = r"[ \xa0\u202f]"
NAME = (
    rf"\+?[^\W_][{_IN_A_NAME}-]{{0,40}}(?:,?{_SPACE}[{_IN_A_NAME}&#|/-]{{1,40}}){{0,5}}?(?:{_SPACE}\([^():]{{1,30}}\))?"
)
_BOLD = r"\*{0,2}"
COLON = rf"(?::{_BOLD}(?!\S)|：)"
STAMP = (
    rf"{_BOLD}(?P<open>[\[(])?(?P<start>{TIME})(?:[:;]\d\d)?(?: ?(?:-->|-|–) ?(?P<end>{TIME})(?:[:;]\d\d)?)?"
    rf"(?(open)[\])]){_BOLD}"
)
# A line number, a bullet or the >> of captions may come first.
_SPEAKER = rf"\s*+(?:(?:\d{{1,4}}[.)]?|[-*•]|>+|#+)\s++)?{_BOLD}(?P<bracket>\[)?(?P<name>{NAME})(?(bracket)\]){_BOLD}"
_STAMPED = rf"{_SPEAKER}(?: ?[-–|]|:{_BOLD})?\s*+{STAMP}"
_USUAL = (
    re.compile(rf"{_STAMPED}(?:{COLON}|\s*+\Z|(?<=[\])])(?!\S)|(?=\t|  ))"),
    re.compile(rf"{_SPEAKER}{_SPACE}?{COLON}"),
)
NAME_ALONE = re.compile(rf"{_SPEAKER}(?<![.])\s*+\Z")
_DASHED = re.compile(rf"\s*+(?P<name>{NAME}){_SPACE}+[-–—|](?=\s+\S)")
# These could be the start of a sentence, so a file must keep to one of them.
_UNUSUAL = (
    re.compile(rf"{_STAMPED}(?!\S)"),
    re.compile(rf"\s*+(?P<name>{NAME}):(?=[^\s\d/:])"),
    re.compile(rf"\s*+(?:\[|<|\*\*)(?P<name>(?![a-z ]+[\]>]){NAME})(?:\]|>|\*\*)(?!\S)"),
    re.compile(rf"\s*+(?:\d{{1,4}}\t)?(?P<name>{NAME}) ?(?:\t|>|   )(?=\s*\S)"),
    re.compile(r"\s*+(?:\d{1,4}\s+)?(?P<name>[QA])\.(?=\s+\S)"),
    re.compile(r"\s*+(?P<name>(?i:speaker|spk)[ _]?\d+)\.?(?=\s+\w)"),
    _DASHED,
)

_ROLE = re.compile(
    r"(?i:speaker|spk|interviewer|interviewee|moderator|participant|respondent|unknown speaker)(?:[ _#-]*\d+| [A-Z])?"
    r"|[A-Z]\d{0,3}"
)
_PARTICLES = frozenset("al bin da de del della den der di du el la le van von y &".split())
# Words that open a heading or a sentence, as in "Note: ..." and "Look: ...". They need to recur to be names.
_NOT_NAMES = frozenset(
    """action actually agenda also and answer anyway applause attendees attention background basically because bottom
    but caution chapter conclusion context correction date deadline description duration edit error example eg e.g. fact
    file finally first friday fyi goal he hello here hey hi hint honestly however i idea ie i.e. if important in input
    issue it item laughter like link listen location look monday music my nb next no note notes now oh ok okay one
    option our output p.s. part participants plan please problem ps question quote re reason remember reminder result
    right rule saturday second section see she so solution sorry source speakers status step subject summary sunday sure
    task thanks that the then there they third this thursday time tip title to today todo tomorrow topic total
    transcript tuesday two uh um update url wait warning we wednesday well what when why yeah yes you""".split()
)
_NEVER_NAMES = frozenset("applause laughter music noise note oh ok okay right so uh um well yeah yes no".split())
_FEWEST_LABELLED_LINES = 0.05


def name_of(label: re.Match[str]) -> str:
    return " ".join(label["name"].split())


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name))


def _parts(name: str) -> list[str]:
    return re.split(r" [(|]", name)[0].replace(",", "").split()


def _opens_a_sentence(name: str) -> bool:
    return _parts(name)[0].lower().replace("’", "'").partition("'")[0] in _NOT_NAMES


def is_name(name: str, count: int = 1) -> bool:
    """Whether this could be a speaker, when it labels `count` lines."""
    parts = _parts(name)
    if is_role(name) or (name.isupper() and parts[0] == "THE" and parts[1:]):
        return True
    if _opens_a_sentence(name):
        return False
    if parts[0][0].isupper() and all(not part[0].islower() or part in _PARTICLES for part in parts):
        return True
    return count > 1 and len(parts) <= 2 and parts[-1].lower() not in ("is", "said", "says", "was")


def speakers_among(labels: Sequence[str | None]) -> set[str]:
    """`labels` has an entry for each non-empty line: what stands where a speaker's name would, or None.

    A role such as "Speaker 2" is always a speaker. A name is one only in a text that is laid out as a dialogue.
    """
    counts = Counter(label for label in labels if label)
    names = {name for name, count in counts.items() if is_name(name, count)}
    others = [name for name in counts if name not in names and name.lower() not in _NEVER_NAMES]
    if len(counts) > 1:
        often = max(2, counts.total() / 10)
        names |= {name for name in others if counts[name] >= often and len(_parts(name)) <= 2}
    if len(counts) > 1 and counts.total() >= 0.8 * len(labels):  # where every line has a head, any will do
        short = (name for name in others if len(_parts(name)) <= (3 if names else 2) and not _opens_a_sentence(name))
        names |= {name for name in short if not name.isdecimal() or len(name) > 5}
    labelled = sum(counts[name] for name in names)
    opens_with_name = bool(labels) and labels[0] in names
    if labelled > len(names):
        is_dialogue = opens_with_name or labelled >= _FEWEST_LABELLED_LINES * len(labels)
    else:
        is_dialogue = labelled > 1 and (opens_with_name or 2 * labelled >= len(labels))
    return names if is_dialogue else {name for name in names if is_role(name)}


def usual_label(line: str, start: int = 0) -> Label:
    """A name before a colon or a time stamp."""
    if ":" not in line and "：" not in line:
        return None
    return _USUAL[0].match(line, start) or _USUAL[1].match(line, start)


def unusual_labels(lines: Sequence[tuple[str, int]], answer: str, file: str | None) -> list[Label] | None:
    """For each line and the offset of its text, its label in another style that the file keeps to, if there is one.

    With the name of a `file`, raises `Ambiguous` where the heads may as well be words.
    """
    for style in (*_UNUSUAL, NAME_ALONE):
        if not any(style.match(*line) for line in lines[:30]):
            continue
        labels = [style.match(*line) for line in lines]
        names = [label and name_of(label) for label in labels]
        speakers = set(filter(None, names)) if answer == "yes" and style is not NAME_ALONE else speakers_among(names)
        counts = Counter(name for name in names if name in speakers)
        recurs = counts.total() > len(counts) > 1
        are_roles = all(map(is_role, counts)) and any(len(name) > 4 for name in counts)
        if style is NAME_ALONE:
            is_head = [name in speakers for name in names]
            takes_turns = is_head[0] and not is_head[-1] and not any(map(all, pairwise(is_head)))
            is_regular = takes_turns and 2 * counts.total() >= 3 * len(counts) > 3 and 6 * counts.total() >= len(lines)
        else:
            is_regular = are_roles or answer == "yes" or (recurs and 5 * counts.total() >= len(lines))
            if not is_regular and counts.total() == len(lines) > 1 and len(counts) > 1:
                is_regular = style is not _DASHED and len(lines) < 5 and not re.search(r"\d", "".join(counts))
                if file and style is _DASHED and len(lines) < 5:
                    cause = f"its lines begin with {', '.join(map(repr, counts))}, which may be names or words"
                    raise Ambiguous(file, cause, "Do its lines begin with speakers?", "speakers", ("yes", "no"))
        if counts and is_regular:
            return [label if name in speakers else None for label, name in zip(labels, names, strict=True)]
    return None
