"""The report of a call, which shares ``G.graph`` with the user's own attributes.

The attribute `INDEX` lists the report's keys. It is JSON text, so it survives copies and files.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import networkx as nx
import numpy as np

from nx_ddpg._data.attributes import with_attributes

INDEX = "nx_ddpg_report"
#: The entry of the report that `explain_edges` reads.
DISSIMILARITIES = "nx_ddpg_dissimilarities"
#: The index repeats this many characters of a text, enough to tell whether it was replaced.
INDEXED_CHARACTERS = 40

#: Files of release 0.1.0 have no index. A solve's report has all of these, and some of the rest.
_SOLVE_KEYS = frozenset({"lam", "scale", "candidates", "engine", "evaluations", "residual"})
_OTHER_KEYS = frozenset(
    {"objective", "probes", "sampling_error", "neighbor_recall", "smoothed", "smoothing"}
    | {"links_given", "links_kept", "links_removed", "links_added", "links_merged"}
    | {"self_loops_dropped"}
)


class EdgeNames(NamedTuple):
    """The edge attributes that the library wrote."""

    weight: str | None = None
    #: Where the weights that the links had before each call have moved to.
    former_weights: tuple[str, ...] = ()
    #: Whether ``origin`` is that of `rewire_graph`.
    origin: bool = False


class Report(NamedTuple):
    """What a call decided and found, as Python scalars, and what it wrote on the edges."""

    values: dict[str, Any]
    edges: EdgeNames = EdgeNames()

    def added_to(self, attributes: Mapping[Any, Any]) -> dict[Any, Any]:
        """Return the user's graph attributes with this report and its index."""
        values = {key: _indexed(value) for key, value in self.values.items()}
        index = to_json({"graph": values, "edges": self.edges._asdict()})
        return with_attributes(attributes, {**self.values, INDEX: index})


def report_of(G: nx.Graph) -> Report:
    """Return the report in ``G.graph``. A value that the user has since replaced is not in it."""
    if indexed := _index_of(G):
        values = {
            key: value
            for key, value in G.graph.items()
            if key in indexed.values and (value is None or np.isscalar(value))
            if _indexed(value) == indexed.values[key]
        }
        return Report(values | {INDEX: G.graph[INDEX]}, indexed.edges)
    if G.graph.keys() >= _SOLVE_KEYS:
        values = {key: G.graph[key] for key in G.graph.keys() & (_SOLVE_KEYS | _OTHER_KEYS)}
        return Report(values, EdgeNames("weight", origin="links_added" in values))
    return Report({})


def origin_of(G: nx.Graph) -> Literal["given", "refined", "rewired", "learned", "built"]:
    """Return where G's edges come from. The last two are a DDPG of points, and any other rule."""
    made = report_of(G).values
    if "links_given" in made:
        return "rewired" if "links_added" in made else "refined"
    return "learned" if "lam" in made else "built" if made else "given"


def needs_features(G: nx.Graph) -> bool:
    """Whether the nodes' features are vectors, by which G's edges were not already chosen."""
    is_read_otherwise = report_of(G).values.get("metric") in ("gower", "precomputed")
    return origin_of(G) in ("given", "refined") and not is_read_otherwise


def own_attributes(G: nx.Graph) -> dict[Any, Any]:
    """Return ``G.graph`` without the report."""
    reported = report_of(G).values
    return {key: value for key, value in G.graph.items() if key not in reported}


def _index_of(G: nx.Graph) -> Report | None:
    with suppress(KeyError, TypeError, ValueError):  # Then it is the user's own attribute.
        index = json.loads(G.graph[INDEX])
        edges = EdgeNames(**index["edges"])
        edges = edges._replace(former_weights=tuple(edges.former_weights))
        return Report(dict(index["graph"]), edges)
    return None


def _indexed(value: Any) -> Any:
    return value[:INDEXED_CHARACTERS] if isinstance(value, str) else value


def to_json(value: Any) -> str:
    return json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
