"""What the readers of hospitals' exports share, and the parts of each."""
