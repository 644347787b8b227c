"""Assignment, progress and adjudication."""
