"""Dot products of chosen pairs of sparse rows, which SciPy can only form by copying the rows."""

import numpy as np

from nx_ddpg.arrays import Floats, Ints, Matrix
from nx_ddpg.compiled import kernel


def paired_dots(X: Matrix, i: Ints, j: Ints) -> Floats:
    """Return ``X[i[e]] · X[j[e]]`` for each e. Fastest when equal ``i`` stand together."""
    dots = np.empty(len(i))
    unsigned = X.indices.view(f"u{X.indices.itemsize}")  # Spares a test for negative indices.
    i, j, starts = i.astype(np.intp), j.astype(np.intp), X.indptr.astype(np.intp)
    _dots(starts, unsigned, X.data, i, j, np.zeros(X.shape[1]), dots)
    return dots


@kernel
def _dots(
    starts: Ints, columns: Ints, values: Floats, i: Ints, j: Ints, dense: Floats, dots: Floats
) -> None:
    """Scatter row i into ``dense`` once, and gather from it for each of its partners."""
    for e in range(len(i)):
        own = range(starts[i[e]], starts[i[e] + 1])
        if e == 0 or i[e] != i[e - 1]:
            for entry in own:
                dense[columns[entry]] = values[entry]
        partner = slice(starts[j[e]], starts[j[e] + 1])
        partner_columns, partner_values = columns[partner], values[partner]
        total = 0.0
        for entry in range(len(partner_values)):
            total += dense[partner_columns[entry]] * partner_values[entry]
        dots[e] = total
        if e + 1 == len(i) or i[e] != i[e + 1]:
            for entry in own:
                dense[columns[entry]] = 0.0
