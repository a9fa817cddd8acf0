"""Which labels the other labels contradict, judged by what is usual in each class.

A large class reaches everywhere, and a scattered class supports none of its own labels. Neither
makes a label wrong.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._features.structure import structural_order
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.labels._propagation import Diffusion, among_seeds
from nx_ddpg.labels._rules import UNLABELLED
from nx_ddpg.labels._validation import folds_of, shuffled_seeds

#: A disputed label has less than this share of the support that sets its class apart,
LEAST_SUPPORT = 0.2
#: and lies so many times as far below its class's upper quartile as the 95th percentile is above.
FENCE = 3.0
#: The rival class must support it more than it does this share of its own labels.
RIVAL_QUANTILE = 0.1
#: Each label counts as having so many more neighbours that agree, so that one link proves nothing.
AGREEING = 0.5


def audit(W: sparse.csr_array, seeds: Ints) -> tuple[Ints, Floats]:
    """Return each node's suggested class and suspicion. They are -1 and 0 where nothing reaches."""
    held_out = held_out_scores(W, seeds)
    suggested, suspicion = np.full(len(seeds), UNLABELLED), np.zeros(len(seeds))
    if (rows := np.flatnonzero(held_out.any(axis=1))).size:
        H, given, alone = held_out[rows], seeds[rows], np.bincount(seeds + 1)[1:] == 1
        mass = np.where(alone, 1, H.mean(axis=0) + 1e-12)
        suggested[rows] = _suggestions(_shares(H / mass), given, alone, np.diff(W.indptr)[rows])
        # Small classes are where stray labels weigh most, so the ranking evens out only halfway.
        suspicion[rows] = 1 - _shares(H / np.sqrt(mass))[np.arange(len(rows)), given]
    return suggested, suspicion


def held_out_scores(W: sparse.csr_array, seeds: Ints) -> Floats:
    """Return each seed's scores under LGC, from the seeds outside its fold."""
    scores = np.zeros((len(seeds), seeds.max() + 1))
    rows = shuffled_seeds(seeds, structural_order(W))
    for fold in folds_of(rows, None) if len(rows) > 1 else ():
        others, present = among_seeds(seeds, np.setdiff1d(rows, fold))
        scores[fold[:, None], present] = Diffusion(W, others, "lgc").scores[fold]
    return scores


def _suggestions(S: Floats, given: Ints, alone: Ints, neighbors: Ints) -> Ints:
    rows, is_given = np.arange(len(S)), given[:, None] == np.arange(S.shape[1])
    own, rival = S[rows, given], np.where(is_given, -1, S).argmax(axis=1)
    quantiles = pd.DataFrame(np.where(is_given, S, np.nan)).quantile([RIVAL_QUANTILE, 0.75, 0.95])
    least, usual, top = quantiles.fillna(0).to_numpy()
    elsewhere = pd.DataFrame(np.where(is_given, np.nan, S)).quantile(0.5).fillna(0).to_numpy()
    support = (own - elsewhere[given]) / (usual - elsewhere).clip(1e-9)[given]
    is_weak = (neighbors * support + AGREEING) / (neighbors + AGREEING) < LEAST_SUPPORT
    is_outlier = usual[given] - own > FENCE * (top - usual)[given]
    is_rivalled = S[rows, rival] > np.maximum(own, least[rival])
    return np.where((is_weak & is_outlier & is_rivalled) | alone[given], rival, given)


def _shares(scores: Floats) -> Floats:
    return scores / scores.sum(axis=1, keepdims=True)
