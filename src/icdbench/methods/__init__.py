"""The model contract, and the loading, calling and checking of anyone's model."""
