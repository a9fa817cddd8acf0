"""Label propagation on arrays: a symmetric weight matrix and one class number per node."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.checks import one_of, positive_number, require_memory
from nx_ddpg.labels._auto import automatic_scores
from nx_ddpg.labels._noise import seeds_look_noisy
from nx_ddpg.labels._priors import inferred_factors, matching_factors
from nx_ddpg.labels._rules import Rule, Seeds, scores_of
from nx_ddpg.labels._systems import Region

#: Each rule's α unless one is given. LGC lets the class with the most seeds take over near 1.
ALPHAS = {"auto": 0.99, "lgc": 0.9, "harmonic": 1.0, "poisson": 1.0}
#: "auto" turns to LGC at this α if the seeds look noisy, since neighbours can then outweigh a seed.
NOISY_ALPHA = 0.97
METHODS = tuple(ALPHAS)
LAPLACIANS = ("normalized", "unnormalized")
#: The class number of a node that is not a seed, or that no seed reaches.
UNLABELLED = -1
#: The peak, for each node and class: the scores of two halves, and a few temporaries.
BYTES_PER_SCORE = 60


class Diffusion(NamedTuple):
    """What propagation found, by node position, and the rule that it used."""

    #: Class numbers. `UNLABELLED` where no seed reaches.
    classes: Ints
    #: Nodes by classes. Rows are non-negative and sum to 1, or are all 0 where no seed reaches.
    scores: Floats
    method: str
    alpha: float
    #: "given", "auto" or None.
    priors: str | None


def propagate(
    W: sparse.csr_array,
    seeds: Ints,
    *,
    method: str = "auto",
    alpha: float | None = None,
    laplacian: str = "normalized",
    priors: Floats | str | None = None,
) -> Diffusion:
    """Spread the classes ``0 .. k-1`` in ``seeds`` over the symmetric, non-negative ``W``.

    ``seeds`` has one entry per node, `UNLABELLED` for most, and each class at least once.
    ``priors`` has one positive entry per class. The rest is as in `nx_ddpg.propagate_labels`.
    """
    rule = _rule(method, alpha, laplacian)
    labelled = np.flatnonzero(seeds != UNLABELLED)
    if not len(labelled):
        raise ValueError("no node has a label to propagate")
    n, k = len(seeds), int(seeds.max()) + 1
    require_memory(BYTES_PER_SCORE * n * k, f"{k:,} classes on {n:,} nodes", "merge some classes")

    region = Region.around(W, labelled)
    rows = np.flatnonzero(seeds[region.nodes] != UNLABELLED)
    placed = Seeds(rows, seeds[region.nodes[rows]].astype(np.intp), k)
    if method == "auto" and alpha != 1 and seeds_look_noisy(region, placed):
        rule = _rule("lgc", alpha or NOISY_ALPHA, laplacian)
    if priors is None and method == "auto":
        priors = "auto"
    if method == "auto" and isinstance(priors, str) and k > 1 and len(rows) < region.size:
        found = automatic_scores(region, placed, rule)
    else:
        found = scores_of(region, placed, rule)
        if isinstance(priors, str):
            found *= inferred_factors(
                np.delete(found, rows, axis=0), placed.counts(), region.degree
            )
        elif priors is not None:
            found *= matching_factors(np.delete(found, rows, axis=0), priors)
    found[rows] = 0
    found[rows, placed.classes] = 1
    found /= found.sum(axis=1, keepdims=True)

    scores = np.zeros((n, k))
    scores[region.nodes] = found
    used = "given" if isinstance(priors, np.ndarray) else priors
    return Diffusion(winners(scores), scores, rule.method, rule.alpha, used)


def _rule(method: str, alpha: float | None, laplacian: str) -> Rule:
    one_of("method", method, METHODS)
    normalized = one_of("laplacian", laplacian, LAPLACIANS) == "normalized"
    if alpha is not None:
        alpha = positive_number("alpha", alpha)
        if alpha > 1 or (alpha == 1 and method == "lgc"):
            raise ValueError(f"alpha must be at most 1, and below 1 for 'lgc', not {alpha!r}")
    return Rule("harmonic" if method == "auto" else method, alpha or ALPHAS[method], normalized)


def winners(scores: Floats) -> Ints:
    """Return each row's best column, or `UNLABELLED` for a row without a positive score."""
    best = scores.argmax(axis=1)
    return np.where(scores[np.arange(len(scores)), best] > 0, best, UNLABELLED)
