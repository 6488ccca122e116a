"""Data only: what the other packages hand to each other."""
