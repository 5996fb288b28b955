"""Multi-label classifiers, as scikit-learn estimators, and the work they share."""
