"""What a fit and its scoring take, from measurements by benchmarks/linear_scale.py."""

from icdbench.classifiers.many_labels.held_out import trial_panels
from icdbench.classifiers.many_labels.panels import WIDTH, panels
from icdbench.classifiers.many_labels.weights import most_weights
from icdbench.engine.step import Cost
from icdbench.methods.costs import Workload

_SECONDS_PER_ENTRY = 1.6e-8  # of the matrix, for a panel of rare labels
_FREQUENT_PANELS = 12  # in which nearly every row moves the weights, so that they cost double
_SECONDS_PER_WEIGHT = 6e-9
_USUAL_WEIGHTS = 1500  # of a label, after pruning


def forecast(workload: Workload) -> Cost:
    """The seconds of one core, and the megabytes with the matrix, for a `workload`."""
    entries = workload.fitted * workload.columns
    if workload.columns == workload.terms:
        features = min(25 * entries**0.5, 120_000)  # Heaps' law
        weights = min(features / 3, most_weights(workload.labels), _USUAL_WEIGHTS)
        matrix_bytes = 11 * entries  # with the rows that are scored
    else:
        features = weights = workload.columns
        matrix_bytes = 26 * entries  # a dense embedding is also copied and centred

    fits = len(panels(workload.labels)) + trial_panels(workload.labels)
    seconds = (fits + min(fits, _FREQUENT_PANELS)) * entries * _SECONDS_PER_ENTRY
    seconds += fits * WIDTH * features * _SECONDS_PER_WEIGHT
    working_bytes = WIDTH * (20 * features + 8 * workload.fitted)
    model_bytes = 16 * workload.labels * weights  # twice over, while the panels are joined
    return Cost(0.05 + seconds, (matrix_bytes + working_bytes + model_bytes) / 1e6)
