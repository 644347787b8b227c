"""The workspace's database, and all that reads and writes it."""
