"""A test for wrong labels among the seeds, made before any system is solved.

Each node joins the Voronoi cell of its nearest seed. As in Wilson's edited nearest neighbours, a
seed is suspect if the cells around its own belong to another class.
"""

import numpy as np

from nx_ddpg._utils.arrays import Mask
from nx_ddpg.labels._rules import Seeds, nearest_sources
from nx_ddpg.labels._systems import Region

#: In a class with fewer seeds, a right one often borders on no other.
FEWEST_SEEDS = 5
#: A suspect's cell borders on its own class less than this share of what is usual in the class,
OWN_BORDER = 0.2
#: and has more than this share of its border with a single other class.
RIVAL_BORDER = 0.6
#: Overlapping classes make some right seeds suspect, but seldom more than this share of them.
USUAL_SUSPECTS = 0.07


def seeds_look_noisy(region: Region, seeds: Seeds) -> bool:
    """Tell whether more seeds are suspect than overlapping classes would explain."""
    suspect = suspect_seeds(region, seeds)
    return bool(suspect.sum() > max(USUAL_SUSPECTS * len(suspect), 1))


def suspect_seeds(region: Region, seeds: Seeds) -> Mask:
    counts = seeds.counts()
    if counts.max() < FEWEST_SEEDS or seeds.n_classes == 1:
        return np.zeros(len(seeds.rows), bool)
    edges = region.lower.tocoo()
    cell = np.searchsorted(seeds.rows, nearest_sources(edges, region.degree, seeds.rows))
    cut = cell[edges.row] != cell[edges.col]
    ends = cell[edges.row[cut]], cell[edges.col[cut]]
    border = np.zeros((len(seeds.rows), seeds.n_classes))
    for inside, outside in ends, ends[::-1]:
        np.add.at(border, (inside, seeds.classes[outside]), edges.data[cut])
    own_class = np.arange(len(border)), seeds.classes
    border[own_class] += ~border.any(axis=1)  # Nothing contradicts a seed alone in its component.
    border /= border.sum(axis=1, keepdims=True)

    own = border[own_class]
    usual = (np.bincount(seeds.classes, own) / counts)[seeds.classes]
    suspect = (own < OWN_BORDER * usual) & (border.max(axis=1) > RIVAL_BORDER)
    return suspect & (counts[seeds.classes] >= FEWEST_SEEDS)
