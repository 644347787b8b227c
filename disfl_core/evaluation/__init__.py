"""Scoring takes annotations, never models."""
