"""The forces that shape each connected component, at a cost that grows with the edges.

Positions are complex numbers. Nodes are sorted by component, and ``sizes`` counts those of each.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from nx_ddpg._utils.arrays import Ints
from nx_ddpg._utils.notices import with_progress

#: Steps of the simulation. Pictures stop changing at about this many.
STEPS = 250
#: The first steps, in which forces reach far and untangle the start. Alone they make streaks.
EARLY_STEPS = 75
#: Smaller components keep the early forces, under which a hub stays amid its neighbours.
MIN_CLUSTERED = 100
#: The later push against the pull. Less makes clusters dense, and more breaks them up.
REPULSION = 20
#: The share of its velocity that a node keeps, which lets whole clusters drift apart.
MOMENTUM = 0.8
#: Nodes from which distances are measured, for a start that has the right overall shape.
PIVOTS = 30
#: Random other nodes that repel each node in one step.
NEGATIVE_SAMPLES = 5
#: The radius of a starting picture, in units of the distance at which forces are strongest.
START_RADIUS = 10
#: Rounds of pushing overlapping dots apart. Each separates about one more ring of a cluster.
OVERLAP_ROUNDS = 40


def pivot_start(W: sparse.csr_array, sizes: Ints, rng: np.random.Generator) -> np.ndarray:
    """Return classical scaling of the hop counts from a few pivots. Small components need none."""
    z = rng.normal(scale=0.1, size=(W.shape[0], 2)) @ [1, 1j]
    large = sizes > PIVOTS
    for end, size in zip(np.cumsum(sizes)[large], sizes[large], strict=True):
        rows, pivots = slice(end - size, end), rng.choice(size, PIVOTS, replace=False)
        hops = csgraph.dijkstra(W[rows, rows], indices=pivots, unweighted=True).T
        hops -= hops.mean(axis=0)
        hops -= hops.mean(axis=1, keepdims=True)
        scaled = hops @ np.linalg.eigh(hops.T @ hops).eigenvectors[:, -2:] @ [1j, 1]
        z[rows] += scaled * START_RADIUS / np.abs(scaled).max()
    return z


def simulate(
    W: sparse.csr_array, sizes: Ints, z: np.ndarray, rng: np.random.Generator, first_step: int = 0
) -> np.ndarray:
    """Let edges pull, and random nodes of the same component push, with ever smaller steps."""
    z = z.copy()
    for chosen, early_steps in (
        (sizes < MIN_CLUSTERED, STEPS),
        (sizes >= MIN_CLUSTERED, EARLY_STEPS),
    ):
        if chosen.any():
            rows = np.repeat(chosen, sizes)
            z[rows] = _descend(
                W[rows][:, rows], sizes[chosen], z[rows], rng, first_step, early_steps
            )
    return z


def _descend(
    W: sparse.csr_array,
    sizes: Ints,
    z: np.ndarray,
    rng: np.random.Generator,
    first_step: int,
    early_steps: int,
) -> np.ndarray:
    n, degrees = len(z), W.sum(axis=1)
    tails, heads = np.repeat(np.arange(n), np.diff(W.indptr)), W.indices.astype(np.intp)
    # Each node moves by the weighted mean of its edges' pulls, so hubs move no faster than leaves.
    mean_over_edges = sparse.csr_array(
        (W.data / degrees[tails], np.arange(W.nnz), W.indptr), (n, W.nnz), dtype=np.complex64
    )
    first, count = np.repeat(np.cumsum(sizes) - sizes, sizes), np.repeat(sizes, sizes)
    z, velocity = z.astype(np.complex64), np.zeros(n, np.complex64)
    for step in with_progress("Laying out", range(first_step, STEPS)):
        along = z.take(heads) - z.take(tails)
        away = z - z.take(first + (rng.random((NEGATIVE_SAMPLES, n)) * count).astype(np.intp))
        if step < early_steps:
            along *= 1 / np.sqrt(1 + _squared(along))
            away *= 1 / (0.1 + _squared(away))
        else:  # The gradient of t-SNE.
            along *= 1 / (1 + _squared(along))
            away *= REPULSION / (1 + _squared(away)) ** 2
        force = mean_over_edges @ along + away.mean(axis=0)
        velocity = MOMENTUM * velocity + (1 - step / STEPS) * force
        z += velocity
    return z


def remove_overlaps(z: np.ndarray) -> np.ndarray:
    """Nudge nodes apart that are less than 1 from each other."""
    # Searches are quicker when nodes that are near in the plane are near in memory.
    order = KDTree(np.column_stack([z.real, z.imag])).indices
    z = z[order]
    for _ in range(OVERLAP_ROUNDS):
        xy = np.column_stack([z.real, z.imag])
        tree = KDTree(xy, balanced_tree=False)
        distance, near = tree.query(xy, [2, 3, 4], distance_upper_bound=1)
        away = z[:, None] - z.take(near, mode="clip")
        z += 0.6 * (np.sign(away) * np.maximum(1 - distance, 0)).sum(axis=1)
    return z[np.argsort(order)]


def _squared(z: np.ndarray) -> np.ndarray:
    return z.real**2 + z.imag**2
