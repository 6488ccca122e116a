"""Find the smallest part of a change that does the harm."""
