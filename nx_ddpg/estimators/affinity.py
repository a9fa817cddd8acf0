"""The DDPG as a transformer."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from nx_ddpg._utils.arrays import Matrix
from nx_ddpg.estimators._base import DDPGEstimator
from nx_ddpg.typing import MatrixLike


class DDPGAffinity(ClassNamePrefixFeaturesOutMixin, TransformerMixin, DDPGEstimator):
    """Turn points into their DDPG's sparse weights, for estimators that take "precomputed".

    The parameters are those of `ddpg_graph`, and ``random_state`` is another name for ``seed``.

    Attributes
    ----------
    affinity_matrix_ : csr_array
        The symmetric weights among the fitted points.
    report_ : dict
        The solve's report.
    metric_map_ : Projection or None
        What `learn_metric` gave, if the metric is "learned".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.manifold import SpectralEmbedding
    >>> W = DDPGAffinity().fit_transform(np.arange(30)[:, None])
    >>> SpectralEmbedding(2, affinity="precomputed").fit_transform(W).shape
    (30, 2)
    """

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Learn the graph. ``y`` is ignored."""
        self._learn(self._features(X, fitting=True), self.metric)
        self._n_features_out = self.X_.shape[0]
        return self

    def transform(self, X: MatrixLike) -> sparse.csr_array:
        """Return affinities to the fitted points.

        The fitted points get the DDPG's weights. An unseen point gets a weighted mean of the rows
        of its five nearest fitted points.
        """
        check_is_fitted(self)
        X = self._features(X)
        # Duplicate points have different rows, so the fitted data is matched by position.
        if _equal(X, self.X_):
            return self.affinity_matrix_.copy()
        rows = self._interpolation(X, np.arange(self._n_features_out)) @ self.affinity_matrix_
        rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)
        return rows


def _equal(A: Matrix, B: Matrix) -> bool:
    if isinstance(A, pd.DataFrame):
        return A.equals(B)
    return A.shape == B.shape and not (A != B).sum()
