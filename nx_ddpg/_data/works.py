"""What is known of nodes that are papers: their years, and how often they are cited."""

from collections import Counter
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from nx_ddpg._data.references import REFERENCES
from nx_ddpg._utils.arrays import Floats

YEARS = "year", "Year", "Pub. year"
#: What VOSviewer, Web of Science, Scopus, OpenAlex and Lens call their counts of citations.
CITATIONS = (
    *("citations", "Citations", "TC", "times-cited", "Times Cited, WoS Core"),
    *("Cited by", "cited_by_count", "Citing Works Count"),
)


def years_of(G: nx.Graph) -> Floats | None:
    """Return each node's year or NaN, or None if no node has one."""
    return _numbers(G, YEARS)


def citations_of(G: nx.Graph) -> Floats | None:
    """Return the database's counts, or else those within G, or None if G shows no citations."""
    if (counts := _numbers(G, CITATIONS)) is not None:
        return np.nan_to_num(counts).clip(0)  # Scopus leaves a count of 0 empty.
    if G.is_directed():
        return np.array([count for _, count in G.in_degree], float)
    lists = (cited for _, cited in G.nodes(data=REFERENCES) if isinstance(cited, list))
    cited = Counter(str(work) for works in lists for work in works)
    counts = np.array([cited[str(node)] for node in G], float)
    return counts if counts.any() else None


def _numbers(G: nx.Graph, names: tuple[str, ...]) -> Floats | None:
    """Return for each node the first of these attributes that is a number."""
    found: Any = pd.Series(np.nan, range(len(G)))
    present = set().union(*G.nodes.values())
    for name in filter(present.__contains__, names):
        given = [value if np.isscalar(value) else None for _, value in G.nodes(data=name)]
        numbers = pd.to_numeric(pd.Series(given, dtype=object), errors="coerce").astype(float)
        found = found.fillna(numbers[np.isfinite(numbers)])
    return found.to_numpy() if found.notna().any() else None
