"""ICD codes: their spellings, the 19 groups, and label schemes."""
