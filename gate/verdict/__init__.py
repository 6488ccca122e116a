"""From samples and policy to findings, and to what to sample next. No I/O."""
