"""How the CNN baseline is trained: as the ACNN is."""

from dataclasses import asdict, replace

from disfl_core.models.cnn import SETTINGS
from disfl_core.training.acnn import AcnnRecipe


class CnnRecipe(AcnnRecipe):
    default_schedule = replace(AcnnRecipe.default_schedule, epochs=6, learning_rate=1e-3, weight_decay=0.2)
    default_settings = asdict(SETTINGS)
    description = "Convolutional baseline (Jamshid Lou, Anderson and Johnson 2018)"


RECIPE = CnnRecipe
