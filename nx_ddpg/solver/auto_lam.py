"""λ* from the data alone."""

import numpy as np

from nx_ddpg.solver.problem import PROHIBITIVE, Candidates

#: About how many edges at full weight a typical node can afford.
KAPPA = 6.0


def auto_lam(candidates: Candidates, kappa: float = KAPPA) -> float:
    """Return ``κ c₀ / (1 − c₀/2)``, where c₀ is the median of the nodes' least positive costs."""
    useful = candidates.take((candidates.costs > 0) & (candidates.costs < PROHIBITIVE))
    if not useful.pairs.size:
        return 1.0
    least = np.full(candidates.n, np.inf)
    for ends in useful.pairs:
        np.minimum.at(least, ends, useful.costs)
    typical = float(np.median(least[np.isfinite(least)]))
    return kappa * typical / (1 - typical / 2)
