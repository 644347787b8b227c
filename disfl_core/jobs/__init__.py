"""Training on the user's own labels: what is held out, the background process, and the closing comparison."""
