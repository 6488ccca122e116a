"""Draw samples: concurrency, cache and spending caps."""
