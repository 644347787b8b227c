"""A model's labels for what is on the page, computed once."""

from disfl_core.models.base import Model
from disfl_core.progress import Progress
from disfl_core.transcript import Transcript
from disfl_core.ui import place
from disfl_core.ui.state import load_model
from disfl_core.ui.widgets.progress import progress_bar

_KEPT = 8


def label_as_pages_do(model: Model, transcript: Transcript, progress: Progress = lambda task, done: None) -> Transcript:
    """Always in the same batches, so that a text gets the very units under which its edits were stored."""
    [result] = model.label_each([transcript], progress=progress)
    return result


def labelled(model_name: str, transcript: Transcript, key: object) -> Transcript:
    """`key` identifies the transcript. The results stay with the visitor's tab."""
    kept: dict[object, Transcript] = place.results("predictions")
    model = load_model(model_name)
    key = model.card.checkpoint_hash, key
    if key not in kept:
        with progress_bar() as progress:
            kept[key] = label_as_pages_do(model, transcript, progress)
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
    return kept[key]
