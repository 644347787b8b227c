"""The sound behind a transcript: finding it, making it playable, and where each word stands in it."""
