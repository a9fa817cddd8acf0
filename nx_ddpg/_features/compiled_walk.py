"""Diffusion on a large graph, whose time goes into waiting for the neighbours' rows.

A strip of `LANES` columns has one cache line for each node, which is fetched ahead of its use.
"""

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.sparse_dots import csr_parts
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.compiled import kernel
from nx_ddpg._utils.lanes import LANES, PREFETCH_DISTANCE, add_row, prefetch_row, zero_rows


def diffused(walk: tuple[sparse.csr_array, int, float], strip: tuple[Floats, Floats]) -> Floats:
    """Do `diffuse` in float32, for up to `LANES` columns."""
    (step, steps, restart), (Y, signs) = walk, strip
    (F, following, source), width = (zero_rows(len(Y)) for _ in range(3)), Y.shape[1]
    F[:, :width] = Y
    np.multiply(F, restart, out=source)
    parts, signs = csr_parts(step), np.resize(signs, LANES).astype(np.float32)
    for _ in range(steps):
        _step(*parts, signs, source, F, following)
        F, following = following, F
    return F[:, :width]


@kernel
def _step(
    starts: Ints,
    columns: Ints,
    values: Floats,
    signs: Floats,
    source: Floats,
    F: Floats,
    to: Floats,
) -> None:
    total, last = np.zeros((1, LANES), np.float32), len(columns) - 1
    for i in range(len(F)):
        for entry in range(starts[i], starts[i + 1]):
            prefetch_row(F, columns[min(entry + PREFETCH_DISTANCE, last)])
            add_row(total, 0, F, columns[entry], values[entry])
        for k in range(LANES):
            to[i, k], total[0, k] = total[0, k] * signs[k] + source[i, k], 0
