"""How the CNN baseline is trained: as the ACNN is."""

from dataclasses import asdict, replace

from disfl_core.models.convolutional.cnn import SETTINGS
from disfl_core.training.recipes.acnn import AcnnRecipe


class CnnRecipe(AcnnRecipe):
    default_schedule = replace(AcnnRecipe.default_schedule, epochs=5, learning_rate=1.5e-3)
    default_settings = asdict(SETTINGS)


RECIPE = CnnRecipe
