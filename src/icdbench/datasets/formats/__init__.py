"""One module per file format, each with a function ``batches`` that yields tables of strings."""
