"""What several models compute from words."""
