"""Plain text and Word documents."""
