"""The history, in SQLite or PostgreSQL."""
