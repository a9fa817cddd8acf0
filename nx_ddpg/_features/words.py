"""TF-IDF, and rows of unit length."""

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.vectors import divided_rows, squared_norms
from nx_ddpg._utils.arrays import Floats, Matrix


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Return ``(1 + log count) × idf`` with unit rows."""
    values = (1 + np.log(counts.data)) * inverse_document_frequency(counts)[counts.indices]
    return unit_rows(sparse.csr_array((values, counts.indices, counts.indptr), counts.shape))


def inverse_document_frequency(X: sparse.csr_array) -> Floats:
    """Return ``1 + log(n / documents)``, as if one more document held every word."""
    return 1 + np.log((1 + X.shape[0]) / (1 + np.bincount(X.indices, minlength=X.shape[1])))


def unit_rows(X: Matrix) -> Matrix:
    """Rows of zeros stay as they are."""
    return divided_rows(X.copy() if sparse.issparse(X) else X, np.sqrt(squared_norms(X)))
