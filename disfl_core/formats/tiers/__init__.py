"""Praat's and ELAN's tiers."""
