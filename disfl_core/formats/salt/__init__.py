"""SALT, in which speech therapists transcribe language samples."""
