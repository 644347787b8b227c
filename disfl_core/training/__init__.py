"""One training loop; each model supplies a recipe."""
