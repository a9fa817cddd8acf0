"""The evidence that two nodes belong together. A link is never evidence for itself."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nx_ddpg._data.coupling import with_coupling
from nx_ddpg._features.network import NetworkFeatures
from nx_ddpg._metrics.vectors import Cosine, squared_norms
from nx_ddpg._neighbors.paths import paired_products, path_sums, three_step_sums
from nx_ddpg._utils.arrays import Floats, Mask, Matrix, Pairs, row_blocks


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


@dataclass
class Witness:
    """All that a network says of its nodes: links A, outside references, and features X."""

    A: sparse.csr_array
    references: sparse.csr_array | None
    X: Matrix | None
    described: Mask
    types: NDArray[np.str_]

    def __post_init__(self) -> None:
        self.n, self.degree = self.A.shape[0], self.A.sum(axis=1)

    @cached_property
    def relations(self) -> sparse.csr_array:
        """The links, and the pairs that their references couple."""
        return with_coupling(self.A, self.references)

    @cached_property
    def prepared(self) -> NetworkFeatures:
        return NetworkFeatures(self.relations, self.X, self.described, self.types)

    @cached_property
    def exact(self) -> Cosine:
        return Cosine(self.prepared.for_all_nodes(self.prepared.columns.matrix))

    @cached_property
    def broad(self) -> Floats:
        return self.prepared.on_sphere(self.prepared.components)

    def comparable(self, pairs: Pairs) -> Mask:
        """Mark the pairs whose ends both have features."""
        if self.X is None:
            return np.zeros(pairs.size, bool)
        return self.prepared.known[pairs.i] & self.prepared.known[pairs.j]

    def evidence(self, pairs: Pairs) -> Evidence:
        swap = self.degree[pairs.i] > self.degree[pairs.j]
        arcs = Pairs(np.where(swap, pairs.j, pairs.i), np.where(swap, pairs.i, pairs.j))
        none = np.zeros(pairs.size)
        own = self.A[arcs] if pairs.size else none
        low, high = (self.degree[np.array(arcs)] - own).clip(0)
        similarity = 1 - self.exact.paired(*pairs) if self.X is not None else none
        broad, surroundings = self._cosines(arcs, own) if self.X is not None else (none, none)
        return Evidence(
            np.where(np.abs(similarity) > 1e-12, similarity, 0),
            broad,
            surroundings,
            none if self.references is None else paired_products(self.references, pairs),
            path_sums(self.A, self.A, arcs, 1 / self.degree.clip(1)),
            three_step_sums(self.A, arcs, own) / np.sqrt((1 + low) * (1 + high)),
            low,
            high,
        )

    def _cosines(self, arcs: Pairs, own: Floats) -> Floats:
        """Compare the ends' principal components, alone and with those of their other neighbours.

        A hub says less of each neighbour, so a node counts by the inverse root of its degree.
        """
        Z = self.broad.astype(np.float32)
        votes = Z / np.sqrt(self.degree.clip(1), dtype=np.float32)[:, None]
        pooled, cosines = votes + self.A.astype(np.float32) @ votes, np.empty((2, arcs.size))
        for part in row_blocks(arcs.size, 8 * Z.shape[1]):
            i, j, link = arcs.i[part], arcs.j[part], own[part, None].astype(np.float32)
            u, v = pooled[i] - link * votes[j], pooled[j] - link * votes[i]
            lengths = np.sqrt(squared_norms(u) * squared_norms(v)).clip(1e-6)
            cosines[:, part] = np.vecdot(Z[i], Z[j]), np.vecdot(u, v) / lengths
        return cosines

    def canonical_order(self) -> np.ndarray:
        """Sort the nodes by what they are, so that a sample does not depend on their order."""
        keys = [self.degree, self.A @ self.degree, self.A @ (self.A @ self.degree)]
        if self.X is not None:
            X = self.exact.X
            keys.append(X @ (X.T @ (1 + self.degree)))
        return np.lexsort(np.array(keys[::-1], np.float32))
