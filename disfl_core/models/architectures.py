"""The one description of each kind of model. Its modules, and so torch, are imported only when they are used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """`models/<module>.py` has ``load(folder, card)``, and `training/recipes/<name>.py` has a ``RECIPE``."""

    name: str
    module: str
    description: str
    learns_in_epochs: bool = True
    """Otherwise it is solved in one go, and there is nothing to go on from."""
    needs_encoder: bool = False
    """Whether training it from scratch must download a pretrained encoder."""
    offline_settings: Mapping[str, Any] = field(default_factory=dict)
    """What lets it be trained from scratch without a download that is only optional."""
    finds_units: bool = False
    runs_on_torch: bool = True
    training_package: str | None = None
    """An optional package that torch would miss only when the first epoch is saved."""


ARCHITECTURES = {
    one.name: one
    for one in (
        Architecture(
            name="transformer",
            module="transformer.model",
            description="Fine-tuned encoder that predicts repairs, fillers and unit boundaries",
            needs_encoder=True,
            finds_units=True,
            runs_on_torch=False,
            training_package="onnxscript",
        ),
        Architecture(
            name="scout",
            module="transformer.scout",
            description="Small, quick network with the transformer's outputs, which can spare it the easy words",
            needs_encoder=True,
            finds_units=True,
            runs_on_torch=False,
            training_package="onnxscript",
        ),
        Architecture(
            name="pointer",
            module="pointer.model",
            description="Pointer network (Wang, Che and Liu 2016)",
            needs_encoder=True,
        ),
        Architecture(
            name="acnn",
            module="convolutional.acnn",
            description="Auto-correlational network (Jamshid Lou, Anderson and Johnson 2018)",
            offline_settings={"pretrained_start": False},
        ),
        Architecture(
            name="cnn",
            module="convolutional.cnn",
            description="Convolutional baseline (Jamshid Lou, Anderson and Johnson 2018)",
            offline_settings={"pretrained_start": False},
        ),
        Architecture(
            name="crf",
            module="crf.model",
            description="Conditional random field baseline (Wang, Che and Liu 2016)",
            learns_in_epochs=False,
            runs_on_torch=False,
        ),
    )
}
