"""Wordings, the short runs of words that name a label, and where notes have them."""
