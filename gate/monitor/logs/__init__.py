"""Read production logs."""
