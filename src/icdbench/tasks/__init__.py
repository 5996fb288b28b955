"""The question that a run asks: its documents, their labels, and how they are split."""
