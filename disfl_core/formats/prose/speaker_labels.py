"""Which of the words before a colon or a time stamp name a speaker."""

import re
from collections import Counter
from collections.abc import Sequence

# \w leaves out combining accents and the vowel signs of Hebrew, Arabic and the scripts of South Asia.
_IN_A_NAME = r"\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0e4e.'’"
NAME = rf"[^\W\d_][{_IN_A_NAME}-]{{0,40}}(?:,? [{_IN_A_NAME}&#-]{{1,40}}){{0,4}}?(?: \([^():]{{1,30}}\))?"
COLON = r"(?::(?!\S)|：)"

_ROLE = re.compile(
    r"(?i:speaker|spk|interviewer|interviewee|moderator|participant|respondent|unknown speaker)(?:[ _#-]*\d+| [A-Z])?"
    r"|[A-Z]\d{0,3}"
)
_PARTICLES = frozenset("al bin da de del della den der di du el la le van von y &".split())
_ROLES_IF_REPEATED = ("question", "answer")
# Words that open a heading or a sentence, as in "Note: ..." and "Look: ...".
_NOT_NAMES = frozenset(
    """action actually agenda also and answer anyway attendees attention background basically because bottom but
    caution chapter conclusion context correction date deadline description duration edit error example eg e.g. fact
    file finally first friday fyi goal he hello here hey hi hint honestly however i idea ie i.e. if important in input
    issue it item like link listen location look monday my nb next no note notes now oh ok okay one option our output
    p.s. part participants plan please problem ps question quote re reason remember reminder result rule saturday second
    section see she so solution sorry source speakers status step subject summary sunday task that the then there they
    third this thursday time tip title to today todo tomorrow topic total transcript tuesday two uh um update url wait
    warning we wednesday well what when why yeah yes you""".split()
)
_FEWEST_LABELLED_LINES = 0.05


def is_name(name: str, count: int = 1) -> bool:
    """Whether this could be a speaker, when it labels `count` lines."""
    if _ROLE.fullmatch(name) or (count > 1 and name.lower() in _ROLES_IF_REPEATED):
        return True
    parts = name.partition(" (")[0].replace(",", "").split()
    if parts[0].lower().replace("’", "'").partition("'")[0] in _NOT_NAMES:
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
    labelled = sum(counts[name] for name in names)
    opens_with_name = bool(labels) and labels[0] in names
    if labelled > len(names):
        is_dialogue = opens_with_name or labelled >= _FEWEST_LABELLED_LINES * len(labels)
    else:
        is_dialogue = labelled > 1 and (opens_with_name or 2 * labelled >= len(labels))
    return names if is_dialogue else {name for name in names if _ROLE.fullmatch(name)}
