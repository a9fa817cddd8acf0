"""All that SLPP needs of the sample-dependent graph, added up block by block."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from nx_ddpg._metrics.vectors import SquaredEuclidean, centred, squared_norms
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.parallel import parallel_map
from nx_ddpg.graphs._sample_dependent import Similarity
from nx_ddpg.projection._subspace import Sums

#: The most parallel tasks. Each returns n column sums, so they must be few.
GROUPS = 64
#: From this many points, skipping W's zeros in compiled code is worth loading that code.
COMPILED_POINTS = 2500
#: Below this ``2t²n``, the round-off in a squared distance of zero would show in the exponent.
MIN_KERNEL_WIDTH = 1e-4
#: Up to so many points every row counts. Beyond, a sample does: at least so many rows, and so many
#: for each dimension, which gives the sums to about a percent.
EXACT_POINTS, LEAST_LANDMARKS, LANDMARKS_PER_RANK = 20_000, 10_000, 40

Rows: TypeAlias = Callable[[Ints], tuple[Floats, Floats]]


def landmark_count(n: int, rank: int) -> int:
    """Return how many rows of W stand for all of them."""
    return min(n, max(EXACT_POINTS**2 // n, LEAST_LANDMARKS, LANDMARKS_PER_RANK * rank))


def similarity_sums(
    similarity: Similarity, Z: Floats, power: float, landmarks: int, *, self_loops: bool
) -> Sums:
    """Return what `graph_sums` would for the sample-dependent graph, from so many rows of W."""
    n, Z = similarity.n, np.ascontiguousarray(Z)
    chosen = np.sort(np.random.default_rng(0).permutation(n)[:landmarks])
    blocks = similarity.blocks(chosen)
    step = -(-len(blocks) // GROUPS)
    groups = [blocks[start : start + step] for start in range(0, len(blocks), step)]
    found = parallel_map(_add_up, (_rows_of(similarity), Z, power, self_loops), groups, "Comparing")
    product = np.concatenate([rows for rows, _ in found])
    degrees = np.bincount(chosen, product[:, -1], n) + sum(columns for _, columns in found)
    form = Z[chosen].T @ product[:, :-1]
    return Sums(degrees * (n / landmarks), (form + form.T) * (n / landmarks))


def _add_up(shared: tuple[Rows, Floats, float, bool], group: list[Ints]) -> tuple[Floats, Floats]:
    """Return these rows of ``[WZ, W1]``, and their share of W's column sums."""
    rows_of, Z, power, self_loops = shared
    multiply = _masked_product
    if len(Z) >= COMPILED_POINTS:
        from nx_ddpg.projection._thresholded import thresholded_product

        multiply = thresholded_product
    products, column_sums = [], np.zeros(len(Z))
    for rows in group:
        s, means = rows_of(rows)
        s[np.arange(len(s)), rows] = self_loops
        products.append(multiply(np.ascontiguousarray(s), means, power, Z, column_sums))
    return np.concatenate(products), column_sums


def _masked_product(
    s: Floats, thresholds: Floats, power: float, Z: Floats, column_sums: Floats
) -> Floats:
    s *= s > thresholds[:, None]
    totals = s.sum(axis=1)
    scales = np.where(totals > 0, totals, 1) ** -power
    column_sums += scales @ s
    return np.column_stack([s @ Z, totals]) * scales[:, None]


def _rows_of(similarity: Similarity) -> Rows:
    """For squared distances, one product ``r [2x, −‖x‖², −1] · [y, 1, ‖y‖²]`` is the exponent."""
    metric, width = similarity.metric, 2 * similarity.t * similarity.t
    if (
        type(metric) is not SquaredEuclidean
        or metric.is_sparse
        or width * metric.n < MIN_KERNEL_WIDTH
    ):
        return similarity.rows
    X = centred(metric.X)
    norms, ones = squared_norms(X), np.ones(metric.n)
    if not norms.any():
        return similarity.rows
    left, right = np.column_stack([2 * X, -norms, -ones]), np.column_stack([X, ones, norms])
    left /= -width * (np.einsum("ij,j", left, right.sum(axis=0)))[:, None]
    return partial(_exponential_rows, left, np.ascontiguousarray(right.T))


def _exponential_rows(left: Floats, right: Floats, rows: Ints) -> tuple[Floats, Floats]:
    s = left[rows] @ right
    np.exp(s, out=s)
    return s, s.mean(axis=1)
