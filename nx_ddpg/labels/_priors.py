"""Scores as nearly decided votes, and the factors under which classes win given shares."""

import numpy as np

from nx_ddpg._utils.arrays import Floats

#: A typical node votes for its best class over its second by e^4 to 1.
SHARPNESS = 4.0
#: Matching stops after so many rounds, or when each class's size is met to within this share.
MATCH_ROUNDS = 200
MATCH_TOLERANCE = 1e-3
#: Bounds on a contrast, which is 0 for all ties and infinite where classes do not meet.
CONTRAST_RANGE = 1e-6, 30.0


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
    votes = scores / scores.max(axis=1, keepdims=True).clip(1e-300)
    votes **= SHARPNESS / (contrast or contrast_of(scores))
    votes /= votes.sum(axis=1, keepdims=True).clip(1e-300)
    return votes


def contrast_of(scores: Floats) -> float:
    """Return the logarithm of the ratio between the median node's two best scores."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    least, most = CONTRAST_RANGE
    return float(max(-np.log(max(np.median(second / best), np.exp(-most))), least))
