"""A reproducible benchmark suite for predicting ICD codes from clinical notes."""
