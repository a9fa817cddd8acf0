"""Blend the views by how well they predict held-out seeds, propagate the blend, and calibrate it.

Every step runs on all the seeds and without each fold of them, so the whole is cross-validated.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.csgraph import connected_components

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._features.network import NetworkFeatures
from nx_ddpg._features.smoothing import diffuse, transitions
from nx_ddpg._neighbors.similar import neighbor_graph
from nx_ddpg._utils.arrays import Floats, Ints, Mask, ranks_in_groups
from nx_ddpg._utils.checks import require_memory
from nx_ddpg.labels._calibration import Assessment, Tests, calibrated, decide
from nx_ddpg.labels._graphs import PointGraph, point_graphs, propagated
from nx_ddpg.labels._propagation import winners
from nx_ddpg.labels._ridge import Training, kernel_ridge, operator_ridge
from nx_ddpg.labels._rules import UNLABELLED
from nx_ddpg.labels._validation import folds_of, shuffled_seeds
from nx_ddpg.labels._views import BOTH, FEATURES, LINKS, SOURCES, table_views, views

#: The most landmarks, and the entries of one view's kernel beyond which there are fewer.
MOST_LANDMARKS, MOST_ENTRIES = 1200, 6e7
#: Beyond this many scores in one view's fit, fewer folds are tested.
MOST_SCORES = 3e7
#: The peak for each of them: the fits of every view, and a few temporaries.
BYTES_PER_SCORE = 60
#: The best of several views predicts even random labels better than chance, by about so many nats.
OPTIMISM = 1.0
#: A regression favours the classes with most seeds, by about this power of their number.
FAVOUR = 0.3
#: The final propagation: its α if hardly any node is a seed, and its steps.
ALPHA, STEPS = 0.8, 8
#: A seed enters it with this multiple of a high score.
SEED_SCORE = 1.5
#: A graph with less than this share of the weight is not worth its neighbour search.
LEAST_SHARE = 0.05


class Blend(NamedTuple):
    labels: Ints
    assessment: Assessment
    #: For each source, its weight, and the share of held-out seeds that it alone gets right.
    weights: dict[str, float]
    accuracies: dict[str, float]
    alpha: float
    graphs: dict[str, PointGraph]


def classify(data: Dataset, h: float, seeds: Ints, search: str, priors: Floats | None) -> Blend:
    """Label every node. h is the smoothing."""
    features, order, n = data.prepared, data.order, data.n
    rows = shuffled_seeds(seeds, order)
    counts = np.bincount(seeds[rows])
    k, one_hot = len(counts), np.eye(len(counts))[seeds[rows]]
    folds = folds_of(np.arange(len(rows)))[: max(int(MOST_SCORES / (n * k)), 1)]
    size = BYTES_PER_SCORE * n * k * (1 + len(folds))
    require_memory(size, f"{k:,} classes on {n:,} nodes", "merge some classes")
    sets = np.zeros(len(rows), int)  # For each seed, the set of predictions that is without it.
    for number, fold in enumerate(folds, 1):
        sets[fold] = number
    used = (sets[:, None] != np.arange(1 + len(folds))) | (sets[:, None] == 0)
    training = Training(rows, one_hot - one_hot.mean(axis=0), used)

    smoothed, landmarks = features.smoothed(h), _landmarks(rows, seeds[rows], n)
    sampled, learned = len(rows) > 2 * MOST_LANDMARKS, {}
    if features.has_features and not features.A.nnz:
        learned = point_graphs(data, search) if data.is_table else {}
        offered = table_views(features, learned, landmarks, sampled)
    else:
        offered = views(features, smoothed, landmarks, sampled)
    described, fits, group = [], [], _groups(features)
    reached = np.isin(group, group[rows])
    for *about, K in offered:
        described.append(about)
        fits.append(_fit(K, n, landmarks, training))
    sources, graphs, trust = map(np.array, zip(*described, strict=True))
    fair = (sets > 0) & (counts[seeds[rows]] > 1)  # Nothing can predict a class's only seed.
    held_out = np.stack([fit[rows[fair], sets[fair]] for fit in fits], axis=-1)
    targets = training.targets[fair]
    weights = _weights(held_out, targets, trust)
    blend: Any = 0
    for weight, fit, source in zip(weights, fits, sources, strict=True):
        if source not in learned:  # The vote gives all classes one weight already.
            fit = (fit - fit[reached].mean(axis=0)) / np.float32(counts**FAVOUR)
        blend += fit * np.float32(weight / (fit[reached, 0].std() or 1))
    del fits

    shares = {name: float(weights[graphs == name].sum()) for name in (*SOURCES, *learned)}
    alpha = ALPHA * (1 - len(rows) / n)  # Many seeds show detail that it would blur.
    step = alpha * _walk(data, smoothed, learned, shares, search)
    evidence = _evidence(blend, step, alpha, training, reached)

    for number in range(1, used.shape[1]):  # No label leaves its group.
        fair &= (sets != number) | np.isin(group[rows], group[rows[used[:, number]]])
    free, tested = order[(reached & (seeds == UNLABELLED))[order]], rows[fair]
    background = evidence[free, 1 + np.arange(len(free)) % len(folds)]
    optimism = OPTIMISM * bool(len(tested))
    tests = Tests(evidence[tested, sets[fair]], seeds[tested], background, optimism)
    P, labels = np.zeros((n, k)), seeds.copy()
    P[rows], P[free] = one_hot, calibrated(evidence[free, 0], tests, counts, priors)
    labels[free] = decide(P[free], priors)
    names = [*learned, FEATURES] if LINKS not in sources else SOURCES
    return Blend(
        labels,
        Assessment(P, np.bincount(seeds[tested], minlength=k)),
        {name: float(weights[sources == name].sum()) for name in names},
        {name: _accuracy(held_out[..., sources == name], targets) for name in names},
        alpha,
        learned,
    )


def _fit(kernel: Any, n: int, landmarks: Ints, training: Training) -> Floats:
    if sparse.issparse(kernel):
        return propagated(kernel, training)
    if callable(kernel):
        return operator_ridge(kernel, n, training)
    return kernel_ridge(kernel, landmarks, training)


def _evidence(
    blend: Floats, step: sparse.csr_array, alpha: float, training: Training, reached: Mask
) -> Floats:
    """Return the blend after propagation and before, along a new last axis."""
    (rows, targets, used), k = training, blend.shape[2]
    blend -= blend.mean(axis=2, keepdims=True)
    high = SEED_SCORE * np.quantile(blend[reached, 0].max(axis=1), 0.9) / max(1 - 1 / k, 0.5)
    own = high * (np.eye(k)[targets.argmax(axis=1)] - 1 / k)
    start = blend.copy()
    start[rows] = np.where(used[..., None], own[:, None], blend[rows])
    spread = diffuse(step.astype(np.float32), start.reshape(len(start), -1), STEPS, 1 - alpha)
    return np.stack([spread.reshape(blend.shape), blend], axis=-1)


def _landmarks(rows: Ints, classes: Ints, n: int) -> Ints:
    """Return all seeds, or if they are too many a sample that takes from each class in turn."""
    count = max(min(MOST_LANDMARKS, int(MOST_ENTRIES / n)), int(classes.max()) + 1)
    return rows[np.argsort(ranks_in_groups(classes), kind="stable")[:count]]


def _weights(held_out: Floats, targets: Floats, trust: Floats) -> Floats:
    """Stack the views by non-negative least squares. The weights sum to 1."""
    weights = trust.astype(float)
    if len(targets):
        design, count = _standardised(held_out).reshape(-1, len(trust)), len(trust)
        ridge = np.sqrt(trust.sum() * targets.shape[1]) * np.eye(count)
        fitted = optimize.nnls(np.vstack([design, ridge]), np.append(targets, np.zeros(count)))[0]
        weights += len(targets) * fitted / (targets.std() or 1)
    return weights / weights.sum()


def _standardised(held_out: Floats) -> Floats:
    deviations = held_out.std(axis=(0, 1))
    return held_out / np.where(deviations > 0, deviations, 1)


def _accuracy(held_out: Floats, targets: Floats) -> float:
    """Return the share of seeds that these views get right. No answer counts as a wrong one."""
    if not held_out.size or not targets.any():
        return np.nan
    blend = _standardised(held_out) @ _weights(held_out, targets, np.ones(held_out.shape[-1]))
    return float((winners(blend) == targets.argmax(axis=1)).mean())


def _walk(
    data: Dataset,
    smoothed: Floats,
    learned: dict[str, PointGraph],
    shares: dict[str, float],
    search: str,
) -> sparse.csr_array:
    """Return a walk that follows the links, the DDPGs and two k-NN graphs, each by its share."""
    features, back = data.prepared, np.argsort(data.order)
    graphs = {LINKS: features.A} | {name: graph.W for name, graph in learned.items()}
    for name, Z in (FEATURES, features.broad), (BOTH, smoothed):
        if shares[name] > LEAST_SHARE and features.has_features:
            graphs[name] = neighbor_graph(Z[data.order], search)[back][:, back]
    step = sum(shares[name] * transitions(W) for name, W in graphs.items())
    return transitions(step + 1e-3 * sparse.eye_array(len(smoothed)))


def _groups(features: NetworkFeatures) -> Ints:
    """Return the components, with those that have features as one. No label leaves its group."""
    component = connected_components(features.A, directed=False)[1]
    described = np.isin(component, component[features.known]) & features.has_features
    return np.where(described, 0, component + 1)
