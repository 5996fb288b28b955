"""Scoring new notes with a linear model that is refitted on all of a run's data."""
