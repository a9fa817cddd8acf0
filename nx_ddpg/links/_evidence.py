"""The evidence that two nodes belong together. A link is never evidence for itself."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._metrics.vectors import squared_norms
from nx_ddpg._neighbors.paths import paired_products, path_sums, three_step_sums
from nx_ddpg._utils.arrays import Floats, Pairs, row_blocks


class Evidence(NamedTuple):
    """A value for each pair, as it would be if the pair were not linked."""

    #: Cosines: of the features, of their principal components, and of those together with the
    #: neighbours'.
    similarity: Floats
    broad_similarity: Floats
    surroundings: Floats
    #: The cosine of the references outside the network.
    coupling: Floats
    #: Shared neighbours, each by the inverse of its degree (resource allocation).
    two_steps: Floats
    #: Paths of three links, divided by the root of the degree of each node on them.
    three_steps: Floats
    lower_degree: Floats
    higher_degree: Floats

    def predictors(self) -> Floats:
        """Return columns in which the log-odds of a link are about linear."""
        skewed = np.array([self.similarity, self.coupling, self.two_steps, self.three_steps])
        low, high = np.log1p([self.lower_degree, self.higher_degree])
        roots = np.sign(skewed) * np.sqrt(np.abs(skewed))
        return np.column_stack(
            [*roots, self.broad_similarity, self.surroundings, low, high, low * high]
        )


def evidence_for(data: Dataset, pairs: Pairs) -> Evidence:
    A, degree, none = data.A, data.A.sum(axis=1), np.zeros(pairs.size)
    arcs = pairs.from_lesser(degree)
    own = A[arcs] if pairs.size else none
    low, high = (degree[np.array(arcs)] - own).clip(0)
    similarity: Floats
    similarity = broad = surroundings = none
    if data.features is not None:
        similarity = 1 - data.prepared.exact.paired(*pairs)
        broad, surroundings = _cosines(A, data.prepared.broad.astype(np.float32), arcs, own)
    return Evidence(
        np.where(np.abs(similarity) > 1e-12, similarity, 0),
        broad,
        surroundings,
        none if data.cited is None else paired_products(data.cited, pairs),
        path_sums(A, A, arcs, 1 / degree.clip(1)),
        three_step_sums(A, arcs, own) / np.sqrt((1 + low) * (1 + high)),
        low,
        high,
    )


def _cosines(A: sparse.csr_array, Z: Floats, arcs: Pairs, own: Floats) -> Floats:
    """Compare the ends' principal components, alone and with those of their other neighbours.

    A hub says less of each neighbour, so a node counts by the inverse root of its degree.
    """
    votes = Z / np.sqrt(A.sum(axis=1).clip(1), dtype=np.float32)[:, None]
    pooled, cosines = votes + A.astype(np.float32) @ votes, np.empty((2, arcs.size))
    for part in row_blocks(arcs.size, 8 * Z.shape[1]):
        i, j, link = arcs.i[part], arcs.j[part], own[part, None].astype(np.float32)
        u, v = pooled[i] - link * votes[j], pooled[j] - link * votes[i]
        lengths = np.sqrt(squared_norms(u) * squared_norms(v)).clip(1e-6)
        cosines[:, part] = np.vecdot(Z[i], Z[j]), np.vecdot(u, v) / lengths
    return cosines
