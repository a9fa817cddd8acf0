"""Label propagation on arrays: a symmetric weight matrix and one class number per node."""

from functools import cached_property

import numpy as np
from scipy import sparse

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.checks import one_of, positive_number, require_memory
from nx_ddpg.labels import _auto
from nx_ddpg.labels._calibration import Assessment, decide, with_ties
from nx_ddpg.labels._noise import seeds_look_noisy
from nx_ddpg.labels._priors import matching_factors
from nx_ddpg.labels._rules import UNLABELLED, Rule, Seeds, scores_of
from nx_ddpg.labels._systems import Region

#: Each rule's α unless one is given. LGC lets the class with the most seeds take over near 1.
ALPHAS = {"auto": 0.99, "lgc": 0.9, "harmonic": 1.0, "poisson": 1.0}
#: "auto" turns to LGC at this α if the seeds look noisy, since neighbours can then outweigh a seed.
NOISY_ALPHA = 0.97
LAPLACIANS = ("normalized", "unnormalized")
#: The peak, for each node and class: the groups' scores, the evidence, and a few temporaries.
BYTES_PER_SCORE = 150


class Diffusion:
    """The classes ``0 .. k-1`` in ``seeds``, spread over the symmetric, non-negative ``W``.

    ``seeds`` has one entry per node, `UNLABELLED` for most, and each class at least once.
    ``priors`` has one positive entry per class. The rest is as in `nx_ddpg.propagate_labels`.
    Each result is computed when it is first read, and is zero where no seed reaches.
    """

    def __init__(
        self,
        W: sparse.csr_array,
        seeds: Ints,
        method: str = "auto",
        alpha: float | None = None,
        laplacian: str = "normalized",
        priors: Floats | str | None = None,
    ) -> None:
        rule, self._is_auto = _rule(method, alpha, laplacian), method == "auto"
        n, k = self._shape = len(seeds), int(seeds.max()) + 1
        size = BYTES_PER_SCORE * n * k
        require_memory(size, f"{k:,} classes on {n:,} nodes", "merge some classes")
        self._region = region = Region.around(W, np.flatnonzero(seeds != UNLABELLED))
        rows = np.flatnonzero(seeds[region.nodes] != UNLABELLED)
        self._seeds = Seeds(rows, seeds[region.nodes[rows]].astype(np.intp), k)
        self._is_open = k > 1 and len(rows) < region.size
        self._sizes = priors if isinstance(priors, np.ndarray) else None
        #: Where the classes' sizes come from: "given", "auto" or None.
        self.priors = "auto" if priors is not None or self._is_auto else None
        self.priors = self.priors if self._sizes is None else "given"
        self.rule = self._unless_noisy(rule, alpha) if self._is_auto else rule

    @cached_property
    def scores(self) -> Floats:
        """Nodes by classes. Rows sum to 1, and a node's largest entry is its label."""
        region, seeds = self._region, self._seeds
        if (self._is_auto and self._sizes is None) or not self._is_open:
            return self._by_node(self._calibrated_scores())
        found, sizes = scores_of(region, seeds, self.rule), self._sizes
        if self.priors == "auto":
            labels = np.delete(self._calibrated_scores(), seeds.rows, axis=0).argmax(axis=1)
            sizes = np.bincount(labels, minlength=seeds.n_classes) + 0.1
        if sizes is not None:
            found *= matching_factors(np.delete(found, seeds.rows, axis=0), sizes)
        return self._by_node(found)

    @cached_property
    def assessment(self) -> Assessment:
        """The probabilities. They rest on the graph and the seeds, whichever rule gives labels."""
        region, seeds = self._region, self._seeds
        if not self._is_open:
            ones = np.ones((region.size, seeds.n_classes))
            return Assessment(self._by_node(ones), np.zeros(seeds.n_classes, int))
        rule = self.rule if self._is_auto else self._unless_noisy(_rule("auto"), None)
        P, tested = _auto.assess(region, seeds, rule, self._sizes)
        return Assessment(self._by_node(P), tested)

    @property
    def votes(self) -> Floats:
        """The scores of "auto" before calibration, which take a fraction of the time."""
        if not self._is_open:
            return self.scores
        return self._by_node(_auto.votes(self._region, self._seeds, self.rule))

    def _calibrated_scores(self) -> Floats:
        """Return the probabilities of the classes that have a seed in the node's component."""
        region, seeds = self._region, self._seeds
        present = seeds.shares(region)[region.component] > 0
        P = self.assessment.probabilities[region.nodes].clip(1e-300) * present
        free = np.delete(np.arange(region.size), seeds.rows)
        P /= P.sum(axis=1, keepdims=True)
        P[free] = with_ties(P[free], decide(P[free], None))
        return P

    def _unless_noisy(self, rule: Rule, alpha: float | None) -> Rule:
        is_noisy = alpha != 1 and seeds_look_noisy(self._region, self._seeds)
        return rule._replace(method="lgc", alpha=alpha or NOISY_ALPHA) if is_noisy else rule

    def _by_node(self, found: Floats) -> Floats:
        """Normalise the region's scores, give the seeds their own, and put them in W's order."""
        (rows, classes, _), scores = self._seeds, np.zeros(self._shape)
        found[rows] = 0
        found[rows, classes] = 1
        scores[self._region.nodes] = found / found.sum(axis=1, keepdims=True)
        return scores


def _rule(method: str, alpha: float | None = None, laplacian: str = "normalized") -> Rule:
    one_of("method", method, ALPHAS)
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


def among_seeds(seeds: Ints, kept: Ints) -> tuple[Ints, Ints]:
    """Return only the kept seeds, with their classes renumbered, and the classes that are left."""
    others = np.full(len(seeds), UNLABELLED)
    present, others[kept] = np.unique(seeds[kept], return_inverse=True)
    return others, present
