"""The description of the open corpus, computed once for each state of its labels."""

from collections.abc import Sequence

from disfl_core import models
from disfl_core.corpora.description import Description, describe
from disfl_core.evaluation.signature import data_hash
from disfl_core.formats.verbatim import verbatim_notice
from disfl_core.models.card import Card
from disfl_core.progress import Progress
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted
from disfl_core.ui import place, state
from disfl_core.ui.widgets.progress import progress_bar
from disfl_core.ui.workspace import corrected_gold, corrected_suggestions

_KEPT = 4

Described = tuple[Description, list[str]]
"""With warnings about the labels."""


def described(corpus: state.Corpus, model: str | None) -> Described:
    """`model` labels the documents that have no labels."""
    transcripts, changed = corrected_gold(corpus.transcripts)
    transcripts, reviewed = corrected_suggestions(transcripts)
    changed += reviewed
    corrected = [new for new, old in zip(transcripts, corpus.transcripts, strict=True) if new is not old]
    version = model and Card.read(models.checkpoint_folder(model)).checkpoint_hash
    key = corpus.key, model, version, data_hash(corrected)
    kept: dict[object, Described] = place.results("descriptions")
    if key not in kept:
        origins = ["invented and model-labelled" if corpus.is_sample else "the files' own"]
        origins = origins if any(one.labelled for one in corpus.transcripts) else []
        origins += [f"{counted(changed, 'unit')} corrected in the workspace"] if changed else []
        warnings = _suggested(transcripts)
        origins += ["a model's output"] if warnings else []
        with progress_bar() as progress:
            if model and not all(one.labelled for one in transcripts):
                warnings += _notices(model, transcripts)
                origins.append(f"predicted by {model}")
                transcripts = _labelled(model, transcripts, progress)
            kept[key] = describe(transcripts, "; ".join(origins), progress), warnings
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
    return kept[key]


def _suggested(transcripts: Sequence[Transcript]) -> list[str]:
    number = sum(any(unit.origin == "suggested" for unit in one.units) for one in transcripts)
    return [f"In {counted(number, 'document')}, the unreviewed labels are a model's output."] if number else []


def _notices(model: str, transcripts: Sequence[Transcript]) -> list[str]:
    bare = [one for one in transcripts if not one.labelled]
    which = "These files have" if len(bare) == len(transcripts) else f"Of these documents, {len(bare):,} came with"
    notices = [
        f"{which} no labels, so these figures count what the model {model} finds in them, mistakes included.",
        next(filter(None, map(state.load_model(model).notice, bare)), None),
        verbatim_notice(bare[0]),
    ]
    return list(filter(None, notices))


def _labelled(name: str, transcripts: Sequence[Transcript], progress: Progress) -> list[Transcript]:
    bare = [transcript for transcript in transcripts if not transcript.labelled]
    found = state.load_model(name).label_each(bare, progress=progress)
    return [transcript if transcript.labelled else next(found) for transcript in transcripts]
