"""Likely missing and unsupported codes, the sheet that lists them, and its review."""
