"""Steps that work out distances once, for all the classifiers that ask for them."""

from icdbench.classifiers.distances import SharedDistances, squared_distances
from icdbench.evaluation.splits import Partition
from icdbench.pipeline.features import Features


def all_pairs(features: Features) -> SharedDistances:
    """The distances between all documents, if they fit into memory."""
    return SharedDistances(squared_distances(features.X))


def neighbours(
    features: Features, partition: Partition, distances: SharedDistances, k: int
) -> SharedDistances:
    """The k nearest training documents of each document that a partition scores."""
    test, train = features.positions(partition.test), features.positions(partition.train)
    nearest = distances.between(features.X, test, train).nearest(k)
    return SharedDistances(neighbours=nearest, listed=test)
