"""The history as one static page."""
