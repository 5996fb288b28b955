"""Time and memory of `linear` on a synthetic matrix, beside its own forecast.

    python -m benchmarks.linear_scale [--train N] [--test N] [--labels N] [--threads N]

The default size is that of MIMIC-IV's ICD-10 task.
"""

import argparse
import time
import tracemalloc

import numpy as np
from joblib import parallel_config

from benchmarks.peers.label_race import problem_of
from benchmarks.peers.label_tasks import synthetic
from icdbench import Linear, Workload

TERMS = 80_000
WORDS = 1150  # of 1,500, once stop words are gone
SCORES_AT_ONCE = 2**23  # as in a run


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name, default in {"train": 89_099, "test": 33_180, "labels": 7942, "threads": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    size = parser.parse_args()
    X, Y, X_test, _, _ = problem_of(synthetic(size.train, size.test, size.labels, TERMS, WORDS))
    Linear().fit(X[:100], Y[:100, :8]).predict_proba(X_test[:1])  # compiles

    block = SCORES_AT_ONCE // Y.shape[1]
    tracemalloc.start()
    wall, start = time.perf_counter(), time.process_time()
    with parallel_config(backend="threading", n_jobs=size.threads):
        model = Linear().fit(X, Y)
        fitted = time.process_time()
        for first in range(0, size.test, block):
            model.predict_proba(X_test, rows=np.arange(first, min(first + block, size.test)))
    end, peak = time.process_time(), tracemalloc.get_traced_memory()[1] / 1e6

    columns = X.nnz / size.train
    forecast = model.cost(Workload(size.train, size.test, WORDS, columns, columns, Y.shape[1]))
    matrix = (X.nnz + X_test.nnz) * 8e-6
    print(f"{X.shape[0]:,} × {X.shape[1]:,} with {columns:.0f} in a row, {Y.shape[1]:,} labels")
    print(f"CPU: {fitted - start:.1f} s to fit and {end - fitted:.1f} s to score")
    print(f"Wall: {time.perf_counter() - wall:.1f} s on {size.threads} threads")
    print(f"Memory: {peak:.0f} MB beside the matrix's {matrix:.0f} MB; {model.coef_.nnz:,} weights")
    print(f"Forecast: {forecast.seconds:.1f} s of CPU and {forecast.megabytes:.0f} MB in all")


if __name__ == "__main__":
    main()
