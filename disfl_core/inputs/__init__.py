"""From paths, archives and corpus names to transcripts."""
