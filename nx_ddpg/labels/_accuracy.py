"""How far to believe a labelling: its probabilities, and its accuracy on the unlabelled nodes."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.labels._calibration import DESIGN_EFFECT, Tests, calibrated, spaced
from nx_ddpg.labels._priors import contrast_of
from nx_ddpg.labels._propagation import UNLABELLED, winners
from nx_ddpg.labels._validation import cross_validated

#: The share of the intervals that should hold the true accuracy.
LEVEL = 0.95
#: With fewer tested seeds the interval spans nearly everything.
FEWEST_TESTS = 10
#: Scores below this share of an even one are all alike to the calibration.
LEAST_SCORE = 0.03
#: A rule's label ties with a class that is up to this many times as probable. The seeds of one
#: call are too few to tell such a small lead from chance.
TIE = 2.0


class Assessment(NamedTuple):
    #: Nodes by classes. Rows sum to 1, or to 0 for a node without a label.
    probabilities: Floats
    #: The seeds of each class that others reach, and that were held out.
    tested: Ints


def assess_propagation(
    W: sparse.csr_array, seeds: Ints, scores: Floats, tie: float = TIE, **rule: Any
) -> Assessment:
    """Calibrate the scores that `propagate` gave."""
    labels, P = winners(scores), scores.copy()
    free, counts = (seeds == UNLABELLED) & (labels != UNLABELLED), np.bincount(seeds + 1)[1:]
    if not free.any():
        return Assessment(P, np.zeros_like(counts))
    contrast = contrast_of(scores[free]) if len(counts) > 1 else 1
    held_out, samples = np.zeros_like(scores), []
    for fold, others in cross_validated(W, seeds, **rule):
        rest = free & others.any(axis=1)
        if rest.any() and len(counts) > 1:  # One seed less can change how decided all scores are.
            others = np.power(others, np.clip(contrast / contrast_of(others[rest]), 0.3, 3))
            others /= others.sum(axis=1, keepdims=True).clip(1e-300)
        held_out[fold] = others[fold]
        samples.append(spaced(_evidence(others[rest])))
    fair = held_out.any(axis=1) & (counts[seeds] > 1)  # Nothing can predict a class's only seed.
    tests = Tests(_evidence(held_out[fair]), seeds[fair], np.concatenate(samples))
    priors = rule["priors"] if isinstance(rule["priors"], np.ndarray) else None
    found = calibrated(_evidence(scores[free]), tests, counts, priors)
    P[free] = with_ties(found, labels[free], tie)
    return Assessment(P, np.bincount(seeds[fair], minlength=len(counts)))


def _evidence(scores: Floats) -> Floats:
    return np.stack([np.log(scores + LEAST_SCORE / scores.shape[1]), scores], axis=-1)


def with_ties(P: Floats, labels: Ints, tie: float) -> Floats:
    """Pool each label with the classes that are a little more probable, and put it just ahead."""
    own = P[np.arange(len(P)), labels, None]
    tied = (own <= P) & (P.max(axis=1, keepdims=True) / tie < own)
    weights = tied * (1 + 1e-6 * np.eye(P.shape[1])[labels])
    pooled = (P * tied).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True).clip(1)
    return np.where(tied, weights * pooled, P)


def accuracy_interval(right: float, sizes: Floats, tested: Ints) -> tuple[float, float]:
    """Return Clopper and Pearson's interval around an estimated share of right labels.

    Seeds need not be a random sample, so those of a class count by its expected size.
    """
    variance = ((sizes / sizes.sum()) ** 2 / tested.clip(1)).sum()
    trials, tail = 1 / (DESIGN_EFFECT * variance + 1 / sizes.sum()), (1 - LEVEL) / 2
    hits, misses = right * trials, (1 - right) * trials
    low = special.betaincinv(hits, misses + 1, tail) if hits > 1e-9 else 0
    high = special.betaincinv(hits + 1, misses, 1 - tail) if misses > 1e-9 else 1
    return float(low), float(high)
