"""The nodes to label next: those that best stand for the doubtful nodes that no seed stands for.

Two nodes are alike if random walks from them end in the same places. A node is covered as well as
it resembles its most similar seed, and each pick adds the most coverage (facility location).
If the graph fails to predict the seeds, a random sample serves better: it shows the classes' sizes.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._features.smoothing import diffuse, transitions
from nx_ddpg._features.words import unit_rows
from nx_ddpg._utils.arrays import Floats, Ints, row_blocks
from nx_ddpg.labels._propagation import Diffusion
from nx_ddpg.labels._rules import UNLABELLED
from nx_ddpg.labels._systems import Region

#: The lengths of the lazy walks, which see neighbourhoods, clusters and regions.
WALKS = 4, 16, 64
#: The random directions on which the walks' ends are projected.
DIRECTIONS = 64
#: The similarity that two nodes have merely by sharing a component, beside a cosine of up to 1.
SAME_COMPONENT = 1.0
#: A node counts by its rank in doubt, to this power.
DOUBT_POWER = 2
#: At this skill, half of the picks are drawn at random.
HALF_SKILL = 0.2
#: So many nodes are sampled to stand for all, and so many picked before the next sample is drawn.
SAMPLE, PICKS = 2000, 200


class Sketch(NamedTuple):
    """For each node, a vector that sums up where its walks end, and its component."""

    vectors: Floats
    component: Ints

    def similarity(self, rows: Ints, columns: Ints) -> Floats:
        similar = np.maximum(self.vectors[rows] @ self.vectors[columns].T, 0) + SAME_COMPONENT
        return similar * (self.component[rows, None] == self.component[columns])


def next_seeds(W: sparse.csr_array, seeds: Ints, count: int) -> Ints:
    """Return so many nodes that are not seeds, the most useful first."""
    rng, region = np.random.default_rng(0), Region.around(W, np.arange(len(seeds)))
    (need, at_random), sketch = _need(W, seeds), _sketch(region)
    taken = np.flatnonzero(seeds[region.nodes] != UNLABELLED)
    chosen = count - int(count * at_random)
    for done in range(0, chosen, PICKS):
        free = np.delete(np.arange(region.size), taken)
        positions, weights = _priority_sample(need[region.nodes[free]], rng)
        sample, covered = free[positions], np.zeros(len(positions))
        for part in row_blocks(len(taken), len(sample)):
            covered = np.maximum(covered, sketch.similarity(taken[part], sample).max(axis=0))
        similarity = sketch.similarity(sample, sample)
        picks = _facility_location(similarity, weights, covered, min(PICKS, chosen - done))
        taken = np.append(taken, sample[picks])
    drawn = rng.choice(np.delete(np.arange(region.size), taken), count - chosen, replace=False)
    return region.nodes[np.append(taken, drawn)[-count:]]


def _need(W: sparse.csr_array, seeds: Ints) -> tuple[Floats, float]:
    """Return how doubtful each node is, from 0 to 1, and the share of picks to draw at random.

    The skill is how far the expected accuracy lies from that of guessing the largest class.
    """
    if (seeds == UNLABELLED).all():
        return np.ones(len(seeds)), 0
    P, tested = Diffusion(W, seeds).assessment
    second, best = np.sort(np.pad(P, [(0, 0), (1, 0)]))[:, -2:].T
    doubt, free = second - best, (seeds == UNLABELLED) & (best > 0)
    need = (np.searchsorted(np.sort(doubt), doubt, "right") / len(doubt)) ** DOUBT_POWER
    if not tested.any():
        return need, 0
    guess = P[free].mean(axis=0).max()
    skill = (best[free].mean() - guess) / max(1 - guess, 1e-9)
    return need, 1 / (1 + (skill / HALF_SKILL) ** 4)


def _sketch(region: Region) -> Sketch:
    W = region.lower + region.upper
    lazy = ((transitions(W) + sparse.eye_array(region.size)) / 2).astype(np.float32)
    stationary = (W.sum(axis=1) / (W.sum() or 1)).astype(np.float32)
    ends = np.random.default_rng(1).standard_normal((region.size, DIRECTIONS), np.float32)
    scales = []
    for steps in np.diff([0, *WALKS]):
        ends = diffuse(lazy, ends, steps)
        ends -= stationary @ ends
        scales.append(unit_rows(ends) / len(WALKS) ** 0.5)
    return Sketch(np.hstack(scales), region.component)


def _priority_sample(weights: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Sample by weight, and return weights that keep sums unbiased (Duffield et al. 2007)."""
    priority = weights / (1 - rng.random(len(weights)))
    order = np.argsort(-priority)
    threshold = priority[order[SAMPLE]] if len(order) > SAMPLE else 0
    return order[:SAMPLE], np.maximum(weights[order[:SAMPLE]], threshold)


def _facility_location(
    similarity: Floats, weights: Floats, covered: Floats, count: int
) -> list[int]:
    """Greedily pick the rows that most raise ``weights @ covered``. The matrix is symmetric."""
    gains, picks = weights @ np.maximum(similarity - covered[:, None], 0), []
    for _ in range(count):
        picks.append(best := int(gains.argmax()))
        raised = similarity[best] > covered
        old, new = covered[raised, None], similarity[best, raised, None]
        gains -= weights[raised] @ (np.clip(similarity[raised], old, new) - old)
        gains[best], covered = -np.inf, np.maximum(covered, similarity[best])
    return picks
