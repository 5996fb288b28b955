"""`icdbench list`."""

from icdbench.cli.printing import print_table
from icdbench.registry import KINDS, registered
from icdbench.suites.builtin import BUILT_IN
from icdbench.suites.layers import read_layers


def list_names() -> None:
    """List the suites, data sets and models."""
    from icdbench.datasets.catalogue import DATASETS

    suites = [(name, read_layers(name)[-1][1]["title"]) for name in BUILT_IN]
    print_table(["Suite", "Title"], suites, text_columns=2)
    datasets = [(name, info.title) for name, info in DATASETS.items()]
    print_table(["Data set", "Title"], datasets, text_columns=2)
    for kind in KINDS:
        rows = [(name, entry["title"], entry["use"]) for name, entry in registered(kind).items()]
        print_table([kind.capitalize(), "Title", "Estimator"], rows, text_columns=3)
