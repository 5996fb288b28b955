"""A reproducible benchmark suite for predicting ICD codes from clinical notes.

Each command has a function here. `icdbench.run` and `icdbench.load` are the ones to start with.
"""

from lazy_loader import attach_stub

# The names in __init__.pyi load on first use, so that `icdbench --help` need not wait for pandas.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
