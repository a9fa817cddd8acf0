"""Blend the views by how well they predict left-out seeds, then propagate the blend."""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special
from scipy.sparse.csgraph import connected_components

from nx_ddpg._features.network import NetworkFeatures
from nx_ddpg._features.smoothing import diffuse, transitions
from nx_ddpg._metrics.vectors import Cosine, squared_norms
from nx_ddpg._neighbors.search import nearest, usual_neighbors
from nx_ddpg._utils.arrays import Floats, Ints, Mask, ranks_in_groups
from nx_ddpg.labels._priors import seed_agreement
from nx_ddpg.labels._propagation import winners
from nx_ddpg.labels._ridge import kernel_ridge
from nx_ddpg.labels._views import BOTH, FEATURES, LINKS, SOURCES, views

#: The most landmarks, and the entries of one view's kernel beyond which there are fewer.
MOST_LANDMARKS, MOST_ENTRIES = 1200, 6e7
#: The views' prior weights count for as much as this many seeds.
PRIOR_SEEDS = 3
#: The final propagation: its α if hardly any node is a seed, and its steps.
ALPHA, STEPS = 0.75, 8
#: A graph with less than this share of the weight is not worth its neighbour search.
LEAST_SHARE = 0.05
#: A typical node prefers its best class to its second by e to this power.
SHARPNESS = 3.5


class Blend(NamedTuple):
    #: Nodes by classes. Rows sum to 1, or to 0 where nothing is known.
    scores: Floats
    #: For each source, its weight, and the share of left-out seeds that it alone gets right.
    weights: dict[str, float]
    accuracies: dict[str, float]
    #: By node, the class that the blend gives a left-out seed that others reach, or else -1.
    held_out: Ints
    alpha: float


def classify(features: NetworkFeatures, h: float, classes: Ints, search: str) -> Blend:
    """Score every node. ``classes`` holds -1 for all but the seeds, and h is the smoothing."""
    seeds = np.flatnonzero(classes >= 0)
    one_hot = np.eye(classes.max() + 1)[classes[seeds]]
    targets, smoothed = one_hot - one_hot.mean(axis=0), features.smoothed(h)
    landmarks = _landmarks(seeds, classes[seeds], len(classes))
    described, fits = [], []
    for *about, kernel in views(features, smoothed, landmarks):
        described.append(about)
        fits.append(kernel_ridge(kernel, landmarks, seeds, targets))
    sources, graphs, priors = map(np.array, zip(*described, strict=True))

    testable = one_hot @ one_hot.sum(axis=0) > 1  # Nothing can predict a class's only seed.
    left_out = np.stack([fit.left_out[testable] for fit in fits], axis=-1)
    weights = _weights(left_out, targets[testable], priors)
    scores: Any = sum(
        w * fit.predicted / (fit.predicted.std() or 1) for w, fit in zip(weights, fits, strict=True)
    )

    group, counts = _groups(features), one_hot.sum(axis=0)
    seeds_around = np.bincount(group, classes >= 0)[group]
    reached = seeds_around > 0
    held_out = np.full(len(classes), -1)
    if testable.any():
        held_out[seeds[testable]] = (_standardised(left_out) @ weights).argmax(axis=1)
        held_out[seeds_around == 1] = -1
    scores, belief = _balanced(scores, reached, counts)
    scores[seeds] = one_hot
    shares = {name: float(weights[graphs == name].sum()) for name in SOURCES}
    step = _walk(features, smoothed, shares, search)
    alpha = ALPHA * (1 - len(seeds) / len(classes))  # Many seeds show detail that it would blur.
    scores = _sharpened(diffuse(alpha * step, scores, STEPS, 1 - alpha))
    # One step of Saerens et al.'s EM, for classes whose sizes differ from their seeds' shares. It
    # counts winners, since stray votes would inflate a rare class.
    won = 1 + np.bincount(scores[reached].argmax(axis=1), minlength=len(counts))
    scores *= (won / counts) ** belief**4
    scores[seeds] = one_hot
    scores *= reached[:, None] / scores.sum(axis=1, keepdims=True)
    return Blend(
        scores,
        {name: float(weights[sources == name].sum()) for name in SOURCES},
        {name: _accuracy(left_out[..., sources == name], targets[testable]) for name in SOURCES},
        held_out,
        alpha,
    )


def _balanced(scores: Floats, reached: Mask, counts: Floats) -> tuple[Floats, float]:
    """Return votes, and how far the classes' sizes in them are believed.

    A regression favours the classes with most seeds. If the seeds are very few, or lopsided beside
    what the classes would win on equal terms, each class's scores are standardised instead. The
    more of the nodes are seeds, the less they can be lopsided.
    """
    equal = (scores - scores[reached].mean(axis=0)) / (scores[reached].std(axis=0) + 1e-12)
    agreement = seed_agreement(_sharpened(equal[reached]).mean(axis=0), counts)
    typical, unlabelled = float(np.median(counts)), 1 - counts.sum() / len(scores)
    belief = (typical / (typical + 1) * agreement) ** unlabelled**4
    return _sharpened(belief * scores / (scores.std() or 1) + (1 - belief) * equal), belief


def _landmarks(seeds: Ints, classes: Ints, n: int) -> Ints:
    """Return all seeds, or if they are too many a sample that takes from each class in turn."""
    count = max(min(MOST_LANDMARKS, int(MOST_ENTRIES / n)), int(classes.max()) + 1)
    order = np.random.default_rng(0).permutation(len(seeds))
    order = order[np.argsort(classes[order], kind="stable")]
    return np.sort(seeds[order[np.argsort(ranks_in_groups(classes[order]), kind="stable")[:count]]])


def _weights(left_out: Floats, targets: Floats, priors: Floats) -> Floats:
    """Stack the views by non-negative least squares. The weights sum to 1."""
    weights = PRIOR_SEEDS * priors / priors.sum()
    if len(targets):
        design, count = _standardised(left_out).reshape(-1, len(priors)), len(priors)
        ridge = np.sqrt(PRIOR_SEEDS * targets.shape[1]) * np.eye(count)
        fitted = optimize.nnls(np.vstack([design, ridge]), np.append(targets, np.zeros(count)))[0]
        weights += len(targets) * fitted / (targets.std() or 1)
    return weights / weights.sum()


def _standardised(left_out: Floats) -> Floats:
    deviations = left_out.std(axis=(0, 1))
    return left_out / np.where(deviations > 0, deviations, 1)


def _accuracy(left_out: Floats, targets: Floats) -> float:
    """Return the share of seeds that these views get right. No answer counts as a wrong one."""
    if not left_out.size or not targets.any():
        return np.nan
    blend = _standardised(left_out) @ _weights(left_out, targets, np.ones(left_out.shape[-1]))
    return float((winners(blend)[0] == targets.argmax(axis=1)).mean())


def _sharpened(scores: Floats) -> Floats:
    """Turn scores into nearly decided votes, which sum to 1."""
    leads = np.diff(np.sort(scores, axis=1)[:, -2:], axis=1)
    typical = np.median(leads[leads > 1e-9]) if (leads > 1e-9).any() else 1
    return special.softmax(SHARPNESS * scores / typical, axis=1)


def _walk(
    features: NetworkFeatures, smoothed: Floats, shares: dict[str, float], search: str
) -> sparse.csr_array:
    """Return a walk that follows the links and the two k-NN graphs, each by its share."""
    n, k = len(smoothed), usual_neighbors(len(smoothed))
    graphs = {LINKS: features.A}
    for name, Z in (FEATURES, features.broad), (BOTH, smoothed):
        if shares[name] > LEAST_SHARE and features.has_features:
            pairs, known = nearest(Cosine(Z), k, search).pairs()[0], squared_norms(Z) > 0
            graphs[name] = pairs.matrix(1.0 * (known[pairs.i] & known[pairs.j]), n)
    step = sum(shares[name] * transitions(W) for name, W in graphs.items())
    return transitions(step + 1e-3 * sparse.eye_array(n))


def _groups(features: NetworkFeatures) -> Ints:
    """Return the components, with those that have features as one. No label leaves its group."""
    component = connected_components(features.A, directed=False)[1]
    described = np.isin(component, component[features.known]) & features.has_features
    return np.where(described, 0, component + 1)
