"""The pointer network of Wang, Che and Liu 2016."""
