"""Hold the judge against the labels of people."""
