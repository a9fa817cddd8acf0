"""The automatic method: one harmonic solve, factors for the class sizes, and a closing vote.

Where the graph says nothing about the classes, their shares of the seeds are the best guess. So the
shares join the vote, with a weight that falls as the graph predicts held-out seeds better.
"""

import numpy as np
from scipy import special

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.labels._priors import inferred_factors, sharpened, winning_shares
from nx_ddpg.labels._rules import Rule, Seeds, held_out_scores, scores_of
from nx_ddpg.labels._systems import LEAST_WEIGHT, Region

#: A node's own share of the closing vote, which breaks ties among its neighbours.
OWN_VOTE = 0.05
#: Seed counts are uneven by chance up to this χ² for each degree of freedom.
CHANCE_IMBALANCE = 3.0
#: At this skill, the seeds' shares count as much as the vote.
HALF_SKILL = 0.3


def automatic_scores(region: Region, seeds: Seeds, rule: Rule) -> Floats:
    """Return non-negative scores with a positive sum at each node, for two classes or more."""
    counts, weight = seeds.counts(), 0.0
    if imbalance := _imbalance(counts):
        scores, skill = scores_and_skill(region, seeds, rule)
        weight = imbalance * (HALF_SKILL / skill) ** 4
    else:
        scores = scores_of(region, seeds, rule)
    scores *= inferred_factors(np.delete(scores, seeds.rows, axis=0), counts, region.degree)
    tally = _vote(region, scores)
    return np.add(tally, weight * counts / counts.sum(), out=tally, where=scores > 0)


def scores_and_skill(region: Region, seeds: Seeds, rule: Rule) -> tuple[Floats, float]:
    """Return the rule's scores, and from 0 to 1 how well the graph predicts held-out seeds."""
    scores, held_out = held_out_scores(region, seeds, rule)
    chance = winning_shares(np.delete(scores, seeds.rows, axis=0))
    return scores, _skill(held_out, seeds, chance)


def _vote(region: Region, scores: Floats) -> Floats:
    """Let each node's neighbours vote on its class, weighted by their edges."""
    votes = sharpened(scores)
    tally = region.neighbor_sums(votes)
    tally *= (1 - OWN_VOTE) / np.maximum(region.degree, LEAST_WEIGHT)[:, None]
    votes *= OWN_VOTE
    tally += votes
    return tally


def _imbalance(counts: Ints) -> float:
    """Return the share of the counts' variance that is beyond chance (James-Stein shrinkage)."""
    return float(1 - CHANCE_IMBALANCE / max(counts.var(ddof=1) / counts.mean(), CHANCE_IMBALANCE))


def _skill(held_out: Floats, seeds: Seeds, chance: Floats) -> float:
    """Return the posterior mean of the graph's skill, from a uniform prior.

    The skill is the probability that the graph knows a seed's class. Otherwise it guesses, and
    names each class with its probability in ``chance``.
    """
    tested = held_out.any(axis=1) & (seeds.counts()[seeds.classes] > 1)
    right = tested & (held_out.argmax(axis=1) == seeds.classes)
    hits = np.bincount(seeds.classes[right], minlength=seeds.n_classes)
    skills = np.arange(0.01, 1, 0.02)
    log_likelihood = np.log(skills[:, None] + np.outer(1 - skills, chance)) @ hits
    log_likelihood += np.log(1 - skills) * (tested.sum() - right.sum())
    return float(skills @ special.softmax(log_likelihood))
