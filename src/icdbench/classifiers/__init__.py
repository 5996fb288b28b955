"""Multi-label classifiers, as scikit-learn estimators, and the work they share."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
