"""Many rows at once: trace one row, plan the work, and replay it over NumPy columns."""
