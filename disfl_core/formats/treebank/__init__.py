"""Treebank disfluency markup, and the files that hold it."""
