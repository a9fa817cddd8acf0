"""The table that describes each community."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from nx_ddpg._data.communities import COMMUNITY
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.titles import shortened, title_of
from nx_ddpg._data.works import citations_of, years_of
from nx_ddpg._utils.arrays import Floats, Ints, ranks_in_groups
from nx_ddpg.communities._names import NAME_WIDTH, name_of, telling_terms
from nx_ddpg.communities._partition import UNPLACED
from nx_ddpg.communities._updates import Start

#: The typical nodes that are listed, and the most cited.
LISTED_NODES = 3


def summarise(
    data: Dataset,
    numbers: Ints,
    typicality: Floats,
    feature_names: Iterable[str] | None,
    earlier: Start | None,
    seed: int,
) -> pd.DataFrame:
    G, placed = data.G, numbers != UNPLACED
    index = pd.Index(np.unique(numbers[placed]), name=COMMUNITY)
    labels, nodes = index.get_indexer(numbers), list(G)

    def foremost(scores: Floats, rows: Ints) -> list[list[Hashable]]:
        listed: list[list[Hashable]] = [[] for _ in index]
        rows = rows[np.lexsort((-scores[rows], labels[rows]))]
        for row in rows[ranks_in_groups(labels[rows]) < LISTED_NODES]:
            listed[labels[row]].append(nodes[row])
        return listed

    typical = foremost(typicality, np.flatnonzero(placed))
    terms, readable = telling_terms(data, labels, feature_names, seed)
    kept = earlier.names if earlier else {}
    taken = {term for name in kept.values() if name for term in name.split(", ")}
    names = pd.Series(
        [
            kept.get(number)
            or (readable and name_of([word for word in words if word not in taken]))
            or "around " + shortened(title_of(G, node), NAME_WIDTH)
            for number, words, (node, *_) in zip(index, terms, typical, strict=True)
        ],
        index,
        object,
    )
    names = names.mask(names.duplicated(), names + index.map(" ({})".format))
    sizes = np.bincount(labels[placed])
    table = pd.DataFrame({"size": sizes, "name": names, "terms": terms, "typical": typical}, index)
    if (citations := citations_of(G)) is not None:
        table["most_cited"] = foremost(citations, np.flatnonzero(placed & (citations > 0)))
    if (years := years_of(G)) is not None:
        for name, share in ("first_year", 0), ("median_year", 0.5), ("last_year", 1):
            table[name] = (
                pd.Series(years).groupby(numbers).quantile(share, "lower").round().astype("Int64")
            )
    if earlier is not None:
        table["new"] = np.bincount(labels[placed & earlier.is_new], minlength=len(index))
    return table
