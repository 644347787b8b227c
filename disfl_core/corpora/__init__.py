"""Fetch, register and describe corpora."""
