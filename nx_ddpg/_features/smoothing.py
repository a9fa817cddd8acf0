"""Features made less noisy by the links: each node's own, plus those that a random walk meets."""

import numpy as np
from scipy import sparse

from nx_ddpg._metrics.vectors import divided_rows
from nx_ddpg._utils.arrays import BLOCK_ENTRIES, Floats
from nx_ddpg._utils.parallel import parallel_map

#: The probability that a walk goes on, and the steps after which a tenth of the walks are left.
DAMPING, STEPS = 0.9, 20
#: The weight of one neighbour's surroundings beside a node's own features.
SURROUNDINGS = 0.135
#: Where opposites attract, successive steps cancel, so the sum needs this much more weight.
OPPOSITES = 6.0
#: Columns that go through a walk together, at the least. Fewer are no quicker.
STRIP = 64
#: From this many nodes, a compiled walk saves more than loading it takes.
COMPILED_NODES = 30_000


def diffuse(
    step: sparse.csr_array, Y: Floats, steps: int, restart: float = 0, signs: Floats | None = None
) -> Floats:
    """Start from ``F = Y``, and repeat ``F ← step F diag(signs) + restart Y``."""
    width, walk = max(STRIP, BLOCK_ENTRIES // len(Y)), _diffused
    if len(Y) >= COMPILED_NODES:
        from nx_ddpg._features import compiled_walk

        width, walk, step = compiled_walk.LANES, compiled_walk.diffused, step.astype(np.float32)
    signs = np.ones(Y.shape[1], Y.dtype) if signs is None else signs
    tasks = [(Y[:, at : at + width], signs[at : at + width]) for at in range(0, len(signs), width)]
    return np.hstack(parallel_map(walk, (step, steps, restart), tasks), dtype=Y.dtype)


def _diffused(walk: tuple[sparse.csr_array, int, float], strip: tuple[Floats, Floats]) -> Floats:
    (step, steps, restart), F, signs = walk, np.ascontiguousarray(strip[0]), strip[1]
    source, flips = restart * F, (signs != 1).any()
    for _ in range(steps):
        F = step @ F
        if flips:
            F *= signs
        if restart:
            F += source
    return F


def transitions(W: sparse.csr_array) -> sparse.csr_array:
    """Return the step of a random walk: rows that sum to 1, or to 0 for a node without edges."""
    return divided_rows(sparse.csr_array(W, copy=True), W.sum(axis=1))


def surroundings_weight(A: sparse.csr_array, smoothing: float) -> Floats:
    """Weigh each node's surroundings. The more alike neighbours are, the less each one adds."""
    h = abs(smoothing)
    return SURROUNDINGS * h**0.5 * (1 + A.sum(axis=1)[:, None]) ** max(1 - h, 0.5)


def surroundings(A: sparse.csr_array, Z: Floats, signs: Floats) -> Floats:
    """Return the personalised PageRank of the features, without its first term, Z itself.

    Each link multiplies a column by its entry of ``signs``, from −1 to 1.
    """
    walk = DAMPING * transitions(A + sparse.eye_array(len(Z)))
    walk, own, flips = (M.astype(np.float32) for M in (walk, Z, signs))  # Half the memory traffic.
    total = diffuse(walk, own, STEPS, 1, flips) - own
    return total * np.interp(signs, (-1, 0), (OPPOSITES, 1))
