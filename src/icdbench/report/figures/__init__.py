"""One module for each kind of figure, and the parts that they share."""
