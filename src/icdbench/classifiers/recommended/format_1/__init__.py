"""Scores with the recommended models that were stored before wordings, exactly as they did."""
