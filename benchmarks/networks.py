"""Synthetic attributed networks with planted classes."""

import networkx as nx
import numpy as np
from scipy import sparse


def planted_links(y, degree, same_class, rng):
    """Return a graph with heavy-tailed degrees, where this share of links stay in their class."""
    n, classes = len(y), y.max() + 1
    count = int(degree * n / 2)
    fame = rng.pareto(2.5, n) + 1
    tails = rng.choice(n, count, p=fame / fame.sum())
    shift = np.where(rng.random(count) < same_class, 0, rng.integers(1, classes, count))
    wanted, heads = (y[tails] + shift) % classes, np.empty(count, int)
    for label in range(classes):
        members, linked = np.flatnonzero(y == label), wanted == label
        heads[linked] = rng.choice(members, linked.sum(), p=fame[members] / fame[members].sum())
    G = nx.empty_graph(n)
    G.add_edges_from(np.column_stack([tails, heads])[tails != heads].tolist())
    return G


def word_counts(y, on_topic, rng, length=30, vocabulary=2000):
    """Return texts with Zipf's word frequencies. A class's own ranking gives some of the words."""
    rankings = np.array([rng.permutation(vocabulary) for _ in range(y.max() + 2)])
    frequency = 1 / (np.arange(vocabulary) + 10)
    rows = np.repeat(np.arange(len(y)), length)
    ranks = rng.choice(vocabulary, len(rows), p=frequency / frequency.sum())
    words = rankings[np.where(rng.random(len(rows)) < on_topic, y[rows], -1), ranks]
    return sparse.csr_array((np.ones(len(rows)), (rows, words)), (len(y), vocabulary))


def measurements(y, separation, rng, columns=20):
    """Return unit Gaussian noise around class centres that lie about ``separation`` apart."""
    centres = rng.normal(scale=separation / np.sqrt(2 * columns), size=(y.max() + 1, columns))
    return 10 + centres[y] + rng.normal(size=(len(y), columns))
