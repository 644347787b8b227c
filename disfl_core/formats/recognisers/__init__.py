"""What speech recognisers write."""
