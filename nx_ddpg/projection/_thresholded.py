"""The product of a thresholded block with a matrix, which skips the zeros."""

import numpy as np

from nx_ddpg._utils.arrays import Floats
from nx_ddpg._utils.compiled import kernel

#: Entries of Z that stay in the second-level cache while every row of the block passes over them.
TILE_ENTRIES = 1 << 15


@kernel
def thresholded_product(
    s: Floats, thresholds: Floats, power: float, Z: Floats, column_sums: Floats
) -> Floats:
    """Return ``[WZ, W1]`` and add up ``Wᵀ1``.

    A row of W is that of s above its threshold, divided by a power of its sum.
    """
    n, width = Z.shape
    tile = max(64, TILE_ENTRIES // max(width, 1))
    product = np.zeros((len(s), width + 1))
    scales = np.empty((len(s), 1))
    for i in range(len(s)):
        row, threshold, total = s[i], thresholds[i], 0.0
        for j in range(n):
            total += row[j] if row[j] > threshold else 0.0
        product[i, width] = total
        scale = scales[i, 0] = total**-power if total else 0.0
        for j in range(n):
            column_sums[j] += scale * row[j] if row[j] > threshold else 0.0
    kept = np.empty(tile + 1, np.uint64)
    for start in range(0, n, tile):
        Z_tile = Z[start : start + tile]
        for i in range(len(s)):
            row, out, threshold = s[i, start : start + tile], product[i], thresholds[i]
            count = np.uint64(0)
            for j in range(len(row)):  # Without a branch, which would be unpredictable.
                kept[count] = j
                count += np.uint64(row[j] > threshold)
            unrolled = int(count) // 4 * 4
            for at in range(0, unrolled, 4):  # Four at once, to read and write `out` less often.
                a, b, c, d = kept[at], kept[at + 1], kept[at + 2], kept[at + 3]
                p, q, r, t = row[a], row[b], row[c], row[d]
                for k in range(width):
                    out[k] += (
                        p * Z_tile[a, k] + q * Z_tile[b, k] + r * Z_tile[c, k] + t * Z_tile[d, k]
                    )
            for a in kept[unrolled:count]:
                p = row[a]
                for k in range(width):
                    out[k] += p * Z_tile[a, k]
    return product * scales
