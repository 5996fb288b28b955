"""The papers' own numbers and settings. Wherever one is shown, it is marked as published."""
