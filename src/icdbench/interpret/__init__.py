"""What a fitted model has learned: its words, its evidence, its mistakes and its map."""
