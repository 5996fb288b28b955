"""One file for each thing that a user does, and what those share."""
