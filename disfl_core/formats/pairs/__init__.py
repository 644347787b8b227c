"""Pairs of a disfluent text and its fluent version, as labelled units where that can be done."""
