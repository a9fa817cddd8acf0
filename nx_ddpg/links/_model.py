"""What a link looks like: a logistic regression that tells links from pairs without one."""

import math
from typing import NamedTuple

import numpy as np

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._utils.arrays import Floats, Mask, Pairs
from nx_ddpg._utils.sampling import sample_rows
from nx_ddpg.links._evidence import Evidence, evidence_for

#: The random pairs that stand for chance. They give a score to within a third of a point.
RANDOM_PAIRS = 30_000
#: More pairs than this would cost memory, and change the fit no further.
FITTED_PAIRS = 1_500_000
#: "auto" rejects a link whose evidence is at most this many times as common among links as among
#: random pairs. With m links the odds are uncertain, so that is lowered by ``exp(−CAUTION / √m)``.
CHANCE_ODDS, CAUTION = 0.75, 4
#: However clear the other links are, one that outscores this share of random pairs stays.
MOST_REJECT = 0.85
#: Half of a sparse network's links close no short cycle, and are real all the same. So links alone
#: have half a say, and lose it as between these shares of them score below `MOST_REJECT`.
FEW = 0.1, 0.2
#: Features gain a say as a typical link is more alike than these shares of random pairs.
TELLING = 0.53, 0.6


class Verdict(NamedTuple):
    """For each judged pair, the share of random pairs that it exceeds."""

    #: In the log-odds of a link.
    scores: Floats
    #: NaN unless both ends have features.
    similarity: Floats
    surroundings: Floats
    #: The score below which a link looks more like chance than like the other links.
    reject: float

    def columns(self) -> dict[str, Floats]:
        return dict(zip(self._fields[:3], self[:3], strict=True))


def fit_log_odds(predictors: Floats, is_link: Mask, weights: Floats) -> Floats:
    """Fit the rows that have a weight, and return the log-odds of all."""
    from sklearn.linear_model import LogisticRegression

    # A link with every kind of evidence and a pair with none decide where links are too few.
    prior = np.zeros((2, predictors.shape[1]))
    known = Evidence(*[np.array([1.0, 0.0])] * 6, *np.ones((2, 2))).predictors()
    prior[:, : known.shape[1]], used = known, np.flatnonzero(weights)
    used = used[sample_rows(len(used), FITTED_PAIRS)] if len(used) > FITTED_PAIRS else used
    rows = np.vstack([prior, predictors[used]])
    centre, spread = rows.mean(axis=0), rows.std(axis=0).clip(0.05)
    model = LogisticRegression(solver="newton-cholesky")
    model.fit(
        (rows - centre) / spread, np.r_[True, False, is_link[used]], np.r_[1, 1, weights[used]]
    )
    slopes = model.coef_[0] / spread
    return predictors @ slopes + (model.intercept_[0] - centre @ slopes)


def random_pairs(data: Dataset, seed: int = 0) -> tuple[Pairs, Floats]:
    """Draw unlinked pairs, half uniformly and half by degree. Return each one's expected count."""
    n, order, rng = data.n, data.order, np.random.default_rng(seed)
    degree = data.A.sum(axis=1) if data.A.nnz else np.ones(n)
    shares, half = degree / degree.sum(), min(RANDOM_PAIRS, 10 * n * n) // 2
    i, j = np.hstack([rng.choice(order, (2, half), p=p) for p in (None, shares[order])])
    pairs = Pairs(i, j).take((i != j) & (data.A[i, j] == 0))
    return pairs, 2 * half * (1 / n**2 + shares[pairs.i] * shares[pairs.j])


def judge(data: Dataset, pairs: Pairs) -> Verdict:
    """Score pairs, which include the links, against chance. Strengths multiply the odds."""
    chance, strengths = random_pairs(data)[0], data.on_pairs(pairs, data.strengths)
    is_link, count = strengths > 0, max(int(np.count_nonzero(strengths)), 1)
    if not chance.size:  # Every pair is linked.
        return Verdict(np.ones(pairs.size), unknown := np.full(pairs.size, np.nan), unknown, 0.0)
    evidence = evidence_for(data, Pairs(*np.hstack([pairs, chance])))
    weights = np.r_[is_link, np.full(chance.size, count / chance.size)]
    odds = fit_log_odds(evidence.predictors(), np.arange(len(weights)) < pairs.size, weights)
    odds[np.flatnonzero(is_link)] += np.log(strengths[is_link])

    def beaten(values: Floats) -> Floats:
        """A tie counts as half."""
        own, others = np.split(values.astype(np.float32), [pairs.size])
        others.sort()
        return (others.searchsorted(own) + others.searchsorted(own, "right")) / (2 * chance.size)

    scores, level = beaten(odds), math.log(CHANCE_ODDS) - CAUTION / math.sqrt(count)
    reject = min(float(np.mean(odds[pairs.size :] < level)), MOST_REJECT)
    contents = evidence.similarity, evidence.broad_similarity, evidence.coupling
    lead = max(abs((beaten(values) - 0.5) @ is_link) / count for values in contents)
    doubt = np.interp(0.5 + lead - 0.5 / math.sqrt(count), TELLING, (1, 0))  # Less its error.
    reject *= float(
        1 - doubt * np.interp(np.sum(scores[is_link] < MOST_REJECT) / count, FEW, (0.5, 1))
    )
    known = np.where(data.comparable(pairs), 1, np.nan)
    alike = known * beaten(evidence.similarity), known * beaten(evidence.surroundings)
    return Verdict(scores, *alike, reject)
