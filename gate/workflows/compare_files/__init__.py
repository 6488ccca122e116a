"""The verdict for two result files that were made elsewhere."""
