"""The CRF baseline."""
