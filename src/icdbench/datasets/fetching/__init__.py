"""Downloading the published files that need no credentials."""
