"""A factor on each class's scores, for class sizes that are given or inferred.

Raw scores grow with the number of a class's seeds, which may say little about its size: a few
random seeds are lopsided by chance, and seeds picked class by class are even by design.
"""

import numpy as np

from nx_ddpg.arrays import Floats, Ints

#: At this contrast, half of the classes' imbalance in raw scores is kept.
HALF_CONTRAST = 0.6
#: Seed counts are uneven by chance up to this χ² for each degree of freedom: two standard errors.
CHANCE_IMBALANCE = 4.0
#: The same for the gap between a class's share of the seeds and of the graph. It is smaller than 1
#: because each seed also draws its own surroundings into its class.
CHANCE_SHIFT = 0.4
#: For that reason too, the gap shows only about half of the true one, in logarithms.
SHIFT_GAIN = 2.0
#: A typical node votes for its best class over its second by e^4 to 1.
SHARPNESS = 4.0
#: Matching stops after so many rounds, or when each class's size is met to within this share.
MATCH_ROUNDS = 200
MATCH_TOLERANCE = 1e-3
#: Bounds on a contrast, which is 0 for all ties and infinite where classes do not meet.
CONTRAST_RANGE = 1e-6, 30.0


def inferred_factors(scores: Floats, counts: Ints) -> Floats:
    """Infer the factors from the unlabelled nodes' scores and the seeds in each class.

    Where the graph barely tells classes apart, one seed more would win a class every node, so the
    classes' masses are evened out. Where it tells them apart well, they are left, and a class that
    covers clearly more of the graph than of the seeds is favoured.
    """
    factors, mass = np.ones(len(counts)), scores.sum(axis=0)
    live = mass > 0
    if live.sum() < 2:
        return factors
    contrast = _contrast(scores / np.where(live, mass, 1))
    covered = ((1 / scores.sum(axis=1)) @ scores)[live]
    counts = counts[live]

    trust = contrast**2 / (contrast**2 + HALF_CONTRAST**2)
    uneven = _beyond_chance(counts / counts.mean() - 1, counts.mean(), CHANCE_IMBALANCE)
    kept = max(trust, uneven * min(1.5 * contrast, 1))
    shift = np.log(covered / counts)
    shift -= np.average(shift, weights=counts)
    shift *= SHIFT_GAIN * trust * _beyond_chance(shift, counts, CHANCE_SHIFT)
    factors[live] = (mass[live] / mass.max()) ** (kept - 1) * np.exp(shift)
    return factors


def matching_factors(scores: Floats, priors: Floats) -> Floats:
    """Return factors under which the classes win about these shares of the nodes (Sinkhorn)."""
    mass = scores.sum(axis=0)
    live = mass > 0
    factors = np.ones(len(priors))
    if live.sum() < 2:
        return factors
    votes, power = sharpened(scores[:, live] / mass[live])
    wanted, gain = priors[live] / priors[live].sum() * len(votes), np.ones(live.sum())
    for _ in range(MATCH_ROUNDS):
        won = gain * ((1 / (votes @ gain)) @ votes)
        if np.allclose(won, wanted, rtol=MATCH_TOLERANCE, atol=0):
            break
        gain *= np.clip(wanted / np.maximum(won, 1e-300), 0.5, 2)
    factors[live] = np.exp(np.clip(np.log(gain) / power, -200, 200)) / mass[live]
    return factors


def sharpened(scores: Floats) -> tuple[Floats, float]:
    """Return nearly decided votes that sum to 1, and the power of the scores that gives them."""
    power = SHARPNESS / _contrast(scores)
    votes = (scores / scores.max(axis=1, keepdims=True)) ** power
    return votes / votes.sum(axis=1, keepdims=True), power


def _contrast(scores: Floats) -> float:
    """Return the logarithm of the ratio between a typical node's two best scores."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    least, most = CONTRAST_RANGE
    return float(max(-np.log(max(np.median(second / best), np.exp(-most))), least))


def _beyond_chance(deviations: Floats, counts: Ints | float, chance: float) -> float:
    """Return the share of these relative deviations that survives James-Stein shrinkage."""
    chi_squared = (counts * deviations**2).sum() / (len(deviations) - 1)
    return float(1 - chance / max(chi_squared, chance))
