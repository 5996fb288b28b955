"""Runs a suite as a graph of pure, cached steps."""
