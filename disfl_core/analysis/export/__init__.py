"""An analysis as tables, charts and a report."""
