"""The editor, and the parts of the team pages."""
