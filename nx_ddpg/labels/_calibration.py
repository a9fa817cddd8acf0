"""Class probabilities from scores, by how the scores of held-out seeds turned out.

The model is ``P(c | node) = softmax(evidence · β + b)``, and a class's share π is its mean
probability. Seeds are often picked by class, so each counts by ``P(c | seed) / π_c``, which does
not depend on how many were picked (Lancaster and Imbens 1996). The unlabelled nodes then show
whether a class is a small tail of the scores or half of them. The seeds' counts speak for the
shares only as far as they look like a random sample.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.parallel import one_blas_thread
from nx_ddpg.labels._priors import matching_factors

#: The nodes that stand for all the unlabelled ones. If those are very few, the seeds join them.
BACKGROUND, FEWEST_BACKGROUND = 1500, 30
#: No evidence counts for more than so many typical leads.
STRONGEST = 50
#: The prior's deviations: of the first weight in β, and of the others.
SPREADS = 1.0, 0.6
#: Seeds that were picked by class say as much about the shares as so many random ones a class.
PICKED_WORTH = 1.5
#: Random seeds fit the picked model better by chance: by so many nats a class, and a tested seed.
CHANCE_GAINS = 0.5, 0.02
#: Given shares count for so many random seeds.
GIVEN_WORTH = 10_000
#: The multiples of the fitted logits that are averaged, and the prior of the first: no evidence.
SHARPNESS, NOISE = np.linspace(0, 1.75, 8), 0.3
#: Seeds predict each other, so their errors come in groups and vary more than independent ones.
DESIGN_EFFECT = 1.5
#: A class gets this share of its expected size, of the nodes where it is so many times as probable
#: as on average.
LEAST_FOUND, LEAST_LIFT = 0.25, 2.0


class Assessment(NamedTuple):
    #: Nodes by classes. Rows sum to 1, or to 0 for a node without a label.
    probabilities: Floats
    #: The seeds of each class that others reach, and that were held out.
    tested: Ints


class Tests(NamedTuple):
    """Seeds, each with the evidence that it gets when it is held out."""

    evidence: Floats
    classes: Ints
    #: The evidence that unlabelled nodes get when as many seeds are held out.
    background: Floats
    #: The log-likelihood that noise would gain because the evidence was tuned to these seeds.
    optimism: float = 0
    #: The prior's deviation of all the biases b together.
    bias_spread: float = 2.4

    def log_likelihood(self, held_out: Floats, shares: Floats) -> float:
        """Return that of the tested seeds, given their classes, from their log-probabilities."""
        classes = self.classes
        return float((held_out[np.arange(len(classes)), classes] - np.log(shares)[classes]).sum())

    def fit(self, sizes: Floats) -> tuple[Floats, float]:
        """Return the likeliest β and b, and their likelihood. ``sizes`` counts random seeds."""
        (n, k, width), tested, classes = self.background.shape, self.evidence, self.classes
        centre = np.r_[_typical_weight(k), np.zeros(width - 1 + k)]
        spread = np.repeat([*SPREADS, self.bias_spread / k**0.5], [1, width - 1, k])
        one_hot = np.eye(k)[classes]

        def evaluate(theta: Floats) -> tuple[float, float, Floats]:
            P = special.softmax(_logits(self.background, theta), axis=1)
            held_out = special.log_softmax(_logits(tested, theta), axis=1)
            shares = P.mean(axis=0) + 1e-100
            pull, offset = (sizes - one_hot.sum(axis=0)) / shares / n, (theta - centre) / spread
            gradient = _gradient(self.background, P * (pull - (P @ pull)[:, None]))
            gradient += _gradient(tested, one_hot - np.exp(held_out)) - offset / spread
            likelihood = self.log_likelihood(held_out, shares)
            return likelihood, offset @ offset / 2 - likelihood - sizes @ np.log(shares), -gradient

        bounds = [(0.02, 50)] + [(0, 50)] * (width - 1) + [(-50, 50)] * k
        theta = optimize.minimize(
            lambda at: evaluate(at)[1:], centre, jac=True, method="L-BFGS-B", bounds=bounds
        ).x
        return theta, evaluate(theta)[0]


@one_blas_thread()
def calibrated(evidence: Floats, tests: Tests, counts: Ints, priors: Floats | None) -> Floats:
    """Return the probabilities of the unlabelled nodes, whose evidence is nodes × classes × kinds.

    The first kind is the one to trust if nothing is tested. ``counts`` has each class's seeds.
    """
    n, k, width = evidence.shape
    if not n or k == 1:
        return np.ones((n, k))
    sample = _spaced(tests.background)
    if len(sample) < FEWEST_BACKGROUND:
        sample = np.concatenate([evidence, tests.evidence])
    scale = _scale(evidence if n >= FEWEST_BACKGROUND else sample)
    evidence, sample, tested = (
        np.clip((nodes - nodes.mean(axis=1, keepdims=True)) / scale, -STRONGEST, STRONGEST)
        for nodes in (evidence, sample, tests.evidence)
    )
    tests = tests._replace(evidence=tested, background=sample)
    theta, sizes = _fit(tests, counts, priors)

    def log_probabilities(nodes: Floats, s: float) -> Floats:
        logits = s * _logits(nodes, theta) + max(1 - s, 0) * np.log(sizes)
        return special.log_softmax(logits, axis=1)

    # The fit's sharpness is uncertain, so the answer is its posterior mean.
    prior = np.exp(-((SHARPNESS[1:] * theta[:width].sum() / _typical_weight(k)) ** 2) / 4) + 1e-300
    log_posterior = np.log(np.r_[NOISE, (1 - NOISE) * prior / prior.sum()])
    log_posterior[0] += tests.optimism
    for at, s in enumerate(SHARPNESS):
        shares = np.exp(log_probabilities(sample, s)).mean(axis=0) + 1e-100
        fit = tests.log_likelihood(log_probabilities(tests.evidence, s), shares)
        log_posterior[at] += (fit + (priors is None) * sizes @ np.log(shares)) / DESIGN_EFFECT
    P = np.zeros((n, k))
    for s, weight in zip(SHARPNESS, special.softmax(log_posterior), strict=True):
        if weight > 1e-4:
            P += weight * np.exp(log_probabilities(evidence, s))
    # A few known cases beside many others may be the clearest ones. So a class of m seeds, where
    # the median has M, gives up ``1 / (m + 1) − 1 / (M + 1)`` of its probability.
    doubted = P * (1 / (counts + 1) - 1 / (np.median(counts) + 1)).clip(0)
    P += np.outer(doubted.sum(axis=1), P.mean(axis=0)) - doubted
    return P / P.sum(axis=1, keepdims=True)


def _spaced(evidence: Floats) -> Floats:
    """Return at most `BACKGROUND` nodes, evenly spaced from the least clear to the clearest."""
    order = np.argsort(evidence[..., 0].max(axis=1), kind="stable")
    return evidence[order[:: len(order) // BACKGROUND + 1]]


def decide(P: Floats, priors: Floats | None) -> Ints:
    """Return each row's likeliest class, or with ``priors`` let the classes win those shares.

    A rare class that is nowhere the likeliest still wins where it is far likelier than usual.
    """
    if priors is not None:
        return (P * matching_factors(P, priors)).argmax(axis=1)
    labels, shares = P.argmax(axis=1), P.sum(axis=0) / max(len(P), 1)
    least = (LEAST_FOUND * len(P) * shares).astype(int)
    for rare in np.flatnonzero(np.bincount(labels, minlength=len(shares)) < least):
        threshold = max(np.sort(P[:, rare])[-least[rare]], LEAST_LIFT * shares[rare])
        labels[(P[:, rare] >= threshold) & (shares[labels] > shares[rare])] = rare
    return labels


def with_ties(P: Floats, labels: Ints) -> Floats:
    """Pool each label with the classes that are more probable, and put it just ahead of them."""
    tied = P[np.arange(len(P)), labels, None] <= P
    weights = tied * (1 + 1e-6 * (np.arange(P.shape[1]) == labels[:, None]))
    pooled = (P * tied).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    return np.where(tied, weights * pooled, P)


def _fit(tests: Tests, counts: Ints, priors: Floats | None) -> tuple[Floats, Floats]:
    """Return the parameters, and the numbers of random seeds that say as much about the shares."""
    if priors is not None:
        sizes = GIVEN_WORTH * priors / priors.sum()
        return tests.fit(sizes)[0], sizes
    sizes = PICKED_WORTH * counts / counts.mean()
    picked, as_picked = tests.fit(sizes)
    if np.median(counts) == counts.max():  # Equal numbers are no accident.
        return picked, sizes
    # Seeds that no other reaches are no sample of the nodes that are reached.
    sample = np.bincount(tests.classes, minlength=len(counts)) + (counts == 1)
    random, as_random = tests.fit(sizes + sample)
    chance = np.dot(CHANCE_GAINS, [len(counts) - 1, len(tests.classes)])
    belief = special.expit(as_random - as_picked + chance)
    return picked + belief * (random - picked), sizes + belief * sample


def _typical_weight(n_classes: int) -> float:
    """Return the log-odds of a typical node's best class against its second, before any test."""
    return 1 + np.log(n_classes) / 2


def _scale(evidence: Floats) -> Floats:
    """Give each kind one spread among the classes, and the first a typical lead of 1."""
    spread = np.sqrt(evidence.var(axis=1).mean(axis=0)) + 1e-6
    leads = np.diff(np.partition(evidence[..., 0], -2, axis=1)[:, -2:]) / spread[0]
    return spread * (np.median(leads[leads > 1e-6]) if (leads > 1e-6).any() else 1)


def _logits(evidence: Floats, theta: Floats) -> Floats:
    n, k, width = evidence.shape
    return (evidence.reshape(-1, width) @ theta[:width]).reshape(n, k) + theta[width:]


def _gradient(evidence: Floats, by_logit: Floats) -> Floats:
    by_weight = by_logit.ravel() @ evidence.reshape(-1, evidence.shape[2])
    return np.append(by_weight, by_logit.sum(axis=0))
