"""One module per command, named after it. Heavy imports stay inside the function."""
