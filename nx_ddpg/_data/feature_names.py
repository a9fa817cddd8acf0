"""The names of the columns of a graph's features: a text's vocabulary, or a table's header."""

import json
from collections.abc import Iterable
from contextlib import suppress

import networkx as nx
import numpy as np

#: The graph attribute that names the columns of the nodes' ``features``. It is a JSON list as
#: text, which any GraphML writer can hold.
FEATURE_NAMES = "feature_names"
#: The graph attribute in which a reader says of which type those columns are.
FEATURE_TYPE = "feature_type"
#: The graph attribute that lists, as JSON text, the node attributes whose words they count.
FEATURE_SOURCES = "feature_sources"


def encode_names(names: Iterable[str | list[str]]) -> str:
    return json.dumps(list(names), separators=(",", ":"))


def feature_sources(G: nx.Graph) -> list[str]:
    """Return the node attributes whose words are the nodes' ``features``, as far as G says."""
    with suppress(KeyError, TypeError, ValueError):
        return list(map(str, json.loads(G.graph[FEATURE_SOURCES])))
    return []


def feature_names(G: nx.Graph) -> list[str] | None:
    """Return a name for each column of the nodes' ``features``, or None if G has none that fit."""
    vectors = (vector for _, vector in G.nodes(data="features") if vector is not None)
    shape = np.shape(next(vectors, 0))
    with suppress(KeyError, TypeError, ValueError):  # Then it is absent, or the user's own.
        names = json.loads(G.graph[FEATURE_NAMES])
        if isinstance(names, list) and (not shape or len(names) == shape[-1]):
            return names
    return None
