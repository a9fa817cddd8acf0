"""Seeded synthetic inputs of any size, each with classes."""

import numpy as np

from benchmarks.networks import planted_links, word_counts


def gaussian(n, d=20):
    """One round cloud, whose classes are its quadrants."""
    X = np.random.default_rng(0).normal(size=(n, d))
    return X, 2 * (X[:, 0] > 0) + (X[:, 1] > 0)


def mixture(n, d=100):
    """Ten overlapping clouds whose spread falls off across the dimensions, as in embeddings."""
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=n)
    centres, X = 0.6 * rng.normal(size=(10, d)), rng.normal(size=(n, d))
    for cloud, centre in enumerate(centres):  # In place, since X may take gigabytes.
        np.add(X, centre, out=X, where=(y == cloud)[:, None])
    X /= np.sqrt(np.arange(1, d + 1))
    return X, y


def surface(n):
    """A Swiss roll, whose classes are its inner and outer half."""
    angle, height = np.random.default_rng(0).uniform([5, 0], [14, 20], (n, 2)).T
    return np.column_stack([angle * np.cos(angle), height, angle * np.sin(angle)]), angle > 9.5


def topics(n, vocabulary=5000):
    """Sparse word counts on ten topics."""
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=n)
    return word_counts(y, 0.3, rng, length=60, vocabulary=vocabulary), y


def citations(n):
    """Papers with word counts and five times as many links, mostly within a topic."""
    X, y = topics(n)
    return planted_links(y, 10, 0.8, np.random.default_rng(1)), X, y
