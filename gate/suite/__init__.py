"""Read config, cases and prompts from a file source."""
