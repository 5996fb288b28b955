"""How often an error analysis's intervals cover the truth, for groups of a few patients.

Usage: python -m benchmarks.group_coverage
"""

import numpy as np

from icdbench.evaluation.bootstrap import bootstrap
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.sample import Sample
from icdbench.report.own.group_results import small_sample_estimate

NAMES = ["precision_micro", "recall_micro", "f1_micro"]
PREVALENCES = np.geomspace(0.4, 0.02, 30)
SAMPLES, DRAWS = 1500, 500


def measured(random, patients, draws, seed=0):
    """Patients have 1.5 documents on average, and the model suits some of them better."""
    group = np.repeat(np.arange(patients), 1 + random.poisson(0.5, patients))
    skill = random.normal(1.8, 0.5, (patients, 1))[group]
    truth = random.random((len(group), len(PREVALENCES))) < PREVALENCES
    scores = truth * skill + random.normal(size=truth.shape)
    sample = Sample.of(truth, scores, scores > 1.4, group)
    return bootstrap([sample], [METRICS[name] for name in NAMES], draws, seed)


def main():
    random = np.random.default_rng(0)
    true = [found.value for found in measured(random, 100_000, 0)]
    for patients in (3, 5, 11, 20, 50):
        plain, widened = [], []
        for seed in range(SAMPLES):
            found = measured(random, patients, DRAWS, seed)
            plain.append([each.interval() for each in found])
            pairs = zip(NAMES, found, strict=True)
            widened.append([small_sample_estimate(n, [each], patients)[1:] for n, each in pairs])
        for name, intervals in (("unwidened", plain), ("widened", widened)):
            low, high = np.moveaxis(np.array(intervals), -1, 0)
            covered = ((low <= true) & (true <= high)).mean(axis=0)
            print(f"{patients} patients, {name}: {', '.join(f'{x:.1%}' for x in covered)}")


if __name__ == "__main__":
    main()
