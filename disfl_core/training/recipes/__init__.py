"""How each architecture is trained."""
