"""One training bootstrap in scikit-learn, with each solver that suits sparse features.

The resample is given as weights, and its undrawn rows are dropped. Each solver stops as early as
it can while reaching the optimal objective to about a part in a thousand.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

# liblinear penalises the intercept; intercept_scaling makes that penalty negligible.
SOLVERS = {
    "lbfgs": {"solver": "lbfgs", "tol": 1e-5, "max_iter": 1000},
    "newton-cg": {"solver": "newton-cg", "tol": 1e-4},
    "liblinear": {"solver": "liblinear", "intercept_scaling": 10},
    "liblinear, dual": {
        "solver": "liblinear",
        "dual": True,
        "intercept_scaling": 3,
        "tol": 0.1,
        "max_iter": 1000,
    },
}


def refit(X, Y, X_test, drawn, C, positive_weight, settings):
    """Coefficients (labels × features) and test probabilities."""
    X, Y, weights = X[drawn > 0], Y[drawn > 0], drawn[drawn > 0]
    class_weight = {False: 1, True: positive_weight}
    models = [
        LogisticRegression(C=C, class_weight=class_weight, random_state=0, **settings).fit(
            X, y, weights
        )
        for y in Y.T
    ]
    scores = np.column_stack([model.predict_proba(X_test)[:, 1] for model in models])
    return np.vstack([model.coef_ for model in models]), scores
