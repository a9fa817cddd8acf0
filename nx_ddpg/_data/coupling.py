"""Bibliographic coupling: nodes are related if they cite the same works outside the network."""

import numpy as np
from scipy import sparse

from nx_ddpg._neighbors.paths import best_joined, paired_products

#: From this cosine of their references, two nodes count as linked.
COUPLED = 0.05
#: A node proposes at most this many, so that a much cited work makes no clique.
PARTNERS = 10


def with_coupling(A: sparse.csr_array, references: sparse.csr_array | None) -> sparse.csr_array:
    """Return the links A, and links of strength 1 between the coupled nodes that have none."""
    if references is None:
        return A
    n = A.shape[0]
    pairs = best_joined(references, references.T.tocsr(), np.full(n, PARTNERS), A)
    pairs = pairs.take(paired_products(references, pairs) > COUPLED)
    return A + pairs.matrix(np.ones(pairs.size), n)
