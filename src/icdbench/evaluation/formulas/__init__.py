"""Metric formulas. Each maps a `Tally` to values for all of its draws at once, NaN if undefined."""
