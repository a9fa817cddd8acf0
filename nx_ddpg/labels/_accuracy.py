"""The accuracy on the unlabelled nodes, estimated from the predictions for held-out seeds.

The seeds need not be a random sample. They are weighted so that their predictions have the classes
that the unlabelled nodes' predictions have.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.labels._propagation import UNLABELLED, winners
from nx_ddpg.labels._validation import cross_validated

#: The share of the intervals that should hold the true accuracy.
LEVEL = 0.95
#: With fewer tested seeds the interval spans nearly everything. More are not worth another fold.
FEWEST_TESTS, ENOUGH_TESTS = 10, 2000
#: Seeds predict each other, so their errors come in groups and vary more than independent ones.
DESIGN_EFFECT = 1.5
#: Steps of EM towards the classes' sizes. It stops early, since later steps fit the seeds' noise.
EM_STEPS = 2


class Estimate(NamedTuple):
    accuracy: float
    interval: tuple[float, float]


def propagation_accuracy(
    W: sparse.csr_array, seeds: Ints, predicted: Ints, **rule: Any
) -> Estimate | None:
    """Estimate the accuracy of the classes that `propagate` predicted, by cross-validation."""
    held_out = np.full(len(seeds), UNLABELLED)
    if UNLABELLED in seeds:
        for fold, scores in cross_validated(W, seeds, **rule):
            held_out[fold] = winners(scores)[0]
            if (held_out != UNLABELLED).sum() >= ENOUGH_TESTS:
                break
    return estimate_accuracy(seeds, held_out, predicted)


def estimate_accuracy(seeds: Ints, held_out: Ints, predicted: Ints) -> Estimate | None:
    """Return None if too few seeds were tested, or if every node is a seed.

    Each array has a class or `UNLABELLED` for each node: the given one, the one that a seed gets
    when it is held out, and the answer.
    """
    tested, answers = held_out != UNLABELLED, predicted[seeds == UNLABELLED]
    n_classes, n_seeds = int(seeds.max()) + 1, len(seeds) - len(answers)
    if tested.sum() < FEWEST_TESTS or n_seeds < 2 * n_classes or not len(answers):
        return None
    reached = answers[answers != UNLABELLED]
    given, guessed = seeds[tested], held_out[tested]
    weights = _weights(given, guessed, np.bincount(reached, minlength=n_classes) + 1)
    right = weights[given == guessed].sum() / weights.sum()
    trials = 1 / (DESIGN_EFFECT * (weights @ weights) + 1 / max(len(reached), 1))
    low, high = _clopper_pearson(right * trials, (1 - right) * trials)

    # A tested seed's class lacks that seed. The odds of a right answer grow with a class's seeds:
    # typically as their square root, and at most in proportion.
    growth, reach = n_seeds / (n_seeds - n_classes), len(reached) / len(answers)
    right, high = _times_odds(right, growth**0.5), _times_odds(high, growth)
    return Estimate(reach * right, (reach * low, reach * high))


def _weights(given: Ints, guessed: Ints, wanted: Ints) -> Floats:
    """Weigh the seeds so that their guesses have the wanted counts (Saerens et al. 2002)."""
    weights = np.ones(len(given))
    for _ in range(EM_STEPS):
        weights = np.bincount(given, weights)[given] / np.bincount(given)[given]
        weights *= wanted[guessed] / np.bincount(guessed, weights)[guessed]
    return weights / weights.sum()


def _clopper_pearson(hits: float, misses: float) -> tuple[float, float]:
    tail = (1 - LEVEL) / 2
    low = special.betaincinv(hits, misses + 1, tail) if hits > 0 else 0
    high = special.betaincinv(hits + 1, misses, 1 - tail) if misses > 0 else 1
    return float(low), float(high)


def _times_odds(share: float, factor: float) -> float:
    return float(factor * share / (factor * share + (1 - share)))
