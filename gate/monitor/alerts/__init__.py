"""Tell people: what to say, and the channels that carry it."""
