"""The `linear` classifier: one-vs-rest for thousands of labels."""
