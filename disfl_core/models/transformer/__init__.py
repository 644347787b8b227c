"""The fine-tuned encoder."""
