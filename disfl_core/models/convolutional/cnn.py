"""The baseline of Jamshid Lou, Anderson and Johnson (2018): the ACNN's code, without the auto-correlation term."""

from disfl_core.models.convolutional.acnn import AcnnSettings, load

__all__ = ["SETTINGS", "load"]

# Table 1 of the paper.
SETTINGS = AcnnSettings(
    kernels=570,
    contexts=(((0, 1), (1, 1), (4, 4)), ((1, 1), (2, 2), (3, 4)), ((0, 1), (1, 2), (2, 3))),
    comparison="none",
    dropout=0.49,
)
