"""The recommended model: words and official ICD titles, blended into calibrated probabilities."""
