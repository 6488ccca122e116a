"""Score one answer."""
