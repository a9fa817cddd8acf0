"""The graph that joins a network's nodes to those of the most similar vectors."""

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.vectors import Cosine, squared_norms
from nx_ddpg._neighbors.search import nearest_with_copies, usual_neighbors
from nx_ddpg._utils.arrays import Floats, Pairs

#: Neighbours come from at most this many nodes, which keeps the work linear.
SAMPLED_NODES = 20_000


def neighbor_graph(Z: Floats, search: str, seed: int = 0) -> sparse.csr_array:
    """Join each row that is not zero to its nearest by cosine, with weight 1."""
    n, known = len(Z), np.flatnonzero(squared_norms(Z))
    if not known.size:
        return sparse.csr_array((n, n))
    sample = np.random.default_rng(seed).permutation(known)
    among = np.sort(sample if search == "exact" else sample[:SAMPLED_NODES])
    count = usual_neighbors(n) + 1  # One may be the row itself.
    found = nearest_with_copies(Cosine(Z), known, among, count).indices
    near = Pairs.unordered(known.repeat(found.shape[1]), found.ravel(), n)
    return near.matrix(np.ones(near.size), n)
