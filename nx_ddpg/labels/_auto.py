"""The automatic method: one solve, a vote among neighbours, and calibration on held-out seeds.

Scores are linear in the seeds. So each class's seeds are dealt into groups with a column each, and
one solve gives the scores both from all the seeds and without any one group.
"""

import numpy as np
from scipy import sparse

from nx_ddpg._features.structure import structural_order
from nx_ddpg._utils.arrays import Floats, ranks_in_groups
from nx_ddpg.labels._calibration import Assessment, Tests, calibrated, with_ties
from nx_ddpg.labels._priors import contrast_of, sharpened
from nx_ddpg.labels._rules import TINY, Rule, Seeds, scores_of
from nx_ddpg.labels._systems import LEAST_WEIGHT, Region
from nx_ddpg.labels._validation import ENOUGH_TESTS

#: A node's own share of the vote, which breaks ties among its neighbours.
OWN_VOTE = 0.05
#: The classes share out so many columns, or on a small graph as many as hold so many scores.
COLUMNS, SCORES = 16, 60_000
#: The least and most groups of a class. With few, a held-out seed lacks many of its fellows.
GROUPS = 2, 8
#: Scores below this share of an even one are all alike to the calibration.
LEAST_SCORE = 0.03
#: The vote says nothing of the classes' sizes, so the calibration's biases may be this large.
BIAS_SPREAD = 3.5
#: With m tested seeds, a lead of less than ``1 + TIE / √m`` times over the vote's winner is a tie.
TIE = 2.0


def votes(region: Region, seeds: Seeds, rule: Rule) -> Floats:
    """Return the vote on each node, in which all classes weigh the same."""
    scores = scores_of(region, seeds, rule)
    scores /= np.delete(scores, seeds.rows, axis=0).sum(axis=0).clip(TINY)
    return _vote(region, sharpened(scores))


def assess(region: Region, seeds: Seeds, rule: Rule, priors: Floats | None) -> Assessment:
    """Return each node's probabilities, for two classes or more."""
    (rows, classes, k), counts = seeds, seeds.counts()
    free, links = np.delete(np.arange(region.size), rows), region.lower + region.upper
    place = np.argsort(structural_order(links))  # So the given order of the nodes plays no part.
    order = np.random.default_rng(0).permutation(np.argsort(place[rows]))
    by_class = order[np.argsort(classes[order], kind="stable")]
    width = int(np.clip(max(COLUMNS, SCORES // region.size) // k, *GROUPS))
    group = np.empty_like(classes)
    group[by_class] = ranks_in_groups(classes[by_class]) % width
    parts = scores_of(region, Seeds(rows, classes * width + group, k * width), rule)
    parts = parts.reshape(-1, k, width)
    masses = parts[free].sum(axis=0)
    scores = parts.sum(axis=2) / masses.sum(axis=1).clip(TINY)
    contrast = contrast_of(scores[free])
    vote = _vote(region, sharpened(scores, contrast))[free]
    evidence = _evidence(vote, scores[free], contrast)

    # A seed is judged by its neighbours, whose scores lack the seed's own group.
    tested = order[counts[classes[order]] > 1][: 2 * ENOUGH_TESTS]
    arcs = links[rows[tested]].tocoo()
    each, own = np.arange(arcs.nnz), classes[tested[arcs.row]]
    others = np.arange(width) != group[tested[arcs.row], None]
    around, mass = scores[arcs.col], masses[own].sum(axis=1, where=others).clip(TINY)
    around[each, own] = parts[arcs.col, own].sum(axis=1, where=others) / mass
    sums = sparse.csr_array((arcs.data, (arcs.row, each)), (len(tested), arcs.nnz))
    held_out = _evidence(sums @ sharpened(around, contrast), inflow := sums @ around, contrast)
    reached = inflow.any(axis=1)  # By some other seed.
    tests = Tests(held_out[reached], classes[tested[reached]], evidence, bias_spread=BIAS_SPREAD)

    P, found = np.zeros((region.size, k)), calibrated(evidence, tests, counts, priors)
    tie = 1 + TIE / np.sqrt(1 + len(tests.classes))
    favoured = found * np.where(vote == vote.max(axis=1, keepdims=True), tie, 1)
    P[rows, classes], P[free] = 1, with_ties(found, favoured.argmax(axis=1))
    return Assessment(P, np.bincount(tests.classes, minlength=k))


def _vote(region: Region, ballots: Floats) -> Floats:
    """Weigh the neighbours' ballots by edge, which moves a boundary to where few edges cross."""
    shares = (1 - OWN_VOTE) / np.maximum(region.degree, LEAST_WEIGHT)[:, None]
    return shares * region.neighbor_sums(ballots) + OWN_VOTE * ballots


def _evidence(vote: Floats, scores: Floats, contrast: float) -> Floats:
    vote, least = vote / vote.sum(axis=1, keepdims=True).clip(TINY), LEAST_SCORE / vote.shape[1]
    softer = sharpened(scores, 2 * contrast)
    return np.stack([np.log(vote + least), vote, np.log(softer + least)], axis=-1)
