"""Production drift."""
