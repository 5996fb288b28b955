"""One reader per layout, each with a function ``read`` that returns a ``Source``."""
