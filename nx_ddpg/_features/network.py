"""The prepared features of a network: read, condensed, turned along the links, and smoothed."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nx_ddpg._features import agreement
from nx_ddpg._features.columns import read_columns
from nx_ddpg._features.directions import link_directions
from nx_ddpg._features.pca import principal_axes
from nx_ddpg._features.smoothing import surroundings, surroundings_weight
from nx_ddpg._features.structure import finer_share, link_coordinates, structural_order
from nx_ddpg._features.words import unit_rows
from nx_ddpg._metrics.vectors import Cosine, squared_norms
from nx_ddpg._utils.arrays import Floats, Mask, Matrix

#: Principal directions among which the links choose.
DIMENSIONS = 96
#: Each direction counts as if it had at least this correlation, so that weak links leave PCA.
LEAST_CORRELATION = 0.002
#: A direction that correlates against the others by this much is not smoothed, and by twice this
#: much it is smoothed with the opposite sign.
CLEAR_CORRELATION = 0.03
#: In fewer than `DIMENSIONS` columns the links' directions remove less noise, so the surroundings
#: count for more: by this multiple of the ratio of noise to signal, up to this factor.
NOISE_GAIN, MOST_GAIN = 2.5, 4.0
#: The most that the links' own coordinates make up of the smoothed vectors.
MOST_STRUCTURE = 0.9


class NetworkFeatures:
    """The features X of the ``described`` nodes, on links of strength A, whose mean is 1.

    Without features, each node is described by its neighbours.
    """

    def __init__(
        self, A: sparse.csr_array, X: Matrix | None, described: Mask, types: NDArray[np.str_]
    ) -> None:
        self.A, self.has_features = A, X is not None
        if X is None:
            described = np.diff(A.indptr) > 0
            X = (A + sparse.eye_array(len(described))).tocsr()[described][:, structural_order(A)]
            X, types = X.sorted_indices(), np.array(["word"])
        self.described, self.known = described, described.copy()
        self.components = np.zeros((len(described), 1))
        if described.any():
            self.columns = read_columns(X, np.broadcast_to(types, X.shape[1]))
            self.known[described] = self.columns.known
        if self.known.any():
            matrix = self.columns.matrix
            Z = _principal(matrix if self.columns.known.all() else matrix[self.columns.known])
            self.components = np.zeros((len(described), Z.shape[1]))
            self.components[self.known] = Z
        mask = sparse.diags_array(self.known.astype(float))
        self._known_links = A if self.known.all() else sparse.csr_array(mask @ A @ mask)
        self.directions = link_directions(self._known_links, self.components)

    @cached_property
    def significance(self) -> float:
        """How sure it is, from 0 to 1, that the features say anything about the links."""
        return agreement.significance(self._known_links, self.components)

    @cached_property
    def structure(self) -> Floats:
        """The coordinates that the links alone give."""
        return link_coordinates(self.A)

    def smoothing(self) -> float:
        """Estimate how alike linked nodes are, noise aside, from −1 to 1."""
        if not self.has_features:
            return 1.0
        return self.significance * agreement.persistence(self._known_links, self.components) + 0.0

    def irrelevance(self) -> float:
        """How sure it is, from 0 to 1, that the links have a structure which the features miss."""
        if not self.components.any():
            return 1.0
        doubt = 1 - self.significance
        doubt = doubt and doubt * (1 - agreement.sizeable(self._known_links, self.components))
        return doubt and doubt * round(math.sqrt(squared_norms(self.structure.T).max(initial=0)), 4)

    def random_share(self) -> float:
        return agreement.random_share(self._known_links, self.own(1))

    @cached_property
    def exact(self) -> Cosine:
        """The cosine of all the scaled columns."""
        return Cosine(for_all_nodes(self.columns.matrix, self.described))

    @cached_property
    def broad(self) -> Floats:
        """The principal components, as unit vectors."""
        return _on_sphere(self.components, self.known)

    def own(self, smoothing: float) -> Floats:
        """Return each node's own features, weighted by how well the links follow each direction."""
        coordinates, correlations = self.directions
        weights = np.sqrt(np.abs(smoothing * correlations) + LEAST_CORRELATION)
        return _even_lengths(coordinates * weights)

    def smoothed(self, smoothing: float) -> Floats:
        """Return unit vectors to compare by cosine. A node of which nothing is known has zeros."""
        Z, known = self.own(smoothing), self.known
        if smoothing or not known.all():
            correlations = self.directions.correlations
            signs = np.clip(math.copysign(1, smoothing) + correlations / CLEAR_CORRELATION, -1, 1)
            around = surroundings(self.A, Z, signs)
            known = known | around.any(axis=1)
            inferred = around[~self.known]
            Z += surroundings_weight(self.A, smoothing) * self._gain(Z, smoothing) * around
            size = math.sqrt(squared_norms(Z[self.known]).sum() / max(self.known.sum(), 1))
            Z[~self.known] = size * unit_rows(inferred)
        Z = _on_sphere(Z, known)
        if self.has_features and smoothing > 0:  # Coarse features must not hide finer communities.
            share = (
                MOST_STRUCTURE * smoothing * finer_share(self.A, self.structure, self.components)
            )
            if share:
                parts = np.sqrt(1 - share) * Z, np.sqrt(share) * unit_rows(self.structure)
                return unit_rows(np.hstack(parts) * known[:, None])
        return Z

    def _gain(self, own: Floats, smoothing: float) -> float:
        if own.shape[1] == DIMENSIONS:
            return 1.0
        noise = agreement.noise_odds(self._known_links, own, smoothing)
        return min(max(NOISE_GAIN * noise, 1), DIMENSIONS / own.shape[1], MOST_GAIN)


def for_all_nodes(X: Matrix, described: Mask) -> Matrix:
    """Give a matrix of the described nodes a row of zeros for each of the others."""
    return (
        X if described.all() else sparse.eye_array(len(described), format="csr")[:, described] @ X
    )


def _principal(X: Matrix) -> Floats:
    if X.shape[1] > DIMENSIONS:
        X = X.astype(np.float32)
        Z = (X @ principal_axes(X, DIMENSIONS)).astype(float)
    else:
        Z = X.toarray() if sparse.issparse(X) else X
    Z = Z - Z[0]  # Equal rows become exactly 0.
    return _even_lengths(Z - Z.mean(axis=0))


def _lift(Z: Floats) -> float:
    """Return the size of a typical entry of the rows that are not zero."""
    return math.sqrt(squared_norms(Z).sum() / max(np.count_nonzero(Z.any(axis=1)), 1) / Z.shape[1])


def _even_lengths(Z: Floats) -> Floats:
    """Give the rows nearly unit length in many dimensions, but keep their lengths apart in few."""
    return Z / np.sqrt(squared_norms(Z) + (_lift(Z) ** 2 or 1))[:, None]


def _on_sphere(Z: Floats, known: Mask) -> Floats:
    """Normalise the rows after adding a constant column, which keeps points on one ray apart."""
    return unit_rows(np.column_stack([Z, _lift(Z) * known]))
