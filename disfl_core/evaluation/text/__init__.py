"""Scores of text: what became of each word of the gold in a system's output."""
