"""How often the verdict is wrong, and what it costs, on simulated models."""
