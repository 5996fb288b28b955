"""Suite files: their schema, how they are resolved, and the built-in ones."""
