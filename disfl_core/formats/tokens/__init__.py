"""Files with a record for each word or unit."""
