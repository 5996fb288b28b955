"""Stored models: choosing, fitting and applying one, and writing its scores."""
