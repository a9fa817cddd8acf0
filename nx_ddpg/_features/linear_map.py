"""A linear map from features to coordinates, for points seen or unseen."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._utils.arrays import Floats, Matrix, row_blocks

#: Entries within this factor of the largest tie with it when a sign is fixed.
SIGN_TIE = 1 - 1e-6


class LinearMap(NamedTuple):
    mean: Floats
    #: One row per direction.
    components: Floats
    eigenvalues: Floats
    #: Dimensions of the space in which the directions were sought.
    rank: int

    def apply(self, X: Matrix) -> Floats:
        if sparse.issparse(X):
            return X @ self.components.T - self.components @ self.mean
        scores = np.empty((len(X), len(self.components)))
        for part in row_blocks(*X.shape):
            scores[part] = (X[part] - self.mean) @ self.components.T
        return scores


def fix_signs(vectors: Floats) -> Floats:
    """Flip each column so that its largest entry, or the first of the largest, is positive."""
    sizes = np.abs(vectors)
    largest = (sizes >= SIGN_TIE * sizes.max(axis=0)).argmax(axis=0)
    return vectors * np.where(vectors[largest, np.arange(len(largest))] < 0, -1, 1)
