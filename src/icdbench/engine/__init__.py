"""Runs a graph of cached steps. It knows nothing of ICD codes or models."""
