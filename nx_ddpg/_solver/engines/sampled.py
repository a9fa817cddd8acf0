"""The sampled engine: R is exact given a pair's neighbours, and only their effect is sampled."""

import numpy as np

from nx_ddpg._solver.engines.base import pair_resistances, precision_diagonal
from nx_ddpg._solver.engines.probes import Network, conditional_variances
from nx_ddpg._utils.arrays import Floats, Pairs, elementwise
from nx_ddpg._utils.lanes import LANES
from nx_ddpg._utils.parallel import parallel_map

#: Batches of probes that every evaluation solves for, always the same ones.
TRACKING_BATCHES = 2
TRACKING_PROBES = TRACKING_BATCHES * LANES
#: Entries of the batches' results that are held at once.
HELD_ENTRIES = 1 << 26


class SampledEngine:
    """Many probes estimate the sampled part of R at anchor weights, and a few track its changes.

    The tracking probes keep the anchor's right-hand sides, so their estimate is smooth in w. Its
    expectation is ``K K₀⁻¹ K``, which changes twice as fast as K, so its square root is used.
    """

    name = "sampled"
    log_det = np.nan

    def __init__(self, pairs: Pairs, n: int, seed: int, anchor: Floats, probes: int) -> None:
        self.pairs, self.n, self.seed, self.anchor = pairs, n, seed, anchor
        self._compact = Pairs(pairs.i.astype(np.uint32), pairs.j.astype(np.uint32))
        tracked = self._sampled_part(anchor, range(TRACKING_BATCHES))
        self._at_anchor = tracked + self._sampled_part(
            anchor, range(TRACKING_BATCHES, probes // LANES)
        )
        self._at_anchor *= LANES / probes
        self._gain = self._at_anchor / np.sqrt(np.where(tracked > 0, tracked, np.inf))

    def resistances(self, weights: Floats) -> Floats:
        R = pair_resistances(self.pairs, weights, self.n)
        if np.array_equal(weights, self.anchor):
            return R + self._at_anchor
        return R + self._gain * np.sqrt(self._sampled_part(weights, range(TRACKING_BATCHES)))

    def _sampled_part(self, weights: Floats, batches: range) -> Floats:
        """Return the sum over the batches of each pair's sampled part of R."""
        shrink = precision_diagonal(self.pairs, weights, self.n) ** -0.5
        present = np.flatnonzero(weights)
        edges = self._compact.take(present)
        entries = elementwise(lambda w, i, j: w * shrink[i] * shrink[j], weights[present], *edges)
        network = Network(
            self._compact, weights, self.anchor, shrink, edges, entries.astype(np.float32)
        )

        total = np.zeros_like(weights)
        at_once = max(TRACKING_BATCHES, HELD_ENTRIES // max(len(total), 1))
        for start in range(0, len(batches), at_once):
            seeds = [(self.seed, batch) for batch in batches[start : start + at_once]]
            total += sum(parallel_map(conditional_variances, network, seeds))
        return total
