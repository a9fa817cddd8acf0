"""A factor on each class's scores, for class sizes that are given or inferred.

A class's mass, the sum of its scores, grows with the number of its seeds. That may say little about
its size: a few random seeds are lopsided by chance, and picked ones are even or lopsided by design.
"""

import numpy as np
from scipy import special

from nx_ddpg._utils.arrays import Floats, Ints

#: At this contrast the sizes are half trusted. Below it, one seed more can win a class all nodes.
HALF_CONTRAST = 0.7
#: The same for the territory, which chance moves less than it does the seeds' counts.
TERRITORY_CONTRAST = 0.3
#: Seed counts are half trusted at this divergence: that of even classes from seeds 5 to 1.
HALF_DIVERGENCE = 0.3
#: The territory of so many seeds is half believed, since that of a few is mostly chance.
HALF_SEEDS = 4
#: A typical node votes for its best class over its second by e^4 to 1.
SHARPNESS = 4.0
#: Matching stops after so many rounds, or when each class's size is met to within this share.
MATCH_ROUNDS = 200
MATCH_TOLERANCE = 1e-3
#: Bounds on a contrast, which is 0 for all ties and infinite where classes do not meet.
CONTRAST_RANGE = 1e-6, 30.0


def inferred_factors(scores: Floats, counts: Ints, degree: Floats) -> Floats:
    """Infer the factors from the unlabelled nodes' scores and the seeds in each class.

    Class mass normalisation (Zhu et al. 2003) gives each class the same mass. The factors then move
    it towards the class's size: its seeds times the territory of each. They stay put if the graph
    barely tells the classes apart, and ignore seed counts that the graph contradicts.
    """
    factors, mass = np.ones(len(counts)), scores.sum(axis=0)
    live = mass > 0
    if live.sum() < 2:
        return factors
    scores, mass, counts = scores[:, live], mass[live], counts[live]
    contrast = contrast_of(scores / mass)
    seeded = counts / counts.sum()
    log_size = np.log(seeded) * seed_agreement(winning_shares(scores, contrast), counts)

    # Each seed draws its surroundings into its class, so territory shows about half of the truth.
    territory = np.log((1 / scores.sum(axis=1)) @ scores / counts)
    unevenness = (degree**2).mean() / (degree.mean() ** 2 or 1)  # A seed on a hub covers more.
    territory = (
        2 * (territory - seeded @ territory) * counts / (counts + HALF_SEEDS * unevenness**2)
    )
    log_size = log_size / (1 + (HALF_CONTRAST / contrast) ** 2)
    log_size += territory / (1 + (TERRITORY_CONTRAST / contrast) ** 2)
    factors[live] = np.exp(log_size) * mass.max() / mass
    return factors


def seed_agreement(won: Floats, counts: Ints | Floats) -> float:
    """Return from 0 to 1 how well the seeds' counts fit the shares that the classes win."""
    divergence = special.rel_entr(won, counts / counts.sum()).sum()
    return float(1 / (1 + (divergence / HALF_DIVERGENCE) ** 4))


def winning_shares(scores: Floats, contrast: float | None = None) -> Floats:
    """Return the share of the nodes that each class wins when all classes have the same mass."""
    mass = scores.sum(axis=0)
    return sharpened(scores / np.where(mass > 0, mass, 1), contrast).mean(axis=0)


def matching_factors(scores: Floats, priors: Floats) -> Floats:
    """Return factors under which the classes win about these shares of the nodes (Sinkhorn)."""
    mass = scores.sum(axis=0)
    live = mass > 0
    factors = np.ones(len(priors))
    if live.sum() < 2:
        return factors
    normalised = scores[:, live] / mass[live]
    contrast = contrast_of(normalised)
    votes, power = sharpened(normalised, contrast), SHARPNESS / contrast
    wanted, gain = priors[live] / priors[live].sum() * len(votes), np.ones(live.sum())
    for _ in range(MATCH_ROUNDS):
        won = gain * ((1 / (votes @ gain)) @ votes)
        if np.allclose(won, wanted, rtol=MATCH_TOLERANCE, atol=0):
            break
        gain *= np.clip(wanted / np.maximum(won, 1e-300), 0.5, 2)
    factors[live] = np.exp(np.clip(np.log(gain) / power, -200, 200)) / mass[live]
    return factors


def sharpened(scores: Floats, contrast: float | None = None) -> Floats:
    """Raise the scores to a power that makes them nearly decided votes, which sum to 1."""
    votes = scores / scores.max(axis=1, keepdims=True)
    votes **= SHARPNESS / (contrast or contrast_of(scores))
    votes /= votes.sum(axis=1, keepdims=True)
    return votes


def contrast_of(scores: Floats) -> float:
    """Return the logarithm of the ratio between the median node's two best scores."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    least, most = CONTRAST_RANGE
    return float(max(-np.log(max(np.median(second / best), np.exp(-most))), least))
