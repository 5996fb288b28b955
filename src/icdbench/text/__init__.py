"""From the text of notes to token ids, once."""
