"""Intervals, significance tests and verdicts on claims."""
