"""Communities as labels: a result of `find_communities`, or the attributes that store one."""

from numbers import Integral
from typing import Any

import networkx as nx
import pandas as pd

COMMUNITY, COMMUNITY_NAME = "community", "community_name"


def community_names(G: nx.Graph, labels: Any) -> dict[int, str] | None:
    """Return the known names by number, or None if the labels are no numbered communities."""
    if isinstance(summary := getattr(labels, "summary", None), pd.DataFrame):
        return summary["name"].to_dict()
    if not (isinstance(labels, str) and labels == COMMUNITY):
        return None
    members = [data for data in G.nodes.values() if COMMUNITY in data]
    if not (members and all(isinstance(data[COMMUNITY], Integral) for data in members)):
        return None
    return {
        data[COMMUNITY]: str(data[COMMUNITY_NAME]) for data in members if COMMUNITY_NAME in data
    }


def community_attributes(result: Any) -> dict[str, dict[Any, Any]]:
    """Return the node attributes that store a result."""
    names = result.labels.map(result.summary["name"]).dropna()
    return {COMMUNITY: result.labels.to_dict(), COMMUNITY_NAME: names.to_dict()}
