"""Captions and subtitles."""
