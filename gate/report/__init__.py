"""Render a result."""
