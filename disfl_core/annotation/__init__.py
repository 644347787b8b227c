"""Correcting labels: the store, agreement between annotators, and queues."""
